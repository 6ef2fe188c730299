"""What a page declares of itself in JSON-LD, Open Graph, Dublin Core and other `<meta>` and `<link>` tags."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from html import unescape
from typing import Any

from wmspider.extract.outline import Outline
from wmspider.text.normalize import normalize_text

_ARTICLE_TYPE = re.compile(r"article|posting|report|review$|^qapage|^question|^recipe", re.I)
_TITLES = ("og:title", "twitter:title", "dc.title", "dcterms.title", "citation_title", "title")
_DATES = """article:published_time og:article:published_time datepublished article:published og:published_time
    article.published published_time publish-date publishdate publish_date pubdate og:pubdate publication_date
    parsely-pub-date sailthru.date dc.date.issued dcterms.issued citation_publication_date citation_date
    dcterms.created dc.date.created datecreated dc.date dcterms.date date""".split()  # noqa: SIM905
_AUTHORS = """author itemprop:author article:author og:article:author dc.creator dcterms.creator
    citation_author parsely-author sailthru.author byl authors""".split()  # noqa: SIM905
# A site's own names for the same, such as "cms.article_author" or "first-publish-date".
_OWN_AUTHOR = re.compile(r"(?:authors?|byline)(?:[-_.:]?names?)?$")
_OWN_DATE = re.compile(r"(?:pub|post|creat|release).*(?:date|time|_at$)|date.*(?:pub|orig|creat)")
_OF_ANOTHER_THING = re.compile("modif|updat|expir|site|theme|design|photo|foto|image|video|book")
_MAX_VALUE, _MAX_NAMES = 1000, 20


class Declared:
    """`article` is the JSON-LD object of the page's own article, or empty. Texts are normalized."""

    def __init__(self, outline: Outline) -> None:
        self._metas: dict[str, list[str]] = {}
        self.links: dict[str, str] = {}
        for attributes in outline.declarations:
            if "content" in attributes:
                for key in ("property", "name", "itemprop"):
                    if key in attributes:
                        name = attributes[key].lower()
                        if (key, name) == ("itemprop", "author"):
                            name = "itemprop:author"  # a source of its own, as it may be a picture's
                        self._metas.setdefault(name, []).append(attributes["content"])
            elif "rel" in attributes and "href" in attributes:
                for relation in attributes["rel"].lower().split():
                    self.links.setdefault(relation, attributes["href"])
        self._objects = outline.linked_data
        articles = [data for data in self._objects if any(map(_ARTICLE_TYPE.search, _types(data)))]
        headlines = {_text(data.get("headline")) for data in articles} - {""}
        # A listing may declare each of its entries.
        self.article: Mapping[str, Any] = {}
        if len(headlines) < 3 or self.meta("og:type") == "article":
            for data in articles[::-1]:
                self.article = {**self.article, **{key: value for key, value in data.items() if value}}
        self.types = {kind for data in self._objects for kind in _types(data)}

    def meta(self, *names: str) -> str:
        """The first value of the first of `names` that has one."""
        return next(self.metas(*names), "")

    def metas(self, *names: str) -> Iterator[str]:
        return (text for name in names for value in self._metas.get(name, ()) if (text := _text(value)))

    @property
    def is_article(self) -> bool:
        return bool(self.article or (self.meta("og:type") == "article" and self.meta(*_DATES)))

    @property
    def is_news(self) -> bool:
        return any("NewsArticle" in kind or kind == "LiveBlogPosting" for kind in self.types)

    @property
    def is_listing(self) -> bool:
        return not self.article and bool(self.types & {"CollectionPage", "SearchResultsPage", "ProfilePage"})

    @property
    def is_paid(self) -> bool:
        free = self.article.get("isAccessibleForFree", self.meta("isaccessibleforfree"))
        flags = [data.get("isAccessibleForFree") for data in self._objects]
        return (
            "false" in map(str.lower, map(str, [free, *flags]))
            or self.meta("article:content_tier") == "locked"
        )

    def titles(self) -> list[str]:
        return [title for title in (_text(self.article.get("headline")), *self.metas(*_TITLES)) if title]

    def site_names(self) -> list[str]:
        names = [*self._names(self.article.get("publisher")), *self.metas("og:site_name", "application-name")]
        return names + [_text(data.get("name")) for data in self._objects if "WebSite" in _types(data)]

    def dates(self) -> Iterator[str]:
        """Texts that may hold the time of publication, the most trusted first."""
        yield _text(self.article.get("datePublished"))
        yield from self.metas(*_DATES)
        yield _text(self.article.get("dateCreated"))
        yield from (_text(data.get("datePublished")) for data in self._objects if "WebPage" in _types(data))

    def authors(self) -> Iterator[list[str]]:
        """The bylines that each source gives, the most trusted first."""
        yield list(self._names(self.article.get("author") or self.article.get("creator")))
        for name in _AUTHORS:
            yield list(self.metas(name))

    def likely_dates(self) -> Iterator[str]:
        """Those in tags that no standard names."""
        return self.metas(*filter(_OWN_DATE.search, self._own_names()))

    def likely_authors(self) -> list[str]:
        """Those in the first such tag."""
        return list(self.metas(next(filter(_OWN_AUTHOR.search, self._own_names()), "")))

    def _own_names(self) -> list[str]:
        names = (name for name in self._metas if len(name) < 60 and name not in _AUTHORS)
        return [name for name in names if not _OF_ANOTHER_THING.search(name)]

    def _names(self, value: object) -> Iterator[str]:
        for item in value[:_MAX_NAMES] if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                if "name" not in item and "@id" in item:
                    named = (
                        data for data in self._objects if data.get("@id") == item["@id"] and "name" in data
                    )
                    item = next(named, item)
                item = item.get("name")
            yield from filter(None, map(_text, item if isinstance(item, list) else [item]))


def _types(data: Mapping[str, Any]) -> list[str]:
    kinds = data.get("@type")
    return [kind for kind in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(kind, str)]


def _text(value: object) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("@value")
    if not isinstance(value, str):
        return ""
    return normalize_text(unescape(value[:_MAX_VALUE]))
