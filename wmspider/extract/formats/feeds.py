"""RSS and Atom, as servers send them: each entry's text, and its link, newest first."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import urljoin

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
from wmspider.extract.formats.html import base_url
from wmspider.extract.formats.plain import paragraphs
from wmspider.extract.formats.records import Field, Record, records, start_tags, without_entities
from wmspider.text.decoding import decode, decode_text

# Names without their prefix, since each feed picks its own prefixes.
_PUBLISHED = ("pubdate", "published", "issued", "date")
_DATES = (*_PUBLISHED, "updated", "modified", "lastmod")
_CONTAINERS = ("media:group", "media:content")
_OTHER_TEXT = re.compile(
    "(?:sub)?title|description|summary|abstract|lead|intro|teaser|excerpt|caption|content|encoded|body"
    "|(?:full[-_]?)?text"
)
_SUMMARY = ("description", "summary", "media:description")
_CONTENT = ("content", "content:encoded", "yandex:full-text")
_MAIN_TEXT = ("title", *_SUMMARY, *_CONTENT)

_ENTRY_START = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]", re.IGNORECASE)
_HTML_SIGN = re.compile(r"</\w|/>|<br>|&lt;/\w")
_TAG_PREFIX = re.compile(r"(</?)\w+:")


def read_feed(body: bytes, url: str, content_type: str | None) -> Document:
    text, encoding = decode(body, content_type)
    first_entry = _ENTRY_START.search(text)
    head = text[: first_entry.start()] if first_entry else text
    atom = "www.w3.org/2005/Atom" in head and not re.search(r"<(?:rss|rdf:RDF)\b", head)
    base = url
    for tag in start_tags(head, ("rss", "rdf", "feed", "channel")):
        base = base_url(base, tag.attribute("xml:base"))
    blocks: list[Block] = []
    dated = []
    entries: dict[str, Metadata] = {}
    channel = next(records(head, ("channel", "feed")), None)
    # In Atom, a feed's author wrote every entry that names none.
    feed_authors = _authors(channel) if channel and atom else []
    for record in records(text, ("item", "entry")):
        entry = _Entry(record, base, atom)
        link = entry.link()
        dated.append((changed_at(field.text() for field in record.named(*_DATES)), link))
        blocks += entry.blocks(link)
        if link and link not in entries:
            published = (field.text() for name in _PUBLISHED for field in record.named(name))
            entries[link] = entry_metadata(line(entry.title), published, _authors(record) or feed_authors)
        limits.check_blocks(len(blocks))
    return Document(
        kind="feed",
        media_type="application/atom+xml" if atom else "application/rss+xml",
        extension=".xml",
        base=base,
        encoding=encoding,
        title=line(_Entry(channel, base, atom).title) if channel else "",
        blocks=blocks,
        links=newest_first(dated),
        dated=dated,
        entries=entries,
        next_page=_next_page(head + _after_entries(text), base),
    )


def _authors(record: Record) -> list[str]:
    """A field holds a name, or in Atom an element for the name among others."""
    found = []
    for field in record.named("creator") or record.named("author"):
        parts = field.children()
        named = [part for part in parts if part.local == "name"]
        if named or not any(part.local in ("email", "uri") for part in parts):
            found += [line(markup_blocks(each.markup())) for each in named or [field]]
    return found


def _after_entries(text: str) -> str:
    return text[max(text.rfind("</item>"), text.rfind("</entry>")) :]


def _next_page(text: str, base: str) -> str | None:
    """Where a paged or archived feed (RFC 5005) has its older entries."""
    links = {tag.attribute("rel").lower(): tag for tag in start_tags(text, ("link",))}
    tag = links.get("next") or links.get("prev-archive")
    return _rebased(tag.attribute("href"), base, tag) if tag and tag.attribute("href") else None


def _rebased(href: str, base: str, *elements: Field) -> str:
    """A link that `xml:base` on these nested elements affects is made absolute. Any other stays raw."""
    bases = [inner for element in elements if (inner := element.attribute("xml:base"))]
    try:
        for inner in bases:
            base = urljoin(base, inner)
        return urljoin(base, href) if bases else href
    except ValueError:
        return href


class _Entry:
    def __init__(self, record: Record, base: str, atom: bool) -> None:
        self._record, self._base, self._atom = record, base, atom

    def link(self) -> str:
        record = self._record
        for field in record.named("link"):
            is_page = field.attribute("rel") in ("", "alternate")
            if is_page and (link := field.attribute("href") or field.text()):
                return _rebased(link, self._base, record.tag, field)
        names = [f.text() for f in record.named("guid", "id") if f.attribute("isPermaLink") != "false"]
        names.append(record.tag.attribute("rdf:about"))
        return next((link for link in names if link.startswith(("http://", "https://"))), "")

    @cached_property
    def title(self) -> list[Block]:
        return self._named(("title",)) or self._named(("dc:title", "atom:title"))

    def blocks(self, link: str) -> list[Block]:
        others = [block for field in _other_fields(self._record.fields) for block in self._blocks(field)]
        return entry_blocks(link, self.title, self._named(_SUMMARY), self._named(_CONTENT), others)

    def _named(self, names: tuple[str, ...]) -> list[Block]:
        return [
            block for field in self._record.fields if field.name in names for block in self._blocks(field)
        ]

    def _blocks(self, field: Field) -> list[Block]:
        kind, text = field.attribute("type"), field.text()
        if field.attribute("mode") == "base64":
            blocks = markup_blocks(_from_base64(text))
        elif self._atom and "html" not in kind and not _HTML_SIGN.search(text):
            # Atom text is plain unless it says otherwise, but many feeds forget to say.
            blocks = paragraphs(without_entities(text))
        else:
            markup = field.markup()
            blocks = markup_blocks(_TAG_PREFIX.sub(r"\1", markup) if "xhtml" in kind else markup)
        return [self._with_base(block, field) if block.links else block for block in blocks]

    def _with_base(self, block: Block, field: Field) -> Block:
        links = [(_rebased(href, self._base, self._record.tag, field), text) for href, text in block.links]
        return block._replace(links=tuple(links))


def _other_fields(fields: list[Field], depth: int = 0) -> Iterator[Field]:
    """The fields with text that extensions add, such as `itunes:summary` and those in a `media:group`."""
    for field in fields:
        if field.name in _CONTAINERS:
            yield from _other_fields(field.children(), depth + 1) if depth < len(_CONTAINERS) else ()
        elif _OTHER_TEXT.fullmatch(field.local) and (depth or field.name not in _MAIN_TEXT):
            yield field


def _from_base64(text: str) -> str:
    try:
        return decode_text(base64.b64decode(text))
    except ValueError:
        return text
