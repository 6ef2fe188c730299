"""Reading a response's headers, and downloads that are not pages of the crawl."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import quote, urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from wmspider.crawl.meta import FETCH, Fetch, fetch_of
from wmspider.errors import WmspiderError
from wmspider.net.addresses import PRINTABLE, as_written, site_of
from wmspider.net.credentials import is_as_safe
from wmspider.text.urls import canonical_url

_MOST_REDIRECTS = 10
_REDIRECTS = (300, 301, 302, 303, 307, 308)
_REFRESH = re.compile(r"""[\s\d.]*[;, ]\s*(?:url\s*=\s*)?["']?([^"']*[^"'\s])""", re.IGNORECASE)


class RedirectFault(WmspiderError):
    """Redirects that loop, or that lead off the web."""


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def last_modified(response: Response) -> str | None:
    """The page's Last-Modified, unless it is this very second: the page may change again within it."""
    stamp = header(response, "Last-Modified")
    return None if stamp == header(response, "Date") else stamp


def is_inside(response: Response) -> bool:
    """Whether the response came from a private address."""
    return response.request is not None and fetch_of(response.request).is_inside


def redirect_of(response: Response) -> str | None:
    """Where a redirect leads. An answer with no body leads where its Refresh or Location does."""
    location = response.headers.get("Location")
    if location and response.status in _REDIRECTS:
        target = quote(location, safe=PRINTABLE)
    elif (
        response.status < 400
        and response.status != 304
        and (named := refresh_of(response))
        and not response.body.strip()
    ):
        target = named[0]
    else:
        return None
    try:
        return urljoin(response.url, target)
    except ValueError:
        return "about:invalid"


def is_forwarding(response: Response) -> bool:
    """Whether a redirect with no Location may name its target in its body."""
    return response.status in _REDIRECTS and bool(response.body.strip())


def refresh_of(response: Response) -> list[str]:
    """The raw address in a Refresh header, or in a Location that came with a page."""
    refresh = _REFRESH.match(header(response, "Refresh") or "")
    return [
        quote(url, safe=PRINTABLE, encoding="latin-1")
        for url in (refresh and refresh[1], header(response, "Location"))
        if url
    ]


async def download(crawler: Crawler, request: Request, fetch: Fetch) -> Response:
    """Follow redirects. A request's body and headers are never sent on to another site."""
    meta = dict(request.meta)
    for _ in range(_MOST_REDIRECTS):
        request.meta[FETCH] = replace(fetch)
        response = await crawler.engine.download_async(request)
        location = redirect_of(response)
        if location is None:
            return response
        if (canonical := canonical_url(location)) is None:
            raise RedirectFault("it redirects to something that is not a web address")
        location = as_written(location, canonical)
        if site_of(location) != site_of(request.url):
            fetch = replace(fetch, is_trusted=is_inside(response))
        if response.status in (307, 308) and request.body and is_as_safe(location, request.url):
            request = request.replace(url=location, meta=meta)
        else:
            request = Request(location, meta=meta)
    raise RedirectFault("it redirects in a loop")
