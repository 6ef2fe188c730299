"""A page's links, as canonical URLs."""

from __future__ import annotations

import json
import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

from wmspider.extract import Document
from wmspider.job.values import DAY
from wmspider.text.urls import canonical_url

_REMEMBERED = 50_000
_FEW, _MOMENT = 10, 60.0  # entries and seconds


class Links(NamedTuple):
    """`beside` are on the page's own level: a redirect's target, frames, an index's sitemaps.

    `below` is None for a page read on the last level, whose links were not worth resolving.
    `updated` pairs some of them with the time at which a feed or sitemap says that they changed.
    `inside`: the page was served from a private address.
    """

    beside: list[str]
    below: list[str] | None = None
    updated: Sequence[tuple[str, float]] = ()
    inside: bool = False

    def as_json(self) -> dict[str, Any]:
        if self.below is None and not self.beside:
            return {}
        stored = {name: value for name, value in self._asdict().items() if value}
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

    def links(self, document: Document, *, below: bool, now: float) -> Links:
        place = (document.base, document.encoding or "utf-8")
        if document.kind == "sitemap-index":
            return Links(self._resolve(document.links, *place), [])
        beside = self._resolve(document.embedded, *place)
        if not below:
            return Links(beside)
        recent = _recent(document.dated, now)
        updated = [(url, time) for time, href in recent for url in self._resolve([href], *place)]
        return Links(beside, self._resolve(document.links, *place), updated)

    def lazy_links(self, document: Document) -> Callable[[], list[str]]:
        """The links below, kept small until a shorter path to the page makes them count."""
        packed = zlib.compress(json.dumps(document.links).encode(), 1)
        place = (document.base, document.encoding or "utf-8")
        return lambda: self._resolve(json.loads(zlib.decompress(packed)), *place)

    def _resolve(self, hrefs: Iterable[str], base: str, encoding: str) -> list[str]:
        if self._size > _REMEMBERED:
            self._known, self._size = {}, 0
        known = self._known.setdefault(("/".join(base.split("/", 3)[:3]), encoding), {})
        urls: dict[str | None, None] = {}
        for href in dict.fromkeys(hrefs):
            if href in known:
                url = known[href]
            else:
                url = canonical_url(href, base, encoding)
                if href.startswith(("/", "http://", "https://")):
                    known[href] = url
                    self._size += 1
            urls[url] = None
        return [url for url in urls if url]


def _recent(dated: Sequence[tuple[float, str]], now: float) -> list[tuple[float, str]]:
    """The dates worth keeping: a page not checked since an older one is due anyway."""
    times = [time for time, _ in dated if math.isfinite(time)]
    if len(times) > _FEW and max(times) - min(times) < _MOMENT:
        return []  # they tell when the list was made, and would make every page due on every run
    return [(time, href) for time, href in dated if href and time > now - DAY]
