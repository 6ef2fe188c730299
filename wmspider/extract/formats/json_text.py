"""JSON Feed, and the strings of any other JSON."""

from __future__ import annotations

import json
import re
from typing import Any

from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.document import Document, Metadata
from wmspider.extract.formats.entries import (
    changed_at,
    entry_blocks,
    entry_metadata,
    line,
    markup_blocks,
    newest_first,
)
from wmspider.extract.formats.plain import paragraphs, read_text
from wmspider.text.decoding import decode
from wmspider.text.normalize import normalize_text

_DECODER = json.JSONDecoder(strict=False)
_OBJECT_START = re.compile(r'\{\s*"')
# A string, whole or cut off by the end of the file, and the colon that makes it a key.
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)(?:"|\\?\Z)(\s*+:)?', re.DOTALL)
_WORD = re.compile(r"\b(?!true\b|false\b|null\b|NaN\b)[^\W\d]{2}")
_ADDRESS = re.compile(r"(?:https?:|data:|/)\S*")
_MARKUP = re.compile(r"</\w|<br|&#?\w+;")


def read_json(body: bytes, url: str, content_type: str | None) -> Document:
    text, encoding = decode(body, content_type)
    if feed := _feed(text):
        return _read_feed(feed, url, encoding)
    if _WORD.search(_STRING.sub(" ", text)):  # words outside the strings: it only began like JSON
        return read_text(body, url, content_type)
    # A scan, unlike a parser, also reads JSON Lines and a file that is cut short.
    blocks: list[Block] = []
    clock = limits.MarkupClock()
    for literal in dict.fromkeys(found[1] for found in _STRING.finditer(text) if not found[2]):
        value = _unescaped(literal)
        if not _ADDRESS.fullmatch(value):
            blocks += markup_blocks(value) if _MARKUP.search(value) else paragraphs(value)
        limits.check_blocks(len(blocks))
        clock.check()
    return Document("text", "application/json", ".json", url, encoding, blocks=blocks)


def _unescaped(literal: str) -> str:
    try:
        return str(_DECODER.decode(f'"{literal}"'))
    except ValueError:
        return literal


def _feed(text: str) -> dict[str, Any] | None:
    """The JSON Feed in `text`, whatever a server wrote before and after it."""
    if "jsonfeed.org" not in text or not (start := _OBJECT_START.search(text)):
        return None
    try:
        feed: dict[str, Any] = _DECODER.raw_decode(text, start.start())[0]
    except (ValueError, RecursionError):
        return None
    return feed if "jsonfeed.org" in _string(feed, "version") else None


def _read_feed(feed: dict[str, Any], url: str, encoding: str) -> Document:
    blocks: list[Block] = []
    dated = []
    entries: dict[str, Metadata] = {}
    clock = limits.MarkupClock()
    for item in _objects(feed.get("items")):
        link = _link(item)
        dated.append((changed_at([_string(item, "date_published"), _string(item, "date_modified")]), link))
        title, summary = markup_blocks(_string(item, "title")), markup_blocks(_string(item, "summary"))
        # The two versions of the content say the same, so reading both could alert twice.
        content = markup_blocks(_string(item, "content_html")) or paragraphs(_string(item, "content_text"))
        blocks += entry_blocks(link, title, summary, content)
        if link and link not in entries:
            published = [_string(item, "date_published")]
            entries[link] = entry_metadata(line(title), published, _authors(item) or _authors(feed))
        limits.check_blocks(len(blocks))
        clock.check()
    return Document(
        kind="feed",
        media_type="application/feed+json",
        extension=".json",
        base=url,
        encoding=encoding,
        title=normalize_text(_string(feed, "title")),
        blocks=blocks,
        links=newest_first(dated),
        dated=dated,
        entries=entries,
        next_page=_address(feed, "next_url") or None,
    )


def _link(item: dict[str, Any]) -> str:
    name = _address(item, "id")
    permanent = name if name.startswith(("http://", "https://")) else ""
    return _address(item, "url") or permanent or _address(item, "external_url")


def _authors(fields: dict[str, Any]) -> list[str]:
    """Version 1 has one `author`, and 1.1 a list of `authors`."""
    return [_string(each, "name") for each in _objects(fields.get("authors") or [fields.get("author")])]


def _address(fields: dict[str, Any], key: str) -> str:
    return "".join(filter(str.isprintable, _string(fields, key))).strip()


def _string(fields: dict[str, Any], key: str) -> str:
    return value if isinstance(value := fields.get(key), str) else ""


def _objects(values: object) -> list[dict[str, Any]]:
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []
