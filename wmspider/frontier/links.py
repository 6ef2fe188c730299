"""A page's links, as canonical URLs."""

from __future__ import annotations

import json
import math
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from wmspider.extract import Document, Metadata
from wmspider.job.values import DAY
from wmspider.text.urls import canonical_url

_REMEMBERED = 50_000
_FEW, _MOMENT = 10, 60.0  # entries and seconds


class Links(NamedTuple):
    """`beside` are on the page's own level: a redirect's target, frames, an article's next page, sitemaps.

    `below` is None for a page read on the last level, whose links were not worth resolving.
    `updated` pairs some of them with the time at which a feed or sitemap says that they changed.
    `inside`: the page was served from a private address. `older` is a feed's next page.
    `entries`, what a feed or sitemap says of its links, are not stored.
    """

    beside: list[str]
    below: list[str] | None = None
    updated: Sequence[tuple[str, float]] = ()
    inside: bool = False
    entries: Mapping[str, Metadata] = {}
    older: str | None = None

    def as_json(self, now: float = 0) -> dict[str, Any]:
        """Of the links below, only recent dates are kept: a page not checked since is due anyway."""
        if self.below is None and not self.beside:
            return {}
        updated = [(url, time) for url, time in self.updated if not self.below or time > now - DAY]
        fields = {"beside": self.beside, "updated": updated, "inside": self.inside, "older": self.older}
        stored: dict[str, Any] = {name: value for name, value in fields.items() if value}
        return stored if self.below is None else stored | {"below": self.below}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        known = {name: value for name, value in (stored or {}).items() if name in cls._fields}
        return cls(known.pop("beside", []), **known)


class LinkResolver:
    """Menus repeat on every page, so each link that does not depend on its page is resolved once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], dict[str, str | None]] = {}
        self._size = 0

    def links(self, document: Document, beside: Sequence[str] = (), *, below: bool) -> Links:
        """`beside` are further raw links on the page's own level."""
        place = (document.base, document.encoding or "utf-8")
        is_index = document.kind == "sitemap-index"
        same_level = _distinct(self._resolve([*document.embedded, *beside], *place))
        if not (below or is_index):
            return Links(same_level)
        urls = self._resolve(document.links, *place)
        updated = [(urls[href], time) for time, href in _believable(document.dated) if href in urls]
        if is_index:
            return Links(_distinct(urls), [], updated)
        entries = {urls[href]: said for href, said in document.entries.items() if href in urls}
        older = document.next_page and canonical_url(document.next_page, *place)
        return Links(same_level, _distinct(urls), updated, entries=entries, older=older or None)

    def lazy_links(self, document: Document) -> Callable[[], list[str]]:
        """The links below, kept small until a shorter path to the page makes them count."""
        packed = zlib.compress(json.dumps(document.links).encode(), 1)
        place = (document.base, document.encoding or "utf-8")
        return lambda: _distinct(self._resolve(json.loads(zlib.decompress(packed)), *place))

    def _resolve(self, hrefs: Iterable[str], base: str, encoding: str) -> dict[str, str]:
        """The URL of each raw link that leads to the web."""
        if self._size > _REMEMBERED:
            self._known, self._size = {}, 0
        known = self._known.setdefault(("/".join(base.split("/", 3)[:3]), encoding), {})
        urls = {}
        for href in dict.fromkeys(hrefs):
            if href in known:
                url = known[href]
            else:
                url = canonical_url(href, base, encoding)
                if href.startswith(("/", "http://", "https://")):
                    known[href] = url
                    self._size += 1
            if url:
                urls[href] = url
        return urls


def _distinct(urls: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(urls.values()))


def _believable(dated: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
    dated = [(time, href) for time, href in dated if math.isfinite(time)]
    if len(dated) > _FEW and max(dated)[0] - min(dated)[0] < _MOMENT:
        return []  # they tell when the list was made, and would make every page due on every run
    return dated
