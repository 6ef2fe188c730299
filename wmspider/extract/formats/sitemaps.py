"""Sitemaps, in XML or as a URL a line: lists of links, newest first."""

from __future__ import annotations

import re

from wmspider.extract import limits
from wmspider.extract.document import Document
from wmspider.extract.formats.entries import changed_at, entry_metadata, line, markup_blocks, newest_first
from wmspider.extract.formats.plain import paragraphs, read_text
from wmspider.extract.formats.records import records
from wmspider.text.decoding import decode

_INDEX = re.compile(r"<(?:[\w.-]{1,40}:)?sitemapindex[\s>]", re.IGNORECASE)
_URL_LINE = re.compile(r"https?://\S+", re.IGNORECASE)


def read_sitemap(body: bytes, url: str, content_type: str | None) -> Document:
    text, encoding = decode(body, content_type)
    is_index = _INDEX.search(text, 0, limits.STRAY_OUTPUT)
    dated = []
    entries = {}
    for record in records(text, ("sitemap",) if is_index else ("url",)):
        link = next((field.text() for field in record.fields if field.name == "loc"), "")
        news = {child.local: child for field in record.named("news") for child in field.children()}
        published = [news["publication_date"].text()] if "publication_date" in news else []
        dated.append((changed_at([*published, *(field.text() for field in record.named("lastmod"))]), link))
        if news and link:
            title = line(markup_blocks(news["title"].markup())) if "title" in news else ""
            entries[link] = entry_metadata(title, published, ())
    kind = "sitemap-index" if is_index else "sitemap"
    links = newest_first(dated)
    return Document(kind, "application/xml", ".xml", url, encoding, links=links, dated=dated, entries=entries)


def read_text_sitemap(body: bytes, url: str, content_type: str | None) -> Document:
    """A text that is mostly URLs is a sitemap. Any other lines in it are still searched."""
    text, encoding = decode(body, content_type)
    limits.check_lines(max(text.count("\n"), text.count("\r")))
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    others = [line for line in lines if not _URL_LINE.fullmatch(line)]
    if 2 * len(others) >= len(lines):
        limits.check_size(len(body), limits.MAX_TEXT)
        return read_text(body, url, content_type)
    links = list(dict.fromkeys(filter(_URL_LINE.fullmatch, lines)))
    blocks = paragraphs("\n".join(others))
    return Document("sitemap", "text/plain", ".txt", url, encoding, blocks=blocks, links=links)
