"""Which stored article a page is. Pure rules, with no I/O.

Where they are unsure they keep two: a page that is merged by mistake gets no clip, and nobody is told.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from wmspider.mentions.keys import plain_url
from wmspider.mentions.volatile import blanked, media_labels
from wmspider.store.archive import revising
from wmspider.store.archive.articles import StoredArticle, Version
from wmspider.store.archive.content import PROSE_ROLES, Content, Extent, Found
from wmspider.text.folding import fold

_COPY_HOST = re.compile(r"\A(?:m|amp|mobile)\.(?=.+\.)")
_PORT = re.compile(r":\d+\Z")
_SLUG = re.compile(r"(?<=/)(?:[^/_-]*[_-]){2}[^/]*")
_NUMBER = re.compile(r"(?<![^/_-])(?!(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?)?(?!\d))\d{4,}")  # no date
_NUMBERED = re.compile(rf"{_NUMBER.pattern}|=\d{{3}}")
_WORD = re.compile(r"\w+")
_DAY = 10  # characters of an ISO 8601 date
_SAME_NIGHT = 3 * 3600  # seconds. One time may be written in two zones

Place = tuple[StoredArticle, int]  # an article, and which of its pages


class Clues(NamedTuple):
    """What may lead from a page to its article. Their hashes are stored, so their spelling must not change.

    `title` and `text` lead from a copy with no canonical link; an article is stored under the text only if
    its title is taken. `number` leads to one whose new title has given it a new address.
    """

    source: str
    canonical: str
    title: str | None
    text: str | None
    number: str | None
    next_page: str | None


class Candidates(NamedTuple):
    """Where each of the `Clues` leads."""

    source: Place | None
    canonical: Place | None
    title: Place | None
    text: Place | None
    number: Place | None
    next_page: Place | None


class Match(NamedTuple):
    article: StoredArticle
    version: Version
    part: int = 1
    is_retitled: bool = False


@lru_cache(maxsize=16)
def host_of(url: str) -> str:
    """Empty for a file or a mail."""
    return (urlsplit(url).hostname or "").removeprefix("www.") if url.startswith("http") else ""


def timestamp(published: str) -> float:
    moment = datetime.fromisoformat(published)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def untracked(url: str) -> str:
    from wmspider.extract.article import addresses  # it loads the parsers

    return addresses.untracked(url)


def clues_of(found: Found) -> Clues:
    title = text = number = None
    parts, host = urlsplit(found.url), _COPY_HOST.sub("", host_of(found.url))
    if found.is_article and host:
        # Another port is another outlet, whose reprint is an article of its own.
        site, headline = host + "".join(_PORT.findall(parts.netloc)), found.content.title[:300]
        if folded := fold(headline):
            title = f"{site}\n\n{fold(blanked(headline, media_labels(headline)))}"
            text = f"{site}\n{folded}\n{_longest(found.content)}"
        path, slugs = _SLUG.subn(lambda slug: " ".join(_NUMBER.findall(slug[0])), parts.path)
        number = f"{site}\n{path}?{parts.query}" if slugs and _NUMBER.search(path) else None
    return Clues(found.source, found.url, title, text, number, found.next_page)


def clues_of_second_mail(found: Found) -> Clues:
    """For a mail whose Message-ID leads to another."""
    address = "\n".join([found.source, found.published or "", found.content.title, *found.content.texts()])
    return Clues(address, address, None, None, None, None)


def match(
    found: Found, page: Sequence[str], by: Candidates, version_of: Callable[[StoredArticle], Version]
) -> Match | None:
    """`page` has all the blocks of the page that gave `found`."""
    if by.source and by.source[1] > 1:
        article, part = by.source
        version = version_of(article)
        if any(block.part == part for block in version.content.blocks) or not is_next_post(found, article):
            return Match(article, version, part)
        by = Candidates(*(None if each and each[0] == article else each for each in by))
    if not found.is_article:
        return None
    addressed, numbered = [each[0] for each in (by.canonical, by.source) if each], by.number and by.number[0]
    for article in dict.fromkeys([*addressed, *(each[0] for each in (by.text, by.title, by.number) if each)]):
        if article not in addressed and _is_of_another_day(found, article):
            continue
        version = version_of(article)
        if article in addressed:
            is_it = _is_at_its_address(found, page, article, version.content)
        elif article == numbered and _has_another_title(found, article):
            is_it = _is_retitled(found, article, version.content)
        else:
            is_it = _is_copy(found, article, version.content)
        if is_it:
            is_moved = article == numbered and not by.canonical
            return Match(article, version, 1, is_moved and _has_another_title(found, article))
    return None


def is_next_post(found: Found, article: StoredArticle) -> bool:
    """Whether two pages that `rel=next` links have each their own address, title and date."""
    first, second = sorted([found.url.rstrip("/"), article.url.rstrip("/")], key=len)
    is_apart = found.is_article and not f"{second}/".startswith((f"{first}/", f"{first}?"))
    return is_apart and _is_redated(found, article) and not shares_title(found, article)


def shares_title(found: Found, article: StoredArticle) -> bool:
    """Whether one title holds the other, as when a page adds its number."""
    shorter, longer = sorted([fold(found.content.title), fold(article.title)], key=len)
    return bool(shorter) and shorter in longer


def _is_at_its_address(found: Found, page: Sequence[str], article: StoredArticle, content: Content) -> bool:
    """For an article that the page's address, or the one that it names, has led to."""
    if found.source.startswith("mid:"):
        own = _own_prose(found.content, content)
        is_other = all(own) or (any(own) and _is_redated(found, article))
        return not (is_other or _has_another_title(found, article))
    if _is_own_page(found, article):
        # Other selectors may find another date and text on the same page.
        return not _is_new_piece(found, article, content) or set(page) >= set(content.texts(*PROSE_ROLES))
    if _is_of_another_day(found, article) or _is_numbered_apart(found, article):
        shared = revising.shared(found.content, content)
        return shared >= 0.5 and (
            _may_be_stale(found, article, shared) or not all(_own_prose(found.content, content))
        )
    # A teaser or a further page has other text. So has each day's column, which may give no date.
    may_differ = (
        not _are_whole(found, article)
        or bool(found.published and article.published)
        or all(url.startswith(found.url) for url in (found.source, article.page_url))
    )
    is_same_title = bool(article.title) and not _has_another_title(found, article)
    return (may_differ and is_same_title) or revising.shared(found.content, content) >= 0.5


def _may_be_stale(found: Found, article: StoredArticle, shared: float) -> bool:
    """Whether the page may be a copy from before an edit that gave the article a new date."""
    if plain_url(found.source) == plain_url(article.page_url):
        return True
    names_it = found.url == article.url and not (article.source or _is_numbered_apart(found, article))
    return names_it and shared >= 0.8 and not _has_another_title(found, article)


def _is_own_page(found: Found, article: StoredArticle) -> bool:
    """Whether the article came from this address, which does not name another one now."""
    read_at = untracked(article.page_url)
    return untracked(found.source) == read_at and (
        found.url in (article.url, found.source, read_at)
        or (read_at == untracked(article.url) and article.extent != Extent.WHOLE)
    )


def _is_new_piece(found: Found, article: StoredArticle, content: Content) -> bool:
    """Whether another article has taken the address, as on a page for the latest statement."""
    is_later = _is_redated if _are_whole(found, article) else _is_of_another_day
    if found.is_entry or not is_later(found, article) or shares_title(found, article):
        return False
    if _NUMBERED.search(found.source.split("/", 3)[-1]):
        return False
    has_prose = all(each.texts(*PROSE_ROLES) for each in (found.content, content))
    return has_prose and revising.shared(found.content, content) < 0.5


def _is_retitled(found: Found, article: StoredArticle, content: Content) -> bool:
    """For an address with the same number, which may also be a section's."""
    if (
        _is_redated(found, article)
        and _has_own_name(found.content, content)
        and _has_own_name(content, found.content)
    ):
        return False
    return revising.shared(found.content, content) >= 0.8


def _has_own_name(one: Content, other: Content) -> bool:
    """Whether the prose of `one` has a capitalized word or a figure that `other` lacks."""
    own, others = (set(_WORD.findall(" ".join(each.texts(*PROSE_ROLES)))) for each in (one, other))
    return any(not word[0].islower() for word in own - others)


def _is_copy(found: Found, article: StoredArticle, content: Content) -> bool:
    """For pages that no address joins. Notices made from one template differ in as little as a name."""
    own = _own_prose(found.content, content)
    if all(own) or revising.shared(found.content, content) < 0.8:
        return False
    is_alike = _longest(found.content) == _longest(content) and not _is_numbered_apart(found, article)
    return is_alike or not any(own)


def _own_prose(one: Content, other: Content) -> tuple[bool, bool]:
    """Whether each has prose that the other lacks."""
    return revising.adds_prose(other, one), revising.adds_prose(one, other)


def _longest(content: Content) -> str:
    return max(content.texts(), key=len, default="")


def _are_whole(found: Found, article: StoredArticle) -> bool:
    return found.extent == article.extent == Extent.WHOLE


def _has_another_title(found: Found, article: StoredArticle) -> bool:
    return fold(found.content.title) != fold(article.title)


def _is_numbered_apart(found: Found, article: StoredArticle) -> bool:
    urls = (found.source, article.page_url)
    one, other = (set(_NUMBER.findall(urlsplit(url).path)) for url in urls)
    return bool(one and other) and one.isdisjoint(other)


def _is_of_another_day(found: Found, article: StoredArticle) -> bool:
    if len({date[:_DAY] for date in (found.published, article.published) if date}) < 2:
        return False
    times = _times(found, article)
    return len(times) < 2 or abs(times[0] - times[1]) > _SAME_NIGHT


def _times(found: Found, article: StoredArticle) -> list[float]:
    return [timestamp(date) for date in (found.published, article.published) if date and len(date) > _DAY]


def _is_redated(found: Found, article: StoredArticle) -> bool:
    times = _times(found, article)
    return times[0] != times[1] if len(times) == 2 else _is_of_another_day(found, article)
