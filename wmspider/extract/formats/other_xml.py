"""XML that is neither a feed nor a sitemap."""

from __future__ import annotations

import re

from wmspider.extract import limits
from wmspider.extract.document import Document
from wmspider.extract.formats.plain import paragraphs
from wmspider.extract.formats.records import unescaped
from wmspider.text.decoding import decode

_NOT_TEXT = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!DOCTYPE[^>\[]*+(?:\[.*?(?:\]\s*>|\Z)|>?)", re.S)
_BETWEEN_ELEMENTS = re.compile(r"(?:</[^<>]*+|/)>(?:[ \t]*+[\r\n]\s*+)?(?=<[^/])")
_TAG = re.compile(r"<(?!!\[CDATA\[)[^<>]*+>")


def read_other_xml(body: bytes, url: str, content_type: str | None) -> Document:
    """An element that directly follows another begins a block."""
    text, encoding = decode(body, content_type)
    limits.check_tags(text)
    text = _BETWEEN_ELEMENTS.sub(r"\g<0>\n\n", _NOT_TEXT.sub("", text))
    blocks = paragraphs(unescaped(_TAG.sub("", text)))
    return Document("text", "application/xml", ".xml", url, encoding, blocks=blocks)
