"""A forgiving scan of feeds and sitemaps, which are often not well-formed.

An XML parser stops, or drops text, at a bare ampersand or an unclosed `<br>`. This scan goes on,
builds no tree, and never expands an entity that the document itself declares.
"""

from __future__ import annotations

import html
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from wmspider.extract.limits import MarkupClock

_TOKEN = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(/?)([\w:.-]++)([^<>]*+)>", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,32};")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_MAX_FIELDS = 1000
# Stray HTML between fields, such as a server's warning, has these with no end tag.
_VOID = ("br", "hr", "img", "meta")
# Half a text is worth searching, but half an address leads elsewhere.
_ADDRESSES = ("link", "loc", "guid", "id")


class Field(NamedTuple):
    """A child of a record. The name is lower-case and without the record's own prefix."""

    name: str
    raw_attributes: str
    raw: str

    @property
    def local(self) -> str:
        """The name without any prefix."""
        return self.name.rpartition(":")[2]

    def children(self) -> list[Field]:
        return next((record.fields for record in records(f"<_>{self.raw}", ("_",))), [])

    def attribute(self, name: str) -> str:
        found = (pair for pair in _ATTRIBUTE.finditer(self.raw_attributes) if pair[1] == name)
        return next((unescaped(pair[2] or pair[3] or "").strip() for pair in found), "")

    def text(self) -> str:
        return unescaped(self.raw).strip()

    def markup(self) -> str:
        """The content as HTML, whether it was escaped, put in CDATA or written in place."""
        parts = _CDATA.split(self.raw)
        return "".join(parts) if any("<" in part for part in parts[::2]) else self.text()


class Record(NamedTuple):
    """An element: its start tag, as a field with no content, and its children."""

    tag: Field
    fields: list[Field]

    def named(self, *names: str) -> list[Field]:
        """The children with one of these names, under any prefix."""
        return [field for field in self.fields if field.local in names]


def without_entities(text: str) -> str:
    """Only entities with a semicolon count, so `?a=1&copy=2` survives."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def unescaped(raw: str) -> str:
    """Character data, from entities and CDATA sections."""
    if "&" not in raw and "<" not in raw:
        return raw
    parts = _CDATA.split(raw)
    parts[::2] = map(without_entities, parts[::2])
    return "".join(parts)


def start_tags(text: str, names: Collection[str]) -> Iterator[Field]:
    """The start tags with one of these names, at any depth, as fields with no content."""
    for token in _TOKEN.finditer(text):
        if token[2] and not token[1] and (tag := Field(token[2].lower(), token[3], "")).local in names:
            yield tag


def records(text: str, names: Collection[str]) -> Iterator[Record]:
    """Each element with one of these names. A record or a field that is cut short counts too."""
    clock = MarkupClock()
    record: re.Match[str] | None = None
    opened: re.Match[str] | None = None
    fields: list[Field] = []
    for count, token in enumerate(_TOKEN.finditer(text)):
        if not count % 256:
            clock.check()
        closing, name, attributes = token.groups()
        if name is None:
            continue
        if not record:
            if not closing and name.rpartition(":")[2].lower() in names:
                record = token
            continue
        if opened and (name == record[2] or (closing and name == opened[2])):
            fields.append(_field(record, opened, text[opened.end() : token.start()]))
            opened = None
        if name == record[2]:
            if fields:
                yield Record(_field(record, record, ""), fields)
            record, fields = None if closing else token, []
        elif not opened and not closing and len(fields) < _MAX_FIELDS:
            if attributes.endswith("/") or name in _VOID or (name == "link" and "href" in attributes):
                fields.append(_field(record, token, ""))
            else:
                opened = token
    if record and opened and opened[2].lower() not in _ADDRESSES:
        fields.append(_field(record, opened, text[opened.end() :]))
    if record and fields:
        yield Record(_field(record, record, ""), fields)


def _field(record: re.Match[str], tag: re.Match[str], raw: str) -> Field:
    prefix = record[2][: record[2].rfind(":") + 1]
    return Field(tag[2].removeprefix(prefix).lower(), tag[3], raw)
