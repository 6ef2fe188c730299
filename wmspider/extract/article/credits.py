"""An article's date and authors: what the page declares, what its feed said, or what its byline shows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from wmspider.extract.article import marks
from wmspider.extract.article.bylines import Bylines, is_dated_entry, is_todays_date
from wmspider.extract.article.comments import members
from wmspider.extract.article.dates import read_date
from wmspider.extract.article.declared import Declared
from wmspider.extract.article.layout import HEADINGS, Layout
from wmspider.extract.article.model import Role
from wmspider.extract.article.names import is_organisation, names
from wmspider.extract.article.roles import Roles
from wmspider.extract.document import Metadata
from wmspider.text.normalize import normalize_text

_DAY_IN_ADDRESS = re.compile(r"/(20\d\d[/-]\d\d?[/-]\d\d?)(?=[/-])")
_SLASHED = re.compile(r"^(\d\d?)/(\d\d?)/")
_HOST = re.compile(r"[\w-]+(?:\.[a-z]{2,3})+")
# How many blocks above the title and under the text may be the byline.
_ABOVE, _BELOW, _HEAD = 3, 4, 30
_MAX_NAME = 25  # of a forum's member


class Credits:
    """`title` is the block of the headline, and `text` are those of the lead and the body."""

    def __init__(
        self,
        layout: Layout,
        roles: Roles,
        title: int | None,
        text: Sequence[int],
        declared: Declared,
        hint: Metadata,
    ) -> None:
        self._layout, self._roles, self._title, self._text = layout, roles, title, text
        self._declared, self._hint = declared, hint
        self._found_bylines: Bylines | None = None

    def published(self, address: str) -> str | None:
        return (
            self._declared_date()
            or self._hint.published
            or self._bylines().published()
            or _first_date(_DAY_IN_ADDRESS.findall(address))
            or _first_date(self._declared.likely_dates())
        )

    def _declared_date(self) -> str | None:
        """Software writes 12/05/2026 in either order, so the byline may tell which is meant."""
        for text in filter(None, self._declared.dates()):
            if day_first := read_date(text):
                month_first = _SLASHED.match(text) and read_date(_SLASHED.sub(r"\2/\1/", text))
                if month_first and (self._bylines().published() or "")[:10] == month_first[:10]:
                    return month_first
                return day_first
        return None

    def authors(self, site_names: Sequence[str], titles: Sequence[str]) -> tuple[str, ...]:
        """Many sites declare their own name for every article, so a person's byline comes before that."""
        sites = {site.casefold() for site in site_names}
        fallback: tuple[str, ...] = ()
        for found in map(names, (*self._declared.authors(), self._hint.authors)):
            if not all(map(is_organisation, _people(found, sites))):
                return _credited(found, sites)
            fallback = fallback or found
        if starter := self._thread_starter():
            return (starter,)
        if shown := self._bylines().labelled_authors() or self._bylines().marked_authors():
            return _credited(shown, sites)
        if signed := self._bylines().unlabelled_authors(self._text[-1] if self._text else None):
            return signed
        likely = names(text for text in self._declared.likely_authors() if text not in titles)
        return tuple(name for name in _people(likely, sites) if " " in name) or fallback

    def _thread_starter(self) -> str:
        """The member named over a thread's first post. Such a name may have any form."""
        if not (self._roles.posts and self._roles.body and self._title is not None):
            return ""
        found = members(self._layout, range(self._title + 1, self._roles.body.core[0]))
        return next((normalize_text(name) for name in found if 1 < len(name) <= _MAX_NAME), "")

    def _bylines(self) -> Bylines:
        self._found_bylines = bylines = self._found_bylines or self._find_bylines()
        return bylines

    def _find_bylines(self) -> Bylines:
        """Under the title, then just above it, then at the end of the text."""
        layout, roles = self._layout, self._roles
        count = len(layout.blocks)
        first = roles.body.core[0] if roles.body else count
        top = self._title if self._title is not None and self._title < first else max(first - _ABOVE, 0)
        near = list(range(top, min(first + 2, top + _HEAD, count)))
        if top < first < count:
            start = max(layout.starts[layout.around(top, first)], top - _ABOVE)
            near += [at for at in range(top - 1, start - 1, -1) if not is_todays_date(layout.blocks[at].text)]
        if self._text:
            last = self._text[-1]
            if len(self._text) == 1:
                near.append(last)
            elif not all(_is_in_schedule(layout.blocks[at].text) for at in (last - 1, last)):
                near += (last - 1, last)
            near += takewhile(self._is_own_line, range(last + 1, min(last + 1 + _BELOW, count)))
        others = (Role.TITLE, Role.TEASER, Role.COMMENT)
        lines = [at for at in dict.fromkeys(near) if roles.of[at] not in others]
        if self._is_linked_byline(top + 1):
            lines.append(top + 1)
        return Bylines(layout, lines)

    def _is_linked_byline(self, at: int) -> bool:
        """Whether a lone teaser is only the author's name, linked to the author's page."""
        layout, hrefs = self._layout, self._roles.hrefs
        return at in hrefs and at + 1 not in hrefs and bool(layout.marks(layout.owners[at]) & marks.BYLINE)

    def _is_own_line(self, at: int) -> bool:
        """Whether a block under the text is still the article's, and not another page's or a reader's."""
        is_comment = any(at in span for span in self._roles.comments)
        return not (is_comment or at in self._roles.hrefs or self._layout.tag_of(at) in HEADINGS)


def _people(found: Iterable[str], sites: set[str]) -> tuple[str, ...]:
    return tuple(name for name in found if name.casefold() not in sites and not _HOST.fullmatch(name))


def _credited(found: tuple[str, ...], sites: set[str]) -> tuple[str, ...]:
    """After a person's name the site is only the employer, but beside an agency it is an author."""
    return _people(found, sites) if " " in found[0] and _people(found[:1], sites) else found


def _is_in_schedule(text: str) -> bool:
    return text[0].isdecimal() and is_dated_entry(text)


def _first_date(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(read_date, filter(None, texts))), None)
