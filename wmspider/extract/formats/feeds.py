"""RSS, Atom and sitemaps: lists of links, newest first. A feed's entries have text too."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin

from wmspider.extract import limits
from wmspider.extract.document import Block, Document, one_line
from wmspider.extract.formats.html import base_url, fragment_blocks
from wmspider.extract.formats.plain import paragraphs
from wmspider.extract.formats.records import Field, records, unescaped
from wmspider.text.decoding import decode

_DATES = ("updated", "atom:updated", "modified", "pubdate", "published", "dc:date", "issued", "lastmod")
_NEWS_DATE = re.compile(r"publication_date>([^<]*)")
_ENTRY_START = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]", re.IGNORECASE)
_XML_BASE = re.compile(r"""<feed\s[^<>]{0,500}?xml:base=["']([^"']*)""")
_NOT_TEXT = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!DOCTYPE[^>\[]*+(?:\[.*?(?:\]\s*>|\Z)|>?)", re.S)
_BETWEEN_ELEMENTS = re.compile(r"(?:</[^<>]*+|/)>(?:[ \t]*+[\r\n]\s*+)?(?=<[^/])")
_TAG = re.compile(r"<(?!!\[CDATA\[)[^<>]*+>")


def read_feed(body: bytes, url: str, content_type: str | None) -> Document:
    text, encoding = decode(body, content_type)
    first_entry = _ENTRY_START.search(text)
    head = text[: first_entry.start()] if first_entry else text
    atom = "www.w3.org/2005/Atom" in head and not re.search(r"<(?:rss|rdf:RDF)\b", head)
    blocks: list[Block] = []
    dated = []
    for fields in records(text, ("item", "entry")):
        link = _entry_link(fields)
        dated.append((_time(fields), link))
        blocks += _entry_blocks(fields, link, atom)
        limits.check_blocks(len(blocks))
    base = _XML_BASE.search(head)
    return Document(
        kind="feed",
        media_type="application/atom+xml" if atom else "application/rss+xml",
        extension=".xml",
        base=base_url(url, unescaped(base[1]) if base else None),
        encoding=encoding,
        title=_line(_blocks(next(records(head, ("channel", "feed")), []), ("title",), atom)),
        blocks=blocks,
        links=_newest_first(dated),
        dated=dated,
    )


def read_sitemap(body: bytes, url: str, content_type: str | None) -> Document:
    text, encoding = decode(body, content_type)
    is_index = re.search(r"<(?:[\w.-]{1,40}:)?sitemapindex[\s>]", text[:8192], re.IGNORECASE)
    dated = [
        (_time(fields), next((field.text() for field in fields if field.name == "loc"), ""))
        for fields in records(text, ("sitemap",) if is_index else ("url",))
    ]
    kind = "sitemap-index" if is_index else "sitemap"
    return Document(kind, "application/xml", ".xml", url, encoding, links=_newest_first(dated), dated=dated)


def read_other_xml(body: bytes, url: str, content_type: str | None) -> Document:
    """XML of an unknown kind: an element that directly follows another begins a block."""
    limits.check_tags(body)
    text, encoding = decode(body, content_type)
    text = _BETWEEN_ELEMENTS.sub(r"\g<0>\n\n", _NOT_TEXT.sub("", text))
    blocks = paragraphs(unescaped(_TAG.sub("", text)))
    return Document("text", "application/xml", ".xml", url, encoding, blocks=blocks)


def _entry_link(fields: list[Field]) -> str:
    for field in fields:
        is_page = field.name in ("link", "atom:link") and field.attribute("rel") in ("", "alternate")
        if is_page and (link := field.attribute("href") or field.text()):
            try:
                return urljoin(field.attribute("xml:base"), link)
            except ValueError:
                return link
    permanent = (
        f.text() for f in fields if f.name in ("guid", "id") and f.attribute("isPermaLink") != "false"
    )
    return next((link for link in permanent if link.startswith(("http://", "https://"))), "")


def _entry_blocks(fields: list[Field], link: str, atom: bool) -> list[Block]:
    heading = _blocks(fields, ("title",), atom)
    summary = _blocks(fields, ("description", "summary", "media:description"), atom)
    content = _blocks(fields, ("content", "content:encoded", "yandex:full-text"), atom)
    if summary and content:
        # A summary is often the content cut off in mid-sentence, which would be a second mention.
        opening = _line(summary)
        if (cut := opening.rstrip("[].… ")) and cut != opening and cut in _line(content):
            summary = []
    entry = (link, _line(heading))
    return [block._replace(entry=entry) for block in dict.fromkeys(heading + summary + content)]


def _blocks(fields: list[Field], names: tuple[str, ...], atom: bool) -> list[Block]:
    blocks = []
    for field in fields:
        if field.name in names:
            # Atom text is plain unless it says otherwise, but many feeds forget to say.
            text = field.text()
            plain = atom and "html" not in field.attribute("type") and not re.search(r"</\w|/>|<br>", text)
            blocks += paragraphs(text) if plain else fragment_blocks(field.markup())
    return blocks


def _line(blocks: list[Block]) -> str:
    return one_line(" ".join(block.text for block in blocks))


def _time(fields: list[Field]) -> float:
    """When an entry last changed; minus infinity if it does not say."""
    stamps = [field.text() for field in fields if field.name in _DATES]
    stamps += [
        stamp for field in fields if field.name == "news:news" for stamp in _NEWS_DATE.findall(field.raw)
    ]
    return max(map(_timestamp, stamps), default=float("-inf"))


def _timestamp(stamp: str) -> float:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(stamp.strip())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError, IndexError):
            continue
    return float("-inf")


def _newest_first(dated: Iterable[tuple[float, str]]) -> list[str]:
    """Entries of equal age, and those with no date, keep their order."""
    return list(dict.fromkeys(link for _, link in sorted(dated, key=lambda pair: -pair[0]) if link))
