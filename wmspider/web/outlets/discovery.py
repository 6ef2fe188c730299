"""Finding an outlet's feeds and news sitemaps, and reading a few of its articles. Nothing is stored."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.net.addresses import site_of
from wmspider.net.fetch import FetchError
from wmspider.net.visit import Allowance, Visit, origin_of
from wmspider.text.decoding import decode_text
from wmspider.text.urls import canonical_url
from wmspider.web.outlets.lists import Entry, tags

if TYPE_CHECKING:
    from wmspider.extract import Document, Metadata

MOST_FEEDS, _MOST_SITEMAPS, _SAMPLES = 12, 6, 3
_USUAL_FEEDS = ("/feed/", "/rss", "/rss.xml")
_USUAL_SITEMAPS = ("/sitemap.xml", "/news-sitemap.xml", "/sitemap-news.xml")
_FEED_HOST = re.compile(r"(?:rss|feeds?)\.")
_FEED_PATH = re.compile(r"//[^/]*/(?:.*[/=._-])?(?:rss2?|atom|feeds?)(?:[/.?_-]|$)", re.IGNORECASE)
_OF_COMMENTS = re.compile(r"[/=_-](?:comments?|komentari)\b", re.IGNORECASE)
_NEWS_LIKE = re.compile(r"//[^/]*/.*(?:news|vesti|vijesti|latest|najnovije)", re.IGNORECASE)
_DATED = re.compile(r"//[^/]*/.*20\d\d")


class Source(NamedTuple):
    """A seed. `sites` are those of its entries that the job must be allowed to read."""

    url: str
    kind: Literal["page", "feed", "news", "sitemap"]
    title: str
    links: int
    sites: frozenset[str] = frozenset()
    is_proposed: bool = True


class Sample(NamedTuple):
    url: str
    title: str
    published: str | None
    authors: tuple[str, ...]
    beginning: str
    words: int
    notes: list[str]


@dataclass(slots=True)
class Outlet:
    """`faults` are addresses with the cause for which each was not read. With no `sources`, none was."""

    site: str
    name: str = ""
    sources: dict[str, Source] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    is_cut: bool = False


def survey(home: Home, entries: Sequence[Entry], allowance: Allowance) -> list[Outlet]:
    """`entries` are of one site. If that only serves feeds, each goes to the outlet of its articles."""
    visit, outlets = Visit(home, [entry.url for entry in entries], allowance), dict[str, _Survey]()
    for entry in entries:
        try:
            read = _read_typed(visit, entry)
        except WmspiderError as error:
            failed = outlets.setdefault(site_of(entry.url), _Survey(visit, entry.url)).outlet
            failed.faults[entry.url], failed.name = error.cause, failed.name or entry.name
            continue
        where = read.url if read.document.kind == "html" else read.on_main_site()
        outlets.setdefault(site_of(where), _Survey(visit, where)).take_typed(read, entry.name)
    return [each.finish() for each in outlets.values()]


class _Read(NamedTuple):
    """`asked` stays the seed, since where it redirects to can change."""

    asked: str
    url: str
    document: Document
    links: list[str]
    tags: list[dict[str, str]]  # of a page: its <link> and <meta>

    def on_main_site(self) -> str:
        """A link to the site that most of them lead to."""
        sites = Counter(map(site_of, self.links))
        return max(self.links, key=lambda link: sites[site_of(link)], default=self.url)


def _absolute(hrefs: Iterable[str], base: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (canonical_url(href, base) for href in hrefs))))


def _read(visit: Visit, asked: str) -> _Read:
    from wmspider.run.reading import read_document

    body, content_type, url = visit.get(asked)
    document = read_document(None, body, url, content_type)
    declared = tags(decode_text(body, content_type), "link", "meta") if document.kind == "html" else []
    return _Read(asked, url, document, _absolute(document.links, document.base), declared)


def _read_typed(visit: Visit, entry: Entry) -> _Read:
    try:
        return _read(visit, entry.url)
    except FetchError as error:
        if not (entry.is_bare and error.may_lack_https):
            raise
    return _read(visit, entry.url.replace("https", "http", 1))


class _Survey:
    def __init__(self, visit: Visit, somewhere: str) -> None:
        self._visit, self._origin, self.outlet = visit, origin_of(somewhere), Outlet(site_of(somewhere))
        self._taken: list[_Read] = []
        self._tried: set[str] = set()

    def take_typed(self, read: _Read, name: str) -> None:
        self._tried |= {read.asked, read.url}
        self.outlet.name = self.outlet.name or name
        self._take(read)

    def finish(self) -> Outlet:
        if self._taken:
            if not self._pages() and (front := self._try(f"{self._origin}/", is_guess=False)):
                self._take(front)
            self._find_sitemaps()
            self._find_feeds()
            self._sample()
        declared = (
            tag for page in self._pages() for tag in page.tags if tag.get("property") == "og:site_name"
        )
        name = self.outlet.name or next((tag.get("content", "") for tag in declared), "")
        self.outlet.name = " ".join(name.split())[:100] or self.outlet.site
        self.outlet.is_cut |= self._visit.is_cut
        return self.outlet

    def _pages(self) -> list[_Read]:
        return [read for read in self._taken if read.document.kind == "html"]

    def _has(self, kind: str) -> int:
        return sum(source.kind == kind for source in self.outlet.sources.values())

    def _is_own(self, url: str) -> bool:
        return f".{site_of(url)}".endswith(f".{self.outlet.site}")

    def _try(self, url: str, *, is_guess: bool) -> _Read | None:
        """None if it was tried before, or fails. That a guess fails is no fault."""
        if url in self._tried or self._visit.is_cut:
            return None
        self._tried.add(url)
        try:
            return _read(self._visit, url)
        except WmspiderError as error:
            if not is_guess:
                self.outlet.faults[url] = error.cause
            return None

    def _take(self, read: _Read, *, is_news: bool = False, is_proposed: bool = True) -> None:
        document, sites = read.document, {site_of(read.url)}
        kind: Literal["page", "feed", "news", "sitemap"] = "page"
        if document.kind in ("feed", "sitemap", "sitemap-index"):
            kind = "feed" if document.kind == "feed" else "news" if is_news or document.entries else "sitemap"
            sites = {site_of(read.on_main_site()), *map(site_of, filter(self._is_own, read.links))}
        source = Source(
            read.asked, kind, document.title[:200], len(read.links), frozenset(sites), is_proposed
        )
        self.outlet.sources[read.asked] = source
        self._taken.append(read)

    def _may_be_feed(self, url: str) -> bool:
        return bool(_FEED_HOST.match(site_of(url)) or (self._is_own(url) and _FEED_PATH.search(url)))

    def _find_feeds(self) -> None:
        for page in self._pages():
            feeds = (
                tag.get("href", "") for tag in page.tags if re.search("(?i)rss|atom", tag.get("type", ""))
            )
            self._try_feeds(_absolute(feeds, page.document.base), is_guess=False)
            # A link named "RSS" often leads to a page that lists the feeds.
            for listing in self._try_feeds(filter(self._may_be_feed, page.links), is_guess=True)[:1]:
                self._try_feeds(filter(self._may_be_feed, listing.links), is_guess=True)
        for path in _USUAL_FEEDS:
            if not self._has("feed"):
                self._try_feeds([self._origin + path], is_guess=True)

    def _try_feeds(self, urls: Iterable[str], *, is_guess: bool) -> list[_Read]:
        """Returns those that are pages. A feed with the same entries as another is left out."""
        pages, untried = [], [url for url in urls if url not in self._tried and not _OF_COMMENTS.search(url)]
        room = max(MOST_FEEDS - self._has("feed"), 0)
        self.outlet.is_cut |= len(untried) > room
        for read in filter(None, (self._try(url, is_guess=is_guess) for url in untried[:room])):
            known = (set(each.links) for each in self._taken if each.document.kind == "feed")
            is_own = not is_guess or self._is_own(read.on_main_site())
            if read.document.kind == "html":
                pages.append(read)
            elif read.document.kind == "feed" and is_own and set(read.links) not in known:
                self._take(read)
        return pages

    def _find_sitemaps(self) -> None:
        declared: list[str] = []
        with suppress(WmspiderError):
            declared = _absolute(self._visit.rules(self._origin).sitemaps, self._origin)
        declared.sort(key=lambda url: not _NEWS_LIKE.search(url))
        for url in declared[:_MOST_SITEMAPS]:
            if _NEWS_LIKE.search(url) or not self._has("news"):
                self._try_sitemap(url, is_guess=False)
        for path in _USUAL_SITEMAPS:
            if not self._has("news"):
                self._try_sitemap(self._origin + path, is_guess=True)

    def _try_sitemap(self, url: str, *, is_guess: bool) -> None:
        """A sitemap of the whole site is offered, but not proposed: it leads through all of the archive."""
        if not (read := self._try(url, is_guess=is_guess)) or not read.document.kind.startswith("sitemap"):
            return
        if read.document.kind == "sitemap":
            self._take(read, is_proposed=bool(read.document.entries))
        elif _NEWS_LIKE.search(url) and any(map(self._news, read.links[:1])):
            self._take(read, is_news=True)
        else:
            # An address with a date in it would soon be stale.
            lasting = [each for each in read.links if _NEWS_LIKE.search(each) and not _DATED.search(each)]
            found = list(filter(None, map(self._news, lasting[:2])))
            for each in found or [read]:
                self._take(each, is_proposed=bool(found))

    def _news(self, url: str) -> _Read | None:
        read = self._try(url, is_guess=False)
        return read if read and read.document.kind == "sitemap" and read.document.entries else None

    def _sample(self) -> None:
        """The newest entries of the feeds and news sitemaps, or else the links with the longest addresses."""
        hints = {
            canonical_url(raw, read.document.base): hint
            for read in self._taken
            for raw, hint in read.document.entries.items()
        }
        listed = [link for read in self._taken if read.document.entries for link in read.links]
        linked = [link for page in self._pages() for link in page.links if site_of(link) == self.outlet.site]
        urls = dict.fromkeys([*filter(self._is_own, listed), *sorted(linked, key=len, reverse=True)])
        for url in [url for url in urls if url not in self._tried][:_SAMPLES]:
            if read := self._try(url, is_guess=False):
                self.outlet.samples.append(_sample(read, hints.get(url)))


def _sample(read: _Read, hint: Metadata | None) -> Sample:
    from wmspider.extract.article import Role, read_article
    from wmspider.run.reading import with_roles

    article = read_article(read.document, read.url, hint)
    text, notes = " ".join(article.texts(Role.LEAD, Role.BODY)), with_roles(None, read.document, read.url)[1]
    if not (notes or article.is_article):
        notes = [Message("This page was not taken for an article, so no topic would search it.")]
    return Sample(
        read.url, article.title, article.published, article.authors, text[:400], len(text.split()), notes
    )
