"""The page on which the same article goes on. Blogs also call their next post `rel=next`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
# A blog gives a repeated title such a number, and a series of posts may end in one.
_NUMBERED_SLUG: Final = re.compile(r"-\d\d?/?$")
_ENDING: Final = re.compile(r"(?:/|\.s?html?)(?=$|\?)")
_NEXT_INITIALS: Final = frozenset("SsNnСсНн")
_MAX_LINK_TEXT: Final = 60


def next_page(
    own: Sequence[str],
    base: str,
    declared: Mapping[str, str],
    inlines: Iterable[Inline],
    is_own: Callable[[int], bool],
) -> str | None:
    """`own` are the page's addresses, the one that was read first. `declared` has its `<link>`s by `rel`.
    `is_own` tells whether a pager in a block is the article's."""
    pages = [untracked(page) for address in own if (page := canonical_url(address))]
    if not pages:
        return None
    previous = canonical_url(declared["prev"], base) if "prev" in declared else None
    number = max(_split(pages[0])[1], 1)
    bare = _BARE_NUMBER.search(pages[0])
    numbers = str(number + 1), str(int(bare[1]) + 1 if bare and len(bare[1]) == 1 else number + 1)
    for href, is_declared, is_page in _links(declared.get("next"), inlines, numbers, is_own):
        address = canonical_url(href, base)
        if address and (plain := untracked(address)) not in pages:
            if _is_numbered_after(plain, pages):
                return address
            may_be_post = not is_page and _NUMBERED_SLUG.search(plain)
            if not may_be_post and _is_bare_number_after(plain, pages, previous):
                return address
            if is_declared and not is_front_page(pages[0]) and _extends(plain, pages[0]):
                return address
    return None


def _links(
    declared: str | None, inlines: Iterable[Inline], numbers: tuple[str, str], is_own: Callable[[int], bool]
) -> Iterator[tuple[str, bool, bool]]:
    """Links that lead on, whether each is a `rel=next`, and whether its text names a page: in words, or as
    one of the `numbers` that the next page may have."""
    if declared:
        yield declared, True, False
    for tag, attributes, at, text in inlines:
        if tag == "a" and len(text) < _MAX_LINK_TEXT and "href" in attributes:
            is_next = "rel" in attributes and "next" in attributes["rel"].lower().split()
            is_number = text == numbers[0] or text == numbers[1]
            href = attributes["href"]
            # A bare "Next" mostly opens another article, unless its address counts from a start.
            is_page = is_number or (
                text[:1] in _NEXT_INITIALS
                and (phrases.NEXT_PAGE.match(text) or ("start=" in href and phrases.NEXT.match(text)))
            )
            if (is_next or is_page) and is_own(at):
                yield href, is_next, is_page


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
