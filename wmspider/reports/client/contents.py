"""What a report says, in its own language. Of an analyst's work it holds only the tone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple

from babel.numbers import format_decimal

from wmspider.reports.client import charts
from wmspider.reports.client.agency import Agency
from wmspider.reports.client.charts import COLOURS, Bar, Chart
from wmspider.reports.language import LOCALES, day, translations
from wmspider.reports.stories import stories
from wmspider.store.clips.reading import Clip, Tone

MOST_LISTED = 2000  # clips; the totals and the workbook have all
_MOST_QUOTED = 5  # sentences of a clip
_LONGEST_CHART = timedelta(3660)  # beyond it, a chart spans only the days with clips


class Frame(NamedTuple):
    """The period is half-open. An end that is None is that of the clips."""

    title: str
    since: float | None
    until: float | None
    zone: tzinfo
    language: str


@dataclass(frozen=True, slots=True)
class Report:
    """`totals` are counts with their nouns. `timeline` is None for a period of a day or two."""

    frame: Frame
    agency: Agency
    period: str
    file_name: str
    made: str
    totals: list[tuple[int, str]]
    late: str | None
    timeline: Chart | None
    breakdowns: list[Chart]
    stories: list[list[dict[str, Any]]]
    unlisted: str | None

    def number(self, count: int) -> str:
        return format_decimal(count, locale=LOCALES[self.frame.language])


@dataclass(slots=True)
class _Counts:
    clips: int = 0
    mentions: int = 0
    late: int = 0
    stories: set[int] = field(default_factory=set)
    days: Counter[date] = field(default_factory=Counter)
    outlets: Counter[str] = field(default_factory=Counter)
    authors: Counter[str] = field(default_factory=Counter)
    tones: Counter[str | None] = field(default_factory=Counter)

    def add(self, clip: Clip, frame: Frame) -> None:
        self.clips += 1
        self.mentions += len(clip.mentions)
        self.stories.add(clip.story_id)
        self.outlets[clip.outlet] += 1
        self.authors.update(set(clip.authors))
        self.tones[clip.tone] += 1
        dated = datetime.fromtimestamp(clip.dated_at, frame.zone).date()
        is_late = frame.since is not None and clip.dated_at < frame.since
        if clip.published and not clip.has_time:
            dated = date.fromisoformat(clip.published)
            is_late = (
                frame.since is not None and dated < datetime.fromtimestamp(frame.since, frame.zone).date()
            )
        if is_late:
            self.late += 1
        else:
            self.days[dated] += 1


def compose(frame: Frame, agency: Agency, clips: Iterable[Clip], now: float) -> Report:
    """`clips` come newest first. Those from before the period are counted as late."""
    words, counts, listed = translations(frame.language), _Counts(), list[Clip]()
    for clip in clips:
        counts.add(clip, frame)
        if len(listed) < MOST_LISTED:
            listed.append(clip)
    nouns = {
        ("clip", "clips"): counts.clips,
        ("story", "stories"): len(counts.stories),
        ("outlet", "outlets"): len(counts.outlets),
        ("mention", "mentions"): counts.mentions,
    }
    late = words.gettext(
        "Published before this period, but found or approved since the last report: %(num)d."
    )
    unlisted = words.gettext("The latest %(listed)d of %(num)d clips are listed. The workbook has them all.")
    made = datetime.fromtimestamp(now, frame.zone)
    start, end = _ends(frame, counts, made)
    last = max(start, end - timedelta(microseconds=1)).date()
    dates = dict.fromkeys(map(str, (start.date(), last)))
    return Report(
        frame,
        agency,
        _period(start, end, last, frame.language),
        "_".join([re.sub(r"[\W_]+", "-", frame.title).strip("-")[:60] or "report", *dates]),
        words.gettext("Prepared on %(day)s · Times are in %(zone)s")
        % {"day": day(made, frame.language), "zone": frame.zone},
        [(count, words.ngettext(*noun, count)) for noun, count in nouns.items()],
        late % {"num": counts.late} if counts.late else None,
        _timeline(counts, start.date(), last, frame.language),
        _breakdowns(counts, frame.language),
        _stories(listed, frame),
        unlisted % {"listed": len(listed), "num": counts.clips} if counts.clips > len(listed) else None,
    )


def flags(clip: Clip, language: str) -> list[str]:
    """What a reader should know of a clip beside its text."""
    known = {
        "held for review": clip.state == "held",
        "rejected": clip.state == "rejected",
        "changed after publication": clip.status == "changed",
        "deleted after publication": clip.status == "deleted",
        "only the beginning could be read": clip.partial,
    }
    return [translations(language).gettext(text) for text, holds in known.items() if holds]


def _ends(frame: Frame, counts: _Counts, now: datetime) -> tuple[datetime, datetime]:
    def midnight(of: date) -> datetime:
        return datetime.combine(of, time(), frame.zone)

    given = (frame.since, frame.until)
    start, end = (None if at is None else datetime.fromtimestamp(at, frame.zone) for at in given)
    days = list(counts.days) or [now.date()]
    end = end or midnight(max([*days, now.date(), start.date()] if start else days) + timedelta(1))
    return start or midnight(min([*days, (end - timedelta(microseconds=1)).date()])), end


def _period(start: datetime, end: datetime, last: date, language: str) -> str:
    """Such as 1 – 7 December 2026. An end within a day has its time."""
    first, final = day(start, language), day(datetime.combine(last, time(), start.tzinfo), language)
    if start.time() != time() or end.time() != time():
        return f"{first} {start:%H:%M} – {final}" + f" {end:%H:%M}" * (end.time() != time())
    if start.year == last.year:
        first = first.rpartition(" ")[0] if start.month != last.month else first.partition(" ")[0]
    return final if start.date() == last else f"{first} – {final}"


def _timeline(counts: _Counts, first: date, last: date, language: str) -> Chart | None:
    if not counts.days:
        return None
    if last - first > _LONGEST_CHART:
        first, last = min(counts.days), max(counts.days)
    _ = translations(language).gettext
    step, bars = charts.over_time(counts.days, first, last, LOCALES[language])
    titles = {"day": _("Clips by day"), "week": _("Clips by week")}
    titles |= {"month": _("Clips by month"), "year": _("Clips by year")}
    late = [Bar(_("Earlier"), counts.late, COLOURS["other"])] if counts.late else []
    return Chart(titles[step], late + bars) if len(bars) > 2 else None


def _breakdowns(counts: _Counts, language: str) -> list[Chart]:
    _ = translations(language).gettext
    tones = [Bar(_(tone.value), counts.tones[tone], COLOURS[tone]) for tone in Tone]
    if unrated := counts.tones[None]:
        tones.append(Bar(_("not rated"), unrated, COLOURS["other"]))
    found = [
        Chart(_("Outlets"), charts.largest(counts.outlets, _("Others"))),
        Chart(_("Tone"), tones if unrated < counts.clips else []),
        Chart(_("Authors"), charts.largest(counts.authors, None)),
    ]
    return [chart for chart in found if chart.bars]


def _stories(clips: Sequence[Clip], frame: Frame) -> list[list[dict[str, Any]]]:
    _, by_id = translations(frame.language), {clip.id: clip for clip in clips}

    def entry(page: dict[str, Any]) -> dict[str, Any]:
        clip, more = by_id[page["id"]], page["more"] + len(page["quoted"][_MOST_QUOTED:])
        rest = _.ngettext("and %(num)d more sentence", "and %(num)d more sentences", more) % {"num": more}
        first_seen = datetime.fromtimestamp(clip.dated_at, frame.zone)
        dated = page["published"] or _.gettext("seen %(day)s") % {"day": day(first_seen, frame.language)}
        return {
            "outlet": clip.outlet,
            "facts": list(filter(None, [dated, ", ".join(clip.authors)])),
            "title": page["title_pieces"],
            "link": page["link"],
            "tone": clip.tone and {"name": _.gettext(clip.tone), "colour": COLOURS[clip.tone]},
            "flags": flags(clip, frame.language),
            "quoted": [
                {"pieces": each["pieces"], "role": each["role_name"] and _.gettext(each["role_name"])}
                for each in page["quoted"][:_MOST_QUOTED]
            ],
            "more": rest if more else None,
        }

    return [list(map(entry, story)) for story in stories(clips, frame.zone, frame.language)]
