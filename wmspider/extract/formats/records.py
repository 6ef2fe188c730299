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


class Field(NamedTuple):
    """A child of a record. The name is lower-case and without the record's own prefix."""

    name: str
    raw_attributes: str
    raw: str

    def attribute(self, name: str) -> str:
        found = (pair for pair in _ATTRIBUTE.finditer(self.raw_attributes) if pair[1] == name)
        return next((unescaped(pair[2] or pair[3] or "").strip() for pair in found), "")

    def text(self) -> str:
        return unescaped(self.raw).strip()

    def markup(self) -> str:
        """The content as HTML, whether it was escaped, put in CDATA or written in place."""
        parts = _CDATA.split(self.raw)
        return "".join(parts) if any("<" in part for part in parts[::2]) else self.text()


def unescaped(raw: str) -> str:
    """Character data. Only entities with a semicolon count, so `?a=1&copy=2` survives."""
    if "&" not in raw and "<" not in raw:
        return raw
    parts = _CDATA.split(raw)
    parts[::2] = [_ENTITY.sub(lambda entity: html.unescape(entity[0]), part) for part in parts[::2]]
    return "".join(parts)


def records(text: str, names: Collection[str]) -> Iterator[list[Field]]:
    """The children of each element with one of these names. A record that is cut short counts too."""
    clock = MarkupClock()
    record, prefix = "", ""
    fields: list[Field] = []
    opened: re.Match[str] | None = None
    for count, token in enumerate(_TOKEN.finditer(text)):
        if not count % 256:
            clock.check()
        closing, name, attributes = token.groups()
        if name is None:
            continue
        if not record:
            if not closing and name.rpartition(":")[2].lower() in names:
                record, prefix = name, name[: name.rfind(":") + 1]
            continue
        if opened and (name == record or (closing and name == opened[2])):
            fields.append(
                Field(opened[2].removeprefix(prefix).lower(), opened[3], text[opened.end() : token.start()])
            )
            opened = None
        if name == record:
            if fields:
                yield fields
            record, fields = "" if closing else record, []
        elif not opened and not closing and len(fields) < _MAX_FIELDS:
            if attributes.endswith("/"):
                fields.append(Field(name.removeprefix(prefix).lower(), attributes, ""))
            else:
                opened = token
    if fields:
        yield fields
