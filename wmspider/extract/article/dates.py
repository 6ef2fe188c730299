"""Dates as pages, feeds and files write them, to ISO 8601."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

from wmspider.text.folding import fold

# Each month's names, or their beginnings, as `fold` spells them: Serbian, Croatian, English, and others.
_MONTHS = (
    "jan sijec januar january janner janvier enero gennaio janeiro",
    "feb veljac februar february fevrier febrero febbraio fevereiro",
    "mar ozuj mart march marz mars marzo marco",
    "apr travanj travnj april avril abril aprile",
    "maj svib may mai mayo maggio maio",
    "jun lipanj lipnj juni june juin junio giugno junho",
    "jul srpanj srpnj juli july juillet julio luglio julho",
    "avg aug kolovoz avgust august aout agosto",
    "sep sept ruj septemb septiembre settembre setembro",
    "okt oct listopad oktob octob octubre ottobre outubro",
    "nov studen novemb noviembre",
    "dec dez prosin decemb dezemb diciembre dicembre",
)
_NAMES = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "UT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_NAME = r"(?P<month>[^\W\d_]{3,10})"
_DAYS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)[日일]?",
        rf"(?<![\d.])(?P<day>\d\d?) ?(?P<mark>[-/.]) ?(?P<month>\d\d?|[IVX]{{1,4}}) ?[-/. ] ?{_YEAR}",
        rf"(?<![\d:])(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?[ -]?(?:de |of )?{_NAME}\.?,?[ -](?:de )?{_YEAR}",
        rf"\b{_NAME}\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        r"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?=\.?(?:$|[ ,]))",
    )
]
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_CROATIAN_SHORT = ("sij", "velj", "ozu", "tra", "svi", "lip", "srp", "kol", "ruj", "lis", "stu", "pro")
_CLOCK = (
    r"(?P<hour>\d\d?)(?::|[.h](?=\d\d(?![.\d])))(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    r" ?(?P<zone>[A-Z]{1,4}\b)? ?(?P<offset>[-+]\d\d:?\d\d(?!\d)|\+\d\d?\b)?"
)
_CLOCK_AFTER = re.compile(rf"(?:\W|T|godine|године|[gг]\.|[uу]\b|at|um|à|a las){{0,7}}?{_CLOCK}")
_CLOCK_BEFORE = re.compile(rf"(?<!\d){_CLOCK}\W{{1,4}}$")
_ISO = re.compile(r"20\d\d-\d\d-\d\d(?:T[\d:.]{5,18}(?:Z|[-+]\d\d:\d\d)?)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)(?:T?(\d\d):?(\d\d):?(\d\d)?(.*))?")
_EPOCH = re.compile(r"(1\d{9})(?:\d{3})?")
_MAX_TEXT = 300
# Systems write the first day of their epoch for a date that they do not know.
_UNSET = (date(1970, 1, 1), date(1900, 1, 1), date(1969, 12, 31))


def read_date(text: str) -> str | None:
    """The first full date in `text`: a time, with its offset if it has one, or a bare day.

    Figures are read day first, unless only the other order is a date. "Yesterday" is no date.
    """
    if _ISO.fullmatch(text):
        # A sitemap has tens of thousands of these.
        with suppress(ValueError):
            return iso_date(datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text))
    text = " ".join(text[:_MAX_TEXT].split())
    if epoch := _EPOCH.fullmatch(text):
        return iso_date(datetime.fromtimestamp(int(epoch[1]), UTC))
    if compact := _COMPACT.fullmatch(text):
        text = compact.expand(r"\1-\2-\3 \4:\5:") + (compact[6] or "00") + (compact[7] or "")
    found = [(match, day) for pattern in _DAYS for match in pattern.finditer(text) if (day := _day(match))]
    if not found:
        return None
    match, day = min(found, key=lambda pair: pair[0].start())
    clock = _CLOCK_AFTER.match(text, match.end()) or _CLOCK_BEFORE.search(text, 0, match.start())
    return iso_date(_time(day, clock) if clock else day)


def _day(match: re.Match[str]) -> date | None:
    year, day, name = int(match["year"]), int(match["day"]), match["month"]
    month = int(name) if name.isdecimal() else month_named(name)
    if month > 12 and match.groupdict().get("mark") in ("/", "-"):
        month, day = day, month
    try:
        found = date(year if year > 99 else 2000 + year, month, day)
    except ValueError:
        return None
    return None if found in _UNSET else found


def month_named(name: str) -> int:
    """The number of a month in any case: "mart", "marta", "ožujka". Zero for any other word."""
    if name in _ROMAN:
        return _ROMAN.index(name) + 1
    name = fold(name)
    if name in _CROATIAN_SHORT:
        return _CROATIAN_SHORT.index(name) + 1
    for ending in range(4):
        stem = name[: len(name) - ending]
        if stem in _NAMES and (len(stem) > 3 or ending < 2 or stem == "ruj"):
            return _NAMES[stem]
    return 0


def _time(day: date, clock: re.Match[str]) -> date:
    hour, zone = int(clock["hour"]), None
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "Pp")
    try:
        if offset := (clock["offset"] or "").replace(":", ""):
            hours, minutes = int(offset[1:3]), int(offset[3:] or 0)
            zone = timezone(timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1))
        elif clock["zone"] in _ZONES:
            zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
        return datetime(
            day.year, day.month, day.day, hour, int(clock["minute"]), int(clock["second"] or 0), 0, zone
        )
    except ValueError:
        return day


def iso_date(moment: date) -> str:
    """A day or a time, in the spelling of `Article.published`."""
    if isinstance(moment, datetime):
        return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
    return moment.isoformat()


def timestamp(published: str) -> float:
    """Seconds since the epoch, for ordering. A day or a time with no offset is taken as UTC."""
    moment = datetime.fromisoformat(published)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
