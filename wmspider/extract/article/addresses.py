"""An article's one address: the canonical link where it can be believed, without the signs of a copy."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from wmspider.text.urls import canonical_url

_TRACKING = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_[ce]id|_ga|at_\w+|xtor|ocid|wt_\w+)(?:=|$)"
    r"|(?:ref|src|source|from|via)=(?:rss|feed|fb|facebook|twitter|home\w*|naslovna|newsletter)$",
    re.I,
)
_COPY_PARAMETER = re.compile(
    r"(?:amp|print|stampa)(?:=(?:1|true|yes|print)?)?$|(?:output(?:type)?|view|format|mode)=(?:amp|print)$"
    r"|tmpl=component$|layout=default$|page=$",
    re.I,
)
_COPY_PATH = re.compile(r"(?<=[^/])/(?:amp|print)(?=/?$)|^/(?:amp|print)(?=/.)|\.amp(?=(?:\.html)?$)")
_FRONT = re.compile(
    r"/(?:(?:[a-z]{2}(?:-\w{2,4})?|lat|cir|cyr)/?)?(?:(?:index|default|home)\.\w+|naslovna/?)?", re.I
)
_SECTION = re.compile(
    r"/(?:tags?|oznaka|category|kategorija|rubrika|tema|search|authors?|autori?)/([^/]*)(?:/page/\d+)?/?$",
    re.I,
)
# A number that is no year, or a slug of several words.
_SPECIFIC = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{3}|[^\W_][-_][\w%]+[-_][\w%]")
_IDENTIFIER = re.compile(r"(?:^|&)(?!page=|strana=)(?:\w*id=|[^=&]*=\d+(?:&|$))", re.I)
# Numbers that name no article: the mobile view, and the comment that is being answered.
_OPTION = re.compile(r"m=[01]$|replytocom=", re.I)
_SECOND_LEVELS = frozenset({"co", "com", "org", "net", "gov", "edu", "ac", "in"})


def site_of(url: str) -> str:
    """The host of a canonical URL without its subdomains: a guess that needs no list of public suffixes."""
    parts = urlsplit(url)
    labels = (parts.hostname or "").split(".")
    if labels[-1].isdecimal():
        return parts.netloc
    return ".".join(labels[-3 if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else -2 :])


@lru_cache(maxsize=8)
def is_front_page(url: str) -> bool:
    parts = urlsplit(untracked(canonical_url(url) or ""))
    return bool(parts.netloc and not parts.query and _FRONT.fullmatch(parts.path))


def is_section(url: str) -> bool:
    """Whether an address is that of a category's, a tag's or an author's list of articles."""
    section = _SECTION.search(url.partition("?")[0])
    return section is not None and not is_specific(section[1])


def is_specific(path: str) -> bool:
    """Whether a path has the number or the slug of one article."""
    return bool(_SPECIFIC.search(path))


def untracked(url: str) -> str:
    return _without(url, _TRACKING)


def own_address(url: str, base: str, named: Iterable[str]) -> str:
    """The first of the `named` addresses that can be the page's own, else `url` without the signs of a copy.

    A saved page has no address of its own, so any site that it names is taken.
    """
    read = canonical_url(url)
    original = read and _original(read)
    for href in named:
        address = href and canonical_url(href, base if read else None)
        if address and not is_front_page(address) and (not original or _may_stand_for(address, original)):
            return untracked(address)
    return original or url


def _original(url: str) -> str:
    head, mark, query = _without(untracked(url), _COPY_PARAMETER).partition("?")
    path = urlsplit(head).path
    original = head.removesuffix(path) + _COPY_PATH.sub("", path) + mark + query
    return untracked(url) if is_front_page(original) else original


def _may_stand_for(address: str, read: str) -> bool:
    """Templates name the section, or the script without its parameters, for every article in it."""
    if site_of(address) != site_of(read):
        return False
    named, own = urlsplit(untracked(address)), urlsplit(read)
    path, own_path = named.path.rstrip("/"), own.path.rstrip("/")
    if named.query:
        return path == own_path or bool(_IDENTIFIER.search(named.query))
    if path == own_path:
        return is_specific(path) or not _IDENTIFIER.search(urlsplit(_without(read, _OPTION)).query)
    if own_path.startswith(path + "/"):
        return is_specific(path) and not re.search(r"\d{3}", own_path[len(path) :])
    return not _SECTION.search(path) and (is_specific(path) or not is_specific(own_path))


def _without(url: str, parameter: re.Pattern[str]) -> str:
    head, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if part and not parameter.match(part))
    return f"{head}?{kept}" if kept else head
