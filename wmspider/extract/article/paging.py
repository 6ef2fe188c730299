"""The page on which the same article goes on. Blogs also call their next post `rel=next`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from wmspider.extract.article import phrases
from wmspider.extract.article.addresses import is_front_page, is_specific, untracked
from wmspider.extract.outline import Inline
from wmspider.text.urls import canonical_url

_PAGE_WORD: Final = "(?:page|paged|pg|strana|stranica|str|seite|pagina)"
_PAGE_NUMBER: Final = re.compile(
    rf"[?&](?:{_PAGE_WORD}|deo|dio|part|(?:limit)?start|offset)=(\d+)"
    rf"|[-/_,]{_PAGE_WORD}[-/_]?(\d+)(?=/?$|\.\w+$|/?\?)",
    re.I,
)
_BARE_NUMBER: Final = re.compile(r"(?:[-/_,]|[?&]p=)(\d\d?)(?=/?$|\.\w+$)")
_ENDING: Final = re.compile(r"(?:/|\.s?html?)(?=$|\?)")
_MAX_LINK_TEXT: Final = 60


def next_page(
    own: Sequence[str], base: str, declared: Mapping[str, str], inlines: Iterable[Inline]
) -> str | None:
    """`own` are the page's addresses, the one that was read first. `declared` has its `<link>`s by `rel`."""
    pages = [untracked(page) for address in own if (page := canonical_url(address))]
    if not pages:
        return None
    previous = canonical_url(declared["prev"], base) if "prev" in declared else None
    number = max(_split(pages[0])[1], 1)
    for href, is_declared in _links(declared.get("next"), inlines, str(number + 1)):
        address = canonical_url(href, base)
        if address and (plain := untracked(address)) not in pages:
            if _is_numbered_after(plain, pages) or _is_bare_number_after(plain, pages, previous):
                return address
            if is_declared and not is_front_page(pages[0]) and _extends(plain, pages[0]):
                return address
    return None


def _links(declared: str | None, inlines: Iterable[Inline], following: str) -> Iterator[tuple[str, bool]]:
    """Links that lead on or show the `following` page's number, and whether each is a `rel=next`."""
    if declared:
        yield declared, True
    for tag, attributes, _, text in inlines:
        if tag == "a" and len(text) < _MAX_LINK_TEXT and "href" in attributes:
            is_next = "rel" in attributes and "next" in attributes["rel"].lower().split()
            if is_next or text == following or (text[:1] in "SsNnСсНн" and phrases.NEXT_PAGE.match(text)):
                yield attributes["href"], is_next


def _is_numbered_after(address: str, pages: list[str]) -> bool:
    stem, number = _split(address)
    return number > _split(pages[0])[1] and any(_split(page)[0] == stem for page in pages)


def _is_bare_number_after(address: str, pages: list[str], previous: str | None) -> bool:
    """After /vesti/16, /vesti/17 is another article. After /a-long-title/2, /a-long-title/3 is not."""
    if not (number := _BARE_NUMBER.search(address)):
        return False
    stem = _plain(_BARE_NUMBER.sub("", address))
    if stem == _plain(pages[0]):
        return number[1] == "2"
    own = _BARE_NUMBER.search(pages[0])
    if not own or int(own[1]) + 1 != int(number[1]) or _plain(_BARE_NUMBER.sub("", pages[0])) != stem:
        return False
    return is_specific(stem.split("/", 3)[-1].rpartition("/")[2]) or stem in map(
        _plain, [*pages, previous or ""]
    )


def _extends(address: str, page: str) -> bool:
    return address.startswith(tuple(page.rstrip("/") + mark for mark in "/?&"))


def _split(address: str) -> tuple[str, int]:
    """The address without its page number, and that number or 0."""
    if not (found := _PAGE_NUMBER.search(address)):
        return _plain(address), 0
    rest = address[: found.start()] + address[found.end() :]
    return _plain(rest if "?" in rest else rest.replace("&", "?", 1)), int((found[1] or found[2])[:9])


def _plain(address: str) -> str:
    return _ENDING.sub("", address)
