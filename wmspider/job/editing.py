"""Changing job files: atomically, and leaving every line alone that the change does not concern.

A file is handled as a list of statements, so that comments, order and spelling survive.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import threading
import tomllib
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from wmspider.errors import WmspiderError
from wmspider.job import syntax
from wmspider.job.model import TABLES

Keys = tuple[str, ...]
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
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("x", encoding="utf-8", errors="replace", newline=_line_end(target)) as file:
            if private:
                draft.chmod(0o600)
            elif target.exists():
                shutil.copymode(target, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        with _ONE_WRITER:
            if expected_digest not in (None, digest(target)):
                raise EditConflict("the file was changed elsewhere in the meantime", path=path)
            draft.replace(target)
    except OSError as error:
        raise WmspiderError(f"cannot be written: {error.strerror}", path=path) from None
    finally:
        if draft.exists():
            draft.unlink()


def _line_end(path: Path) -> str:
    return "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"


def edited(text: str, path: Path, changes: Mapping[str, object]) -> str:
    """`text` with these dotted fields set. None unsets a field, and a dict replaces a whole table."""
    syntax.parse(text, path)
    for field, value in changes.items():
        text = _changed(text, tuple(field.split(".")), value)
    return text


@dataclass(frozen=True, slots=True)
class _Statement:
    """A setting has `keys`, which start with its `table`; a header has only a table; a comment neither."""

    text: str
    table: Keys = ()
    keys: Keys = ()
    value: Any = None


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    pending = ""
    for line in text.removesuffix("\n").split("\n") if text else ():
        pending += line + "\n"
        try:
            value: Any = tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        keys: Keys = ()
        while isinstance(value, dict) and len(value) == 1:
            ((key, value),) = value.items()
            keys += (key,)
        if pending.lstrip().startswith("["):
            table = keys
            yield _Statement(pending, table)
        else:
            yield _Statement(pending, table, table + keys, value) if keys else _Statement(pending)
        pending = ""


def _meaning(keys: Keys) -> Keys:
    """Fields ignore case; the names of headers, cookies and login fields do not."""
    fields = 2 if keys and syntax.field_name(keys[0]) in TABLES else 1
    named = tuple(map(syntax.field_name, keys[:fields])) + keys[fields:]
    return ("interval",) if named == ("timeinterval",) else named


def _within(keys: Keys, outer: Keys) -> bool:
    return _meaning(keys)[: len(outer)] == _meaning(outer)


def _changed(text: str, keys: Keys, value: object) -> str:
    text = "".join(_opened(statement, keys) for statement in _statements(text))
    if isinstance(value, Mapping):
        present = {each.keys[len(keys) :] for each in _statements(text) if _within(each.keys, keys)}
        for name, inner in value.items():
            text = _changed(text, (*keys, name), inner)
        for rest in present - {()}:
            text = text if rest[0] in value else _changed(text, keys + rest, None)
        return text
    statements = list(_statements(text))
    if value is None:
        return _without(statements, keys)
    for at, statement in enumerate(statements):
        if _meaning(statement.keys) == _meaning(keys):
            statements[at] = _Statement(_replaced(statement, value))
            break
    else:
        _add(statements, keys, value)
    return "".join(statement.text for statement in statements)


def _opened(statement: _Statement, wanted: Keys) -> str:
    """An inline table, or the paper's "address; location", as a line for each field, if one is wanted."""
    if not (statement.keys and _within(statement.keys, wanted[:1])):
        return statement.text
    written = tomllib.loads(statement.text)
    if isinstance(statement.value, str) and _meaning(statement.keys) == ("alarm",):
        parts = zip(("email", "location"), map(str.strip, statement.value.split(";", 1)), strict=False)
        written = {statement.keys[0]: {key: part for key, part in parts if part.lower() not in ("", "null")}}
    elif not statement.text.partition("=")[2].lstrip().startswith("{"):
        return statement.text
    return _comments(statement.text) + "".join(_line(*leaf) for leaf in _leaves((), written))


def _leaves(keys: Keys, value: object) -> Iterator[tuple[Keys, object]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves((*keys, key), inner)
    else:
        yield keys, value


def _comments(statement: str) -> str:
    """The statement's comments, a line each. A "#" starts one if cutting there changes no value."""
    lines, meant, found = statement.split("\n"), tomllib.loads(statement), ""
    for number, line in enumerate(lines):
        for at in (at for at, character in enumerate(line) if character == "#"):
            try:
                if tomllib.loads("\n".join([*lines[:number], line[:at], *lines[number + 1 :]])) == meant:
                    found += line[at:] + "\n"
                    break
            except tomllib.TOMLDecodeError:
                continue
    return found


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys)


def _line(keys: Keys, value: Any) -> str:
    item = tomlkit.item(value)
    if isinstance(item, Array) and len(item.as_string()) > 80:
        item.multiline(True)
    return f"{_dotted(keys)} = {item.as_string()}\n"


def _replaced(statement: _Statement, value: object) -> str:
    keys = statement.keys[len(statement.table) :]
    if syntax.field_name(statement.keys[0]) == "timeinterval":
        keys = ("interval",)
    comments, line = _comments(statement.text), _line(keys, value)
    if comments and statement.text.count("\n") == 1:
        before = statement.text.removesuffix(comments)
        return line[:-1] + before[len(before.rstrip()) :] + comments
    return comments + line


def _without(statements: list[_Statement], keys: Keys) -> str:
    gone = [each for each in statements if _within(each.keys or each.table, keys)]
    # A table that lost its last field goes too: an empty [auth] is an error.
    emptied = {each.table for each in gone} - {
        each.table for each in statements if each.keys and each not in gone
    }
    gone += [each for each in statements if each.table and each.table in emptied]
    return "".join(_comments(each.text) if each in gone else each.text for each in statements)


def _add(statements: list[_Statement], keys: Keys, value: object) -> None:
    """Put a new field after the last one of its table, spelling that table as the file does."""
    parent = keys[:-1]
    for depth in range(1, len(keys)):
        for each in statements:
            if _within(spelt := each.keys or each.table, keys[:depth]):
                parent = spelt[:depth] + keys[depth:-1]
    for at, each in reversed(list(enumerate(statements))):
        depth = len(each.table)
        in_table = (each.keys or each.table) and each.table == parent
        dotted = each.keys and depth < len(parent) and each.keys[: depth + 1] == parent[: depth + 1]
        if in_table or dotted:
            statements.insert(at + 1, _Statement(_line((*parent[depth:], keys[-1]), value)))
            return
    if parent:
        statements.append(_Statement(f"\n[{_dotted(parent)}]\n{_line(keys[-1:], value)}"))
    else:
        first_table = next((at for at, each in enumerate(statements) if each.table), len(statements))
        statements.insert(first_table, _Statement(_line(keys, value)))
