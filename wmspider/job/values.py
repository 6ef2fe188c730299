"""Single values of a job file, read as people type them. Each reader raises Invalid with the cause."""

from __future__ import annotations

import codecs
import math
import re
from datetime import time
from email.utils import parseaddr
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import urlsplit

from wmspider.job.errors import Invalid

if TYPE_CHECKING:
    import regex

DAY = 86400.0
_TIME_UNITS = {
    name: seconds
    for seconds, names in {
        0.001: "ms",
        1.0: "s sec secs second seconds sekund sekunda sekunde sekundi",
        60.0: "m min mins minute minutes minut minuta",
        3600.0: "h hr hrs hour hours sat sata sati",
        DAY: "d day days dan dana",
        7 * DAY: "w week weeks nedelja nedelje",
        365 * DAY: "y year years godina godine",
    }.items()
    for name in names.split()
}
_SIZE_UNITS = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_LONGEST = 100 * 365 * DAY
# "1,000" could be one or a thousand, so a decimal comma takes two digits at most.
_AMOUNT = r"(\d+(?:\.\d+|,\d\d?)?)\s*([a-z]+)\s*"
_CLOCK = r"(\d\d?)(?:[:.](\d\d))?h?"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ADDRESS = re.compile(r"""[^\s@<>(),;:"\\]+@[^\s@<>(),;:"\\.]+(\.[^\s@<>(),;:"\\.]+)*""")


class Digest(NamedTuple):
    """When gathered alerts go out. `at` is the local time of a daily digest."""

    every: Literal["run", "hour", "day"]
    at: time | None = None


class ReportTime(NamedTuple):
    """When a report is mailed, in local time. `weekday` counts from Monday."""

    every: Literal["daily", "weekly", "monthly"]
    at: time
    weekday: int = 0


class Hours(NamedTuple):
    """Local times of day, half-open. With `end` before `start` they run over midnight."""

    start: time
    end: time


def _amount(value: object, units: dict[str, float] | dict[str, int]) -> float | None:
    text = str(value).strip().lower()
    if not re.fullmatch(f"(?:{_AMOUNT})+", text):
        return None
    parts = re.findall(_AMOUNT, text)
    if any(unit not in units for _, unit in parts):
        return None
    return sum(float(number.replace(",", ".")) * units[unit] for number, unit in parts)


def duration(value: object) -> float:
    """Seconds, from "30m", "1h 30m" or "2 days". A bare number has no unit, so only 0 is one."""
    seconds = 0.0 if str(value).strip() == "0" else _amount(value, _TIME_UNITS)
    if seconds is None:
        raise Invalid(
            '{value!r} is not a duration; write a number and a unit, such as "30m", "2h" or "1d"', value=value
        )
    if seconds > _LONGEST:
        raise Invalid("{value!r} is more than the limit of 100 years", value=value)
    return seconds


def seconds(value: object) -> float:
    """A duration, or a bare number of seconds."""
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return duration(value)
    if not math.isfinite(number):
        raise Invalid("{value!r} is not a number of seconds", value=value)
    return number


def format_duration(span: float) -> str:
    """The shortest spelling that `duration` reads back."""
    for unit in "dhm":
        if span and span % _TIME_UNITS[unit] == 0:
            return f"{span // _TIME_UNITS[unit]:.0f}{unit}"
    return f"{span:.3f}".rstrip("0").rstrip(".") + "s"


def size(value: object) -> int:
    """Bytes, from a number or from "5 MB"."""
    count = int(str(value)) if str(value).isdecimal() else _amount(value, _SIZE_UNITS)
    if count is None:
        raise Invalid('{value!r} is not a size; write it like "5 MB"', value=value)
    return int(count)


def _time_of_day(hour: str, minute: str | None) -> time:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or (hours, minutes) > (24, 0):
        raise Invalid("{hour}:{minute} is not a time of day", hour=hour, minute=minute or "00")
    return time(hours % 24, minutes)


def hours(value: object) -> Hours:
    found = re.fullmatch(rf"{_CLOCK}\s*(?:[-–—]|to)\s*{_CLOCK}", str(value).strip().lower())
    if not found:
        raise Invalid('{value!r} is not a range of hours; write it like "06:00-22:00"', value=value)
    return Hours(_time_of_day(found[1], found[2]), _time_of_day(found[3], found[4]))


def digest(value: object) -> Digest | None:
    text = str(value).strip().lower()
    if text in ("off", "false"):
        return None
    if text in ("run", "hourly"):
        return Digest("run" if text == "run" else "hour")
    if text == "daily":
        return Digest("day", time(8))
    if found := re.fullmatch(rf"daily\s+(?:at\s+)?{_CLOCK}", text):
        return Digest("day", _time_of_day(found[1], found[2]))
    raise Invalid('{value!r} is not one of "off", "run", "hourly" and "daily 08:00"', value=value)


def report_time(value: object) -> ReportTime | None:
    words = [word for word in str(value).lower().replace(",", " ").split() if word not in ("on", "at")]
    if words in (["off"], ["false"]):
        return None
    at = time(8)
    if words and (clock := re.fullmatch(_CLOCK, words[-1])) and (clock[2] or words[0] != "monthly"):
        at, words = _time_of_day(clock[1], clock[2]), words[:-1]
    match words:
        case ["daily" | "weekly" | "monthly" as every]:
            return ReportTime(every, at)
        case ["weekly", day]:
            for number, name in enumerate(_WEEKDAYS):
                if day in (name, name[:3], f"{name}s"):
                    return ReportTime("weekly", at, number)
    raise Invalid(
        '{value!r} is not one of "off", "daily 08:00", "weekly monday 08:00" and "monthly 08:00"', value=value
    )


def web_url(value: str) -> str:
    try:
        parts = urlsplit(value)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise Invalid("the host or the port is not valid") from None
    if parts.password:
        raise Invalid("a password in a URL would reach logs and alerts; put it under [auth]")
    if not usable:
        if re.match(r"[\w-]+(\.[\w-]+)+(/|$)", value):
            raise Invalid(
                '{value!r} is not an http or https address; try "https://{host}"', value=value, host=value
            )
        raise Invalid("{value!r} is not an http or https address", value=value)
    if re.search(r"[\s,;]", parts.netloc) or re.search(r"[\s,;]\s*https?://", value.partition("?")[0]):
        raise Invalid('{value!r} is not one address; write several as a list: ["…", "…"]', value=value)
    return value


def mail_address(value: str) -> str:
    """The bare address, also from "Name <address>"."""
    address = parseaddr(value)[1] if value.endswith(">") else value
    if not _ADDRESS.fullmatch(address):
        raise Invalid("{value!r} is not an e-mail address", value=value)
    return address


def time_zone(value: str) -> str:
    from zoneinfo import ZoneInfo

    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        raise Invalid('{value!r} is not a time zone; write it like "Europe/Belgrade"', value=value) from None
    return value


def encoding(value: str) -> str:
    """Python's name for the encoding."""
    try:
        # Decoding refuses the codecs that are not for files of text, such as base64 and idna.
        b"\xe6".decode(value, "replace")
    except (LookupError, ValueError):
        raise Invalid('{value!r} is not an encoding; write it like "windows-1250"', value=value) from None
    return codecs.lookup(value).name


def compile_pattern(value: str) -> regex.Pattern[str]:
    """Users' patterns go through `regex`, whose searches take a timeout."""
    import regex

    try:
        return regex.compile(value)
    except (regex.error, RecursionError, OverflowError) as error:
        raise Invalid(
            "{value!r} is not a regular expression: {error}", value=value, error=str(error)
        ) from None


def pattern(value: str) -> str:
    compile_pattern(value)
    return value


def css_selector(value: str) -> str:
    from cssselect import HTMLTranslator, SelectorError

    try:
        HTMLTranslator().css_to_xpath(value)
    except SelectorError as error:
        raise Invalid("{value!r} is not a CSS selector: {error}", value=value, error=str(error)) from None
    return value


def header_name(value: str) -> str:
    if not re.fullmatch(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", value):
        raise Invalid("{value!r} is not a valid name", value=value)
    return value
