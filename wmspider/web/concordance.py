"""Which mentions a request asks for, and in what order."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple, TypeVar

from flask import request

from wmspider.fst.serbian import latin
from wmspider.items import Mention
from wmspider.mentions.identity import CONTEXT
from wmspider.store import Store
from wmspider.store.crawling import runs
from wmspider.store.database import chunks
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import Cursor, Filter, StoredMention
from wmspider.web.arguments import refuse, whole_number
from wmspider.web.auth.access import viewer
from wmspider.web.context import centre
from wmspider.web.i18n import formatting

MOST_SORTED = 20_000  # on the screen
_LONGEST_TEXT = 200
_ON = ("1", "on", "true")


Line = Mention | StoredMention
L = TypeVar("L", bound=Line)
# A mark sorts after every Latin letter, which gives the Serbian order: c č ć d dž đ … l lj … n nj.
_IN_ORDER = {
    "č": "c\u0300",
    "ć": "c\u0301",
    "dž": "d\u0300",
    "đ": "d\u0301",
    "lj": "l\u0300",
    "nj": "n\u0300",
}
_OWN_LETTER = re.compile("|".join(_IN_ORDER))


def _words(text: str) -> list[str]:
    words = " ".join(re.findall(r"\w+", latin(text.casefold())))
    return unicodedata.normalize("NFD", _OWN_LETTER.sub(lambda found: _IN_ORDER[found[0]], words)).split()


def _key(first: list[str], then: list[str]) -> str:
    """It sorts as the two lists would, in less memory."""
    return " ".join(first) + "\0" + " ".join(then)


ORDERS: dict[str, Callable[[Line], str]] = {
    "left": lambda line: _key(_words(line.left)[::-1], _words(line.match)),
    "match": lambda line: _key(_words(line.match), _words(line.right)),
    "right": lambda line: _key(_words(line.right), _words(line.match)),
}


def in_order(lines: Iterable[L], order: str) -> list[L]:
    """By the word nearest to the match, then the next, in either script. Other orders change nothing."""
    return sorted(lines, key=ORDERS[order]) if order in ORDERS else list(lines)


def cut_ends(line: Line) -> list[str]:
    """Which contexts break off inside a sentence, as class names."""
    left, right, sentence = line.left, line.right, line.sentence
    cut = {
        "cut-left": len(left) >= CONTEXT and left[0].islower() and not sentence.startswith(left),
        "cut-right": len(right) >= CONTEXT and right[-1] not in ".!?…" and not sentence.endswith(right),
    }
    return [name for name in cut if cut[name]]


def _instant(name: str, *, end_of_day: bool = False) -> float | None:
    """From a local day, or from an ISO time."""
    text = request.args.get(name, "").strip()
    if not text:
        return None
    try:
        if len(text) <= 10:
            at = formatting.midnight(date.fromisoformat(text) + timedelta(end_of_day))
        else:
            # A "+" that was not escaped arrives as a space.
            given = datetime.fromisoformat(re.sub(r"(:[\d.]+) (\d\d:?\d\d)$", r"\1+\2", text))
            at = given.replace(tzinfo=given.tzinfo or formatting.zone()).timestamp()
    except (ValueError, OverflowError):
        at = math.nan
    if not -86400 <= at < 10**10:
        refuse(name)
    return at


def _choice(name: str, *choices: str) -> str:
    text = request.args.get(name, "").lower()
    return text if text in ("", *choices) else refuse(name)


def _text(name: str) -> str:
    text = request.args.get(name, "").strip()
    return text if len(text) <= _LONGEST_TEXT else refuse(name)


def _day(name: str) -> date | None:
    text = request.args.get(name, "").strip()
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        refuse(name)


def wants_oldest_first() -> bool:
    return _choice("order", "newest", "oldest") == "oldest"


def requested_filter() -> Filter:
    roles = [
        role for role in ",".join(request.args.getlist("role")).lower().replace(" ", "").split(",") if role
    ]
    if not set(roles) <= set(mentions.ROLES):
        refuse("role")
    wanted = Filter(
        job=request.args.get("job", "").replace("\0", "") or None,
        since=_instant("since"),
        until=_instant("until", end_of_day=True),
        text=_text("text"),
        unread=_choice("unread", *_ON, "0", "off", "false") in _ON,
        run_id=whole_number("run"),
        roles=tuple(roles),
        outlet=_text("outlet") or None,
        author=_text("author"),
        published_from=_day("published_since"),
        published_to=_day("published_until"),
        reader=viewer().id,
    )
    # A run's job and times let an index find its mentions.
    if wanted.run_id is not None and (run := runs.get(centre().store, wanted.run_id)):
        wanted = replace(wanted, job=wanted.job or run.job, since=max(wanted.since or 0, run.started_at))
    return wanted


def requested_period() -> tuple[float | None, float | None]:
    return _instant("since"), _instant("until", end_of_day=True)


def requested_cursor(name: str = "after") -> Cursor | None:
    text = request.args.get(name)
    found = re.fullmatch(r"(\d{1,12}\.\d{1,20})_(\d{1,18})", text or "")
    if text and not found:
        refuse(name)
    return (float(found[1]), int(found[2])) if found else None


def _cursor(row: StoredMention) -> str:
    return f"{row.found_at!r}_{row.id}"


def newest_page(
    wanted: Filter, size: int, *, oldest_first: bool = False
) -> tuple[list[StoredMention], str | None]:
    """A page by time from the request's cursor, and the cursor of the next if there is one."""
    rows = mentions.page_of(centre().store, wanted, size + 1, requested_cursor(), oldest_first=oldest_first)
    return rows[:size], _cursor(rows[size - 1]) if len(rows) > size else None


class Page(NamedTuple):
    """`before` and `after` are the cursors of its neighbours, where it has any."""

    rows: list[StoredMention]
    before: str | None
    after: str | None


def requested_page(wanted: Filter, order: str, size: int) -> Page:
    """The page that lies `after` or `before` a row, so that no change to the other rows can shift it."""
    backwards = requested_cursor("before")
    cursor = backwards or requested_cursor()
    if order in ORDERS:
        rows = _sorted_from(wanted, order, cursor, bool(backwards))[: size + 1]
    else:
        rows = mentions.page_of(centre().store, wanted, size + 1, cursor, oldest_first=bool(backwards))
    has_more, rows = len(rows) > size, rows[:size]
    if not rows:
        return Page([], None, None)
    near, far = _cursor(rows[0]) if cursor else None, _cursor(rows[-1]) if has_more else None
    return Page(rows[::-1], far, near) if backwards else Page(rows, near, far)


def _place(row: StoredMention, order: str) -> tuple[str, int]:
    return ORDERS[order](row), -row.id


def _sorted_from(wanted: Filter, order: str, cursor: Cursor | None, backwards: bool) -> list[StoredMention]:
    """Of the newest `MOST_SORTED`, those beyond the cursor, nearest first."""
    store = centre().store
    rows = {_place(row, order): row for row in mentions.page_of(store, wanted, MOST_SORTED)}
    places = sorted(rows, reverse=backwards)
    for edge in (_place(row, order) for row in mentions.by_id(store, cursor[1:] if cursor else ())):
        places = [place for place in places if (place < edge if backwards else place > edge)]
    return [rows[place] for place in places]


def every_sorted(store: Store, wanted: Filter, order: str) -> Iterator[StoredMention]:
    """All that the filter lets through, in one of `ORDERS`. Only the keys are held in memory."""
    ids = [-place[1] for place in sorted(_place(row, order) for row in mentions.every(store, wanted))]
    for part in chunks(ids):
        rows = {row.id: row for row in mentions.by_id(store, part, wanted.reader)}
        yield from (rows[each] for each in part if each in rows)
