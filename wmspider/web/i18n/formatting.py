"""Times, spans and addresses as people read them."""

from __future__ import annotations

from datetime import date, datetime, tzinfo
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from babel.dates import format_date
from flask import g, request
from tzlocal import get_localzone

from wmspider.text.times import iso as iso
from wmspider.web.context import centre
from wmspider.web.i18n import _, _n, locale


def zone() -> tzinfo:
    """The browser's time zone, which the page's script reports; until then the machine's."""
    if "zone" not in g:
        try:
            g.zone = ZoneInfo(unquote(request.cookies["zone"]))
        except (KeyError, ValueError, OSError):
            g.zone = get_localzone()
    found: tzinfo = g.zone
    return found


def local(at: float) -> datetime:
    return datetime.fromtimestamp(at, zone())


def today() -> date:
    return local(centre().store.clock()).date()


def midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=zone()).timestamp()


def clock(at: float) -> str:
    return f"{local(at):%H:%M}"


def day_name(day: date) -> str:
    return format_date(day, _("d MMM") if day.year == today().year else _("d MMM y"), locale())


def day_heading(at: float) -> str:
    day = local(at).date()
    weekday = format_date(day, "EEEE", locale()).capitalize()
    near = {0: _("Today"), 1: _("Yesterday")}.get((today() - day).days, weekday)
    return f"{near}, {day_name(day)}"


def moment(at: float) -> str:
    return f"{day_name(local(at).date())}, {clock(at)}"


def publication(published: str | None) -> str:
    """An article's day or time. One with no offset is shown as the article gave it."""
    if published is None:
        return ""
    at = datetime.fromisoformat(published)
    if "T" not in published:
        return day_name(at.date())
    return moment(at.replace(tzinfo=at.tzinfo or zone()).timestamp())


def span(seconds: float) -> str:
    """In the largest unit that it fills, with the next smaller one if that is not zero."""
    whole = max(0, round(seconds))
    units = [(whole // 86400, "d"), (whole // 3600 % 24, "h"), (whole // 60 % 60, "min"), (whole % 60, "s")]
    first = next((at for at, (count, _unit) in enumerate(units) if count), 3)
    return " ".join(f"{count}\xa0{unit}" for count, unit in units[first : first + 2] if count or first == 3)


def relative(at: float) -> str:
    ahead = at - centre().store.clock()
    distance = abs(ahead)
    if distance < 2:
        return _("just now")
    if distance >= 86400:
        amount = _n("{n} day", "{n} days", round(distance / 86400))
    else:
        unit = 3600 if distance >= 3600 else 60 if distance >= 60 else 1
        amount = span(round(distance / unit) * unit)
    return _("in {time}", time=amount) if ahead > 0 else _("{time} ago", time=amount)


def site(url: str) -> str:
    """A page's host, or a file's name."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if parts.scheme == "file":
        return unquote(parts.path).rpartition("/")[2]
    return _("e-mail") if parts.scheme == "mid" else parts.netloc.rpartition("@")[2].removeprefix("www.")
