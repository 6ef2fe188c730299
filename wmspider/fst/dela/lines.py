"""DELA lines: `form,lemma.POS+code:inflection/comment`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from wmspider.errors import Message
from wmspider.fst.errors import Malformed
from wmspider.fst.notation.boxes import unescape

_LINE = re.compile(r"((?>(?:\\.|[^,\\])*)),((?>(?:\\.|[^.\\])*))\.((?>(?:\\.|[^/\\])*))(?:/.*)?", re.DOTALL)
_EQUALS = re.compile(r"\\.|=", re.DOTALL)


class Entry(NamedTuple):
    """One reading of a form. `codes` starts with the part of speech; a built-in lemma has none."""

    form: str
    lemma: str
    codes: tuple[str, ...] = ()
    inflections: tuple[str, ...] = ()


def split_unescaped(text: str, separator: str) -> list[str]:
    """Split at each `separator` that no backslash escapes. The backslashes stay."""
    if "\\" not in text:
        return text.split(separator)
    parts, start = [], 0
    for found in re.finditer(rf"\\.|{re.escape(separator)}", text, re.DOTALL):
        if found[0] == separator:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


@lru_cache(maxsize=20_000)
def parse_codes(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Read `N+Hum:s:p` into codes and inflections."""
    codes, *inflections = split_unescaped(text, ":")
    if "\\" not in text:
        return tuple(codes.split("+")), tuple(inflections)
    return tuple(map(unescape, split_unescaped(codes, "+"))), tuple(map(unescape, inflections))


def parse_line(line: str) -> list[Entry]:
    """The entry of a line; two of them when an `=` stands for a space or a hyphen."""
    found = _LINE.fullmatch(line)
    if not found:
        raise Malformed(Message("expected form,lemma.CODES, as in: cats,cat.N:p"))
    form, lemma = found[1], found[2] or found[1]
    codes, inflections = parse_codes(found[3])
    if not form:
        raise Malformed(Message("the form before the comma is empty"))
    if "" in codes or "" in inflections:
        raise Malformed(Message("a code is empty") if "" in codes else Message("an inflection is empty"))
    if "=" not in form and "=" not in lemma:
        return [Entry(unescape(form), unescape(lemma), codes, inflections)]
    entries = [Entry(_joined(form, by), _joined(lemma, by), codes, inflections) for by in " -"]
    return list(dict.fromkeys(entries))


def _joined(text: str, separator: str) -> str:
    return _EQUALS.sub(lambda found: found[0][1:] or separator, text)


def escape(text: str, special: str) -> str:
    for char in "\\" + special:
        text = text.replace(char, "\\" + char)
    return text


def format_codes(entry: Entry) -> str:
    codes = "+".join(escape(code, "+:/,") for code in entry.codes)
    return ":".join([codes, *(escape(inflection, ":/,") for inflection in entry.inflections)])


def format_line(entry: Entry) -> str:
    """The line that `parse_line` reads back as `entry`."""
    lemma = "" if entry.lemma == entry.form else escape(entry.lemma, ",.=/")
    return f"{escape(entry.form, ',.=/')},{lemma}.{format_codes(entry)}"
