"""A job file's text, as editors save it and people type it, read as TOML."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from wmspider.errors import Message
from wmspider.job.errors import JobError, Problem
from wmspider.job.fields import settings, tables
from wmspider.job.model import Job
from wmspider.text.decoding import SERBIAN_SCRIPTS, decode

Keys = tuple[str, ...]
MAX_BYTES = 1_000_000
# Any other guess, from the one or two words of a query, would make a job that never matches.
_ENCODINGS = ("utf-", "cp1250", "cp1251", "iso8859-2")
# "alarm" can be the paper's "address; location", and a table's field stands with or without its table.
# "logo" is in the agency's file.
_PATHS = ["alarm", "logo", *(name for name, each in settings(Job).items() if each.is_path)]
_PATH_FIELDS = "|".join(re.sub(r"(\w+)\.", r"(?:\1\\.)?", name) for name in _PATHS)
_PATH_VALUE = re.compile(rf'(?im)^([ \t]*(?:{_PATH_FIELDS})[ \t]*=[ \t]*)("[^"\n]*"|\[[^\]]*\])')
_ESCAPED_OR_LONE = re.compile(r"""'[^'\n]*'|\\\\|\\u[0-9a-fA-F]{4}|(\\)""")


def read_text(path: Path) -> str:
    """The file as text with LF line ends, with the slips mended that have only one reading."""
    return text_of(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise JobError(path, [Problem("", error.strerror or str(error))]) from None
    if len(data) > MAX_BYTES:
        raise JobError(path, [Problem("", Message("a job file may be 1 MB at most"))])
    return data


def text_of(data: bytes, path: Path) -> str:
    text, encoding = decode(data, origin=SERBIAN_SCRIPTS)
    if not encoding.startswith(_ENCODINGS):
        raise JobError(path, [Problem("", Message("the file's encoding is unclear; save it as UTF-8"))])
    return mend(text)


def mend(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    # TOML would read the Windows path "graphs\tadic.grf" as holding a tab.
    text = _PATH_VALUE.sub(lambda found: found[1] + _double_backslashes(found[2]), text)
    lines = text.split("\n")
    mended: set[int | None] = set()
    while (fault := _fault("\n".join(lines))) and fault.line not in mended and len(mended) < 200:
        mended.add(fault.line)
        at = min(fault.line or len(lines), len(lines)) - 1
        lines[at] = _mend_line(lines[at])
    return "\n".join(lines)


def _double_backslashes(value: str) -> str:
    return _ESCAPED_OR_LONE.sub(lambda found: "\\\\" if found[1] else found[0], value)


def _mend_line(line: str) -> str:
    """Undo what word processors and other languages' habits do to a line that TOML refuses."""
    line = re.sub(r"[\u00a0\u2009\u202f]", " ", line).replace("\u200b", "")
    line = re.sub(r"(?i)(=\s*)(true|false)\b", lambda found: found[0].lower(), line)
    if not re.search(r'".*"', line):
        line = re.sub(r"[“”„]", '"', line) if re.search(r"[“”„]", line) else re.sub(r"[‘’]", "'", line)
    return line


def _fault(text: str) -> Problem | None:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return _explain(text, str(error))
    except (RecursionError, ValueError):
        return Problem("", Message("this is not valid TOML: a value is nested too deeply or is too long"))
    return None


def _explain(text: str, message: str) -> Problem:
    cause, _, place = message.rpartition(" (at ")
    found = re.match(r"line (\d+)", place)
    line = int(found[1]) if found else text.rstrip().count("\n") + 1
    key = re.match(r"\s*([\w.-]+)\s*=", text.split("\n")[line - 1])
    if "'\\'" in cause or "hex value" in cause:
        cause = Message("a backslash needs single quotes around the text, as in '\\d+'")
    elif "overwrite" in cause or "twice" in cause:
        cause = Message("is given twice")
    elif key and cause.startswith("Expected newline") and re.match(r'\s*".*"\s*\w', key.string[key.end() :]):
        cause = Message("text that has quotes goes in single ones, as in {name} = '\"a b\" c'", name=key[1])
    elif key and cause.startswith(("Invalid value", "Expected newline")):
        cause = Message('the value is not valid TOML; text goes in quotes, as in {name} = "…"', name=key[1])
    else:
        cause = Message("this is not valid TOML: {reason}", reason=cause[:1].lower() + cause[1:])
    return Problem(key[1].lower() if key else "", cause, line)


def parse(text: str, path: Path) -> dict[str, Any]:
    if fault := _fault(text):
        raise JobError(path, [fault])
    return tomllib.loads(text)


def field_name(key: str) -> str:
    """The field that a key spells: case, hyphens and underscores do not matter."""
    return re.sub(r"[-_ ]", "", key).lower()


def paper_alarm(text: str) -> dict[str, str]:
    """The table that the paper's `alarm = "address; location"` stands for."""
    parts = zip(("email", "location"), map(str.strip, text.split(";", 1)), strict=False)
    return {key: part for key, part in parts if part.lower() not in ("", "null")}


def is_within(keys: Keys, outer: Keys) -> bool:
    """Whether `keys` name the field or table `outer`, or something inside it."""
    return meaning(keys)[: len(outer)] == meaning(outer)


def meaning(keys: Keys) -> Keys:
    """Keys in one spelling. Fields ignore case; the names of headers, cookies and login fields do not."""
    fields = 2 if keys and field_name(keys[0]) in tables(Job) else 1
    named = tuple(map(field_name, keys[:fields])) + keys[fields:]
    return ("interval",) if named == ("timeinterval",) else named


class Statement(NamedTuple):
    """A setting has `keys`, which start with its `table`; a header has only a table; a comment neither."""

    text: str
    table: Keys = ()
    keys: Keys = ()
    item: Any = None  # tomlkit's


@lru_cache(maxsize=1)
def statements(text: str) -> tuple[Statement, ...]:
    """The text cut into its statements and what lies between them. Empty if it is not TOML."""
    import tomlkit

    try:
        document = tomlkit.parse(text.removesuffix("\n") + "\n" if text else "")
    except (tomlkit.exceptions.TOMLKitError, RecursionError):
        return ()
    found = list(_statements(document, (), ()))
    # tomlkit keeps no positions, so each statement is marked with characters that TOML forbids.
    for each in found:
        each.item.trivia.indent = "\0" + each.item.trivia.indent
        each.item.trivia.trail = "\1" + each.item.trivia.trail
    pieces = re.sub("\1(.*\n)", "\\1\0", document.as_string()).split("\0")
    return tuple(
        found[at // 2]._replace(text=piece) if at % 2 else Statement(piece) for at, piece in enumerate(pieces)
    )


def _statements(container: Any, table: Keys, outer: Keys) -> Iterator[Statement]:
    from tomlkit.items import AoT, Table

    for key, item in (entry for entry in container.body if entry[0] is not None):
        keys = (*outer, key.key)
        for each in item.body if isinstance(item, AoT) else [item]:
            if not isinstance(each, Table):
                yield Statement("", table, keys, each)
            elif each.is_super_table():
                yield from _statements(each.value, table, keys)
            else:
                yield Statement("", keys, (), each)
                yield from _statements(each.value, keys, keys)


def line_of(text: str, field: str) -> int | None:
    """The last line that sets a dotted field, or else the line that sets or opens the table holding it."""
    wanted, line, exact, holder = tuple(field.split(".")), 1, None, None
    for each in statements(text):
        if (keys := each.keys or each.table) and is_within(wanted, keys):
            exact, holder = (line, holder) if len(keys) == len(wanted) else (exact, line)
        line += each.text.count("\n")
    return exact or holder
