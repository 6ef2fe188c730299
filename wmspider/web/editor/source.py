"""A job file's text with its secrets hidden, and the way back.

The text may not be TOML at all, so it is scanned by line, and a value is shown only if its field is
known to hold no secret. A hidden value returns only to the field that it came from.
"""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wmspider.job import Job, JobError, Problem, syntax
from wmspider.job.editing import leaves
from wmspider.job.fields import File, tables
from wmspider.job.loading import named_fields
from wmspider.web.editor.fields import FIELDS
from wmspider.web.i18n import _

MASK = "••••••••"
SECRET_FIELDS = tuple(name for name, field in FIELDS.items() if field.is_secret)
_SPELLINGS = {syntax.field_name(name): name for name in (*FIELDS, *tables(Job))} | {
    "timeinterval": "interval"
}
_PART = r"""(?:[\w-]++(?: [\w-]++)?|"[^"]*+"|'[^']*+')"""
_KEY = rf"{_PART}(?: ?\. ?{_PART}){{0,5}}"
_HEADER = re.compile(rf"\s*+\[++\s*+({_KEY})\s*+\]*+\s*+(?:#.*)?")
_SETTING = re.compile(rf"(\s*+({_KEY})\s*+=\s*+)(.*)")
_COMMENT = re.compile(r"(\s*#[#\s]*)(.*)")
_CREDENTIAL_URL = re.compile(r"(?i)://[^\s/:]*+:[^\s/@]*+@|\b(?!https?:|imaps:)\w++://")
_TOKEN = re.compile(rf'"{MASK}\w+"')
_LONGEST_VALUE = 2000  # lines


class _Piece(NamedTuple):
    """`head + value` is a stretch of the file. `field` is dotted, and empty if nothing is being set."""

    head: str
    value: str = ""
    field: str = ""
    hidden: bool = False


def _field(key: str) -> str:
    """The field that a dotted key means, even misspelt, with any inner name after it."""
    parts = [part.strip("\"' ") for part in key.split(".")]
    name = ""
    for at, part in enumerate(parts):
        prefix = f"{name}." if name else ""
        known = {
            spelt[len(prefix) :]: field
            for spelt, field in _SPELLINGS.items()
            if spelt.startswith(prefix) and "." not in spelt[len(prefix) :]
        }
        if not (close := difflib.get_close_matches(syntax.field_name(part)[:40], known, 1, 0.75)):
            return prefix + ".".join(parts[at:])
        name = known[close[0]]
    return name


def _is_public(field: str, value: str) -> bool:
    plain = not FIELDS[field].is_secret if field in FIELDS else field == "alarm"
    return plain and not value.startswith("{") and not _CREDENTIAL_URL.search(value)


def is_hidden(field: str, value: object) -> bool:
    """Whether a value of a known field is kept from view."""
    return not _is_public(field, repr(value))


def _value(written: str) -> Any:
    with suppress(tomllib.TOMLDecodeError, RecursionError, ValueError):
        return tomllib.loads(f"value = {written}")["value"]
    return None


def _extent(first: str, lines: list[str], at: int) -> int:
    """The line after the value that starts with `first` on line `at`."""
    if first.startswith(("[", '"""', "'''")):
        closer = "]" if first[0] == "[" else first[:3]
        for end in range(at + 1, min(at + _LONGEST_VALUE, len(lines)) + 1):
            if closer in lines[end - 1] and _value("\n".join([first, *lines[at + 1 : end]])) is not None:
                return end
    return at + 1


def _comment(head: str, text: str) -> _Piece:
    """A setting that was commented out may still hold a good password."""
    if setting := _SETTING.fullmatch(text):
        public = any(_is_public(_field(table + setting[2]), setting[3]) for table in ("", "alarm."))
        return _Piece(head + setting[1], setting[3], hidden=not public)
    labelled = re.match(r"(\w+):", text)
    secret = labelled and _field(labelled[1]) in SECRET_FIELDS
    return _Piece(head, text, hidden=bool(secret or _CREDENTIAL_URL.search(text)))


def _pieces(text: str) -> Iterator[_Piece]:
    lines, at, table, hiding = text.split("\n"), 0, "", False
    while at < len(lines):
        line, end = lines[at], at + 1
        if comment := _COMMENT.fullmatch(line):
            yield _comment(comment[1], comment[2])
        elif header := _HEADER.fullmatch(line):
            table = f"{header[1]}."
            yield _Piece(line)
        elif setting := _SETTING.fullmatch(line):
            end = _extent(setting[3], lines, at)
            value, field = "\n".join([setting[3], *lines[at + 1 : end]]), _field(table + setting[2])
            # A field that slipped below [alarm] is a common fault, and no secret.
            slipped = _field(table[:-1]) == "alarm" and _is_public(_field(setting[2]), value)
            hiding = not (_is_public(field, value) or slipped)
            yield _Piece(setting[1], value, _field(setting[2]) if slipped else field, hiding)
        else:
            word = re.match(r"\s*(\w+)[\s:]", line)
            public = _is_public(_field(table + word[1]), line) if word else not hiding
            hidden = not public or bool(_CREDENTIAL_URL.search(line))
            yield _Piece("", line, hidden=hidden and bool(re.search(r"\w", line)))
        at = end


def _numbered(text: str) -> Iterator[tuple[str, _Piece]]:
    """Each piece, with the token that stands for it if it is hidden."""
    count = 0
    for piece in _pieces(text):
        count += piece.hidden
        yield f'"{MASK}{count}"' if piece.hidden else "", piece


def masked(text: str) -> str:
    return "\n".join(piece.head + (token or piece.value) for token, piece in _numbered(text))


def masked_line(text: str, line: int) -> int:
    """The line of `masked(text)` that shows a line of `text`. A hidden value takes only one."""
    return masked("\n".join(text.split("\n")[:line])).count("\n") + 1


def moved_secret() -> str:
    return _("A hidden value cannot be moved or changed. Type it again in full, or remove it.")


def unmasked(typed: str, original: str, path: Path) -> str:
    """`typed`, with the hidden values of `original` back in their places. Raises JobError."""
    hidden = {token: piece for token, piece in _numbered(original) if token}
    comments = {piece.head + token: piece for token, piece in hidden.items() if piece.head.strip()[:1] == "#"}
    placed = set()
    for keys, value in leaves(syntax.parse(typed, path)):
        key = ".".join(keys)
        if MASK in f"{key}{value}":
            piece = hidden.get(f'"{value}"')
            if not piece or piece.field != _field(key):
                raise JobError(path, [Problem(key, moved_secret(), syntax.line_of(typed, key))])
            placed.add(f'"{value}"')
    lines = typed.split("\n")
    for at, line in enumerate(lines):
        setting = _SETTING.fullmatch(line.rstrip())
        if piece := comments.get(line):
            lines[at] = piece.head + piece.value
        elif setting and setting[3] in placed:
            lines[at] = setting[1] + hidden[setting[3]].value
        elif _TOKEN.search(line):
            raise JobError(path, [Problem("", moved_secret(), at + 1)])
    return "\n".join(lines)


def written(text: str, model: type[File] = Job) -> dict[str, Any]:
    """The file's values as typed, by dotted field. Of a broken file, all that can be made out."""
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    with suppress(JobError):
        for key, value in named_fields(model, syntax.parse(text, Path()), problems).items():
            inner = key in tables(model) and isinstance(value, dict)
            values |= {f"{key}.{name}": each for name, each in value.items()} if inner else {key: value}
        if not problems:
            return values
    for piece in _pieces(text):
        if piece.field:
            value = _value(piece.value)
            values.setdefault(piece.field, piece.value.strip("\"' ") if value is None else value)
    return values
