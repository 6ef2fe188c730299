"""Changing job files: atomically, and leaving every line alone that the change does not concern.

tomlkit reads the statements and writes the values. Its own setters are not used, because they drop the
comments of a removed field.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from wmspider.errors import Message, WmspiderError
from wmspider.job import syntax
from wmspider.job.syntax import Keys, Statement, is_within

ABSENT = ""
_ONE_WRITER = threading.RLock()


class EditConflict(WmspiderError):
    """The file is no longer the one that the edit started from."""


def digest(path: Path) -> str:
    """Names the file's present content; `ABSENT` if there is no such file."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return ABSENT
    except OSError as error:
        raise WmspiderError(error.strerror or str(error), path=path) from None


def update_fields(path: Path, changes: Mapping[str, object], expected_digest: str | None = None) -> None:
    """Apply `edited` to a file. Raises EditConflict, or JobError if the file is not TOML."""
    with _ONE_WRITER:
        expected = digest(path) if expected_digest is None else expected_digest
        write_text(path, edited(syntax.read_text(path), path, changes), expected)


def write_text(path: Path, text: str, expected_digest: str | None = None, *, private: bool = False) -> None:
    """Replace the file, keeping its line ends. With `ABSENT`, only create it.

    Its permissions stay too, unless `private` closes it to all but its owner.
    """
    data = text.replace("\n", _line_end(path)).encode(errors="replace")
    write_bytes(path, data, expected_digest, private=private)


def write_bytes(
    path: Path, data: bytes, expected_digest: str | None = None, *, private: bool = False
) -> None:
    """As `write_text`, for exactly these bytes."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if private:
                draft.chmod(0o600)
            elif target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with _ONE_WRITER:
            if expected_digest not in (None, digest(target)):
                raise EditConflict(Message("the file was changed elsewhere in the meantime"), path=path)
            draft.replace(target)
    except OSError as error:
        raise WmspiderError(Message("cannot be written: {cause}", cause=error.strerror), path=path) from None
    finally:
        if draft.exists():
            draft.unlink()


def _line_end(path: Path) -> str:
    with suppress(OSError):
        return "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    return "\n"


def edited(text: str, path: Path, changes: Mapping[str, object]) -> str:
    """`text` with these dotted fields set. None unsets a field, and a dict replaces a whole table."""
    if syntax.parse(text, path) and not syntax.statements(text):
        raise WmspiderError(Message("this file can be changed only as text"), path=path)
    for field, value in changes.items():
        text = _changed(text, tuple(field.split(".")), value)
    return text


def _changed(text: str, keys: Keys, value: object) -> str:
    text = "".join(_expanded(each, keys[:1]) for each in syntax.statements(text))
    statements = list(syntax.statements(text))
    present = [each for each in statements if is_within(each.keys, keys)]
    if isinstance(value, Mapping):
        dropped = {name for each in present for name in each.keys[len(keys) :][:1]} - set(value)
        for name, inner in (dict(value) | dict.fromkeys(dropped)).items():
            text = _changed(text, (*keys, name), inner)
        return text
    if value is None:
        return _without(statements, keys)
    if present:
        statements[statements.index(present[0])] = Statement(_replaced(present[0], value))
    else:
        _add(statements, keys, value)
    return "".join(each.text for each in statements)


def _expanded(statement: Statement, table: Keys) -> str:
    """If it sets `table` inline, or as the paper's "address; location", a line for each field."""
    value = statement.item
    if isinstance(value, str) and syntax.meaning(statement.keys) == ("alarm",):
        value = syntax.paper_alarm(value)
    if not (is_within(statement.keys, table) and isinstance(value, dict)):
        return statement.text
    keys = statement.keys[len(statement.table) :]
    return _comments(statement) + "".join(_line(*leaf) for leaf in leaves(value, keys))


def leaves(value: object, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each value in nested tables, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*keys, key))
    else:
        yield keys, value


def _comments(statement: Statement) -> str:
    """The statement's comments, a line each, with those between the items of a list."""
    text = statement.item.as_string() if isinstance(statement.item, Array) else ""
    for element in statement.item if text else ():
        text = text.replace(tomlkit.item(element).as_string(), "", 1)
    return "".join(re.findall("#.*\n", f"{text}{statement.item.trivia.comment}\n"))


def _dotted(keys: Keys) -> str:
    return tomlkit.key(keys).as_string()


def _line(keys: Keys, value: Any, comment: str = "") -> str:
    item = tomlkit.item(value)
    if isinstance(item, Array) and len(item.as_string()) > 80:
        item.multiline(True)
    return f"{_dotted(keys)} = {item.as_string()}{comment}\n"


def _replaced(statement: Statement, value: object) -> str:
    keys, trivia = statement.keys[len(statement.table) :], statement.item.trivia
    if syntax.field_name(statement.keys[0]) == "timeinterval":
        keys = ("interval",)
    if trivia.comment and statement.text.count("\n") == 1:
        return _line(keys, value, trivia.comment_ws + trivia.comment)
    return _comments(statement) + _line(keys, value)


def _without(statements: list[Statement], keys: Keys) -> str:
    gone = [each for each in statements if is_within(each.keys or each.table, keys)]
    # A table that lost its last field goes too: an empty [auth] is an error.
    emptied = {each.table for each in gone} - {
        each.table for each in statements if each.keys and each not in gone
    }
    gone += [each for each in statements if each.table and each.table in emptied]
    return "".join(_comments(each) if each in gone else each.text for each in statements)


def _add(statements: list[Statement], keys: Keys, value: object) -> None:
    """Put a new field after the last one of its table, spelling that table as the file does."""
    parent = keys[:-1]
    for depth in range(1, len(keys)):
        for each in statements:
            if is_within(spelt := each.keys or each.table, keys[:depth]):
                parent = spelt[:depth] + keys[depth:-1]
    for at, each in reversed(list(enumerate(statements))):
        depth = len(each.table)
        in_table = (each.keys or each.table) and each.table == parent
        dotted = each.keys and depth < len(parent) and each.keys[: depth + 1] == parent[: depth + 1]
        if in_table or dotted:
            statements.insert(at + 1, Statement(_line((*parent[depth:], keys[-1]), value)))
            return
    if parent:
        statements.append(Statement(f"\n[{_dotted(parent)}]\n{_line(keys[-1:], value)}"))
    else:
        first_table = next((at for at, each in enumerate(statements) if each.table), len(statements))
        statements.insert(first_table, Statement(_line(keys, value)))
