"""An article's one address, and the address of its next page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from wmspider.extract.article import phrases
from wmspider.extract.outline import Inline
from wmspider.text.urls import canonical_url

_TRACKING = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_[ce]id|_ga|at_\w+|xtor|ocid|wt_\w+)(?:=|$)"
    r"|(?:ref|src|source|from|via)=(?:rss|feed|fb|facebook|twitter|home\w*|naslovna|newsletter)$",
    re.I,
)
_COPY_PARAMETER = re.compile(
    r"(?:amp|print|stampa)(?:=(?:1|true|yes|print)?)?$|(?:output(?:type)?|view|format|mode)=(?:amp|print)$",
    re.I,
)
_COPY_PATH = re.compile(
    r"(?<=[^/])/(?:amp|print|stampa)(?=/?$)|^/(?:amp|print|stampa)(?=/.)|\.amp(?=(?:\.html)?$)"
)
_FRONT = re.compile(
    r"/(?:[a-z]{2}(?:-\w{2,4})?/?|(?:lat|cir|cyr)/?)?(?:(?:index|default|home)\.\w+|naslovna/?)?", re.I
)
_SECTION = re.compile(r"/(?:tags?|category|kategorija|rubrika|tema|search)/[^/]*/?$", re.I)
_PAGE_WORD = "(?:page|paged|pg|strana|stranica|str|seite|pagina)"
_PAGE_NUMBER = re.compile(
    rf"[?&](?:{_PAGE_WORD}|start|offset)=(\d+)|[-/_,]{_PAGE_WORD}[-/_]?(\d+)(?=/?$|\.\w+$|/?\?)", re.I
)
_BARE_NUMBER = re.compile(r"(?:[-/_,]|[?&]p=)(\d\d?)(?=/?$|\.\w+$)")
_NEXT = re.compile(
    rf"\W*(?:{phrases.serbian('(?:sledeća|sljedeća|naredna) stran(?:ic)?a')}|next page)\W*$", re.I
)
_SECOND_LEVELS = frozenset({"co", "com", "org", "net", "gov", "edu", "ac", "in"})


def site_of(url: str) -> str:
    """The host without its subdomains: a guess that needs no list of public suffixes."""
    host = urlsplit(url).hostname or ""
    labels = host.split(".")
    if labels[-1].isdecimal():
        return urlsplit(url).netloc
    return ".".join(labels[-3 if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else -2 :])


def is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.netloc and not parts.query and _FRONT.fullmatch(parts.path or "/"))


def own_address(url: str, base: str, named: Iterable[str]) -> str:
    """The first of the `named` addresses that can be the page's own, else `url` without the signs of a copy.

    A saved page has no address of its own, so any site that it names is taken.
    """
    read = canonical_url(url)
    for href in named:
        if href and (address := canonical_url(href, base if read else None)):
            address = _without(address, _TRACKING)
            if not is_front_page(address) and (not read or _may_stand_for(address, read)):
                return address
    if not read:
        return url
    head, mark, query = _without(_without(read, _TRACKING), _COPY_PARAMETER).partition("?")
    path = urlsplit(head).path
    original = head.removesuffix(path) + _COPY_PATH.sub("", path) + mark + query
    return _without(read, _TRACKING) if is_front_page(original) else original


def _may_stand_for(address: str, read: str) -> bool:
    """Templates name the section, or the script without its parameters, for every article in it."""
    if site_of(address) != site_of(read):
        return False
    named, own = urlsplit(address), urlsplit(_without(_without(read, _TRACKING), _COPY_PARAMETER))
    if named.query:
        return True
    path, own_path = named.path.rstrip("/"), _COPY_PATH.sub("", own.path).rstrip("/")
    is_specific = bool(re.search(r"\d{3}|\w-\w+-\w", path.rpartition("/")[2]))
    if path == own_path:
        return is_specific or not re.search(r"(?:^|&)(?:\w*id|p|vest|clanak|article)=", own.query, re.I)
    if own_path.startswith(path + "/"):
        is_page = _split_page(own_path)[0] == path or _BARE_NUMBER.fullmatch(own_path[len(path) :])
        return bool(is_page or (is_specific and not re.search(r"/(?:19|20)\d\d$", path)))
    return not _SECTION.search(path) and not (
        re.search(r"\d{3}", own_path) and re.fullmatch(r"/[a-z]+", path)
    )


def _without(url: str, parameter: re.Pattern[str]) -> str:
    head, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if part and not parameter.match(part))
    return f"{head}?{kept}" if kept else head


def next_page(own: Iterable[str], base: str, declared: str | None, inlines: Iterable[Inline]) -> str | None:
    """The page after this one, which has the addresses `own`. Blogs also call their next post `rel=next`."""
    pages = [_without(page, _TRACKING) for address in own if (page := canonical_url(address))]
    for href in _next_links(declared, inlines):
        address = canonical_url(href, base)
        if address and address not in pages and pages and _follows(address, pages):
            return address
    return None


def _next_links(declared: str | None, inlines: Iterable[Inline]) -> Iterator[str]:
    if declared:
        yield declared
    for tag, attributes, _, text in inlines:
        if tag == "a" and "href" in attributes:
            is_next = "rel" in attributes and "next" in attributes["rel"].lower().split()
            if is_next or (8 < len(text) < 24 and _NEXT.match(text)):
                yield attributes["href"]


def _follows(address: str, pages: list[str]) -> bool:
    """Whether an address is that of the first of `pages`, or of another, with a higher page number."""
    address = _without(address, _TRACKING)
    stem, number = _split_page(address)
    if number:
        return number > _split_page(pages[0])[1] and any(_split_page(page)[0] == stem for page in pages)
    if not (bare := _BARE_NUMBER.search(address)):
        return False
    stem, number = _plain(_BARE_NUMBER.sub("", address)), int(bare[1])
    if any(_plain(page) == stem for page in pages):
        return True
    # "/vesti/17" after "/vesti/16" is another article; "/a-long-title/3" after "/a-long-title/2" is not.
    previous = _BARE_NUMBER.search(pages[0])
    is_specific = re.search(r"\d{3}|\w-\w+-\w", stem.rpartition("/")[2])
    is_same = _plain(_BARE_NUMBER.sub("", pages[0])) == stem
    return bool(previous and is_specific and is_same and int(previous[1]) == number - 1)


def _split_page(address: str) -> tuple[str, int]:
    """The address without its page number, and that number or 0."""
    if not (found := _PAGE_NUMBER.search(address)):
        return _plain(address), 0
    rest = address[: found.start()] + address[found.end() :]
    return _plain(rest if "?" in rest else rest.replace("&", "?", 1)), int((found[1] or found[2])[:9])


def _plain(address: str) -> str:
    return re.sub(r"(?:/|\.s?html?)(?=$|\?)", "", address)
