"""The options `--since` and `--until`."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, tzinfo
from typing import Annotated

import typer

from wmspider.errors import WmspiderError

_WHEN = "2026-12-25, 25.12.2026., '2026-12-25 08:00', today, yesterday, or a time ago such as 7d"
Since = Annotated[str | None, typer.Option(metavar="WHEN", help=f"From: {_WHEN}.")]
Until = Annotated[str | None, typer.Option(metavar="WHEN", help="Up to. A day is taken whole.")]


def period(since: str | None, until: str | None, zone: tzinfo) -> tuple[float | None, float | None]:
    """Seconds since the epoch, half-open."""
    start, end = _moment(since, "--since", zone), _moment(until, "--until", zone)
    if start is not None and end is not None and start >= end:
        raise WmspiderError("--since must be earlier than --until")
    return start, end


def _moment(written: str | None, option: str, zone: tzinfo) -> float | None:
    """A day with no time begins at its start for `--since`, and lasts to its end for `--until`."""
    from wmspider.job import values

    if written is None:
        return None
    text, now = written.strip().upper(), datetime.now(zone)
    if text in ("TODAY", "YESTERDAY"):
        text = str(now.date() - timedelta(text == "YESTERDAY"))
    if dotted := re.fullmatch(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})\.?( .*)?", text):
        text = f"{dotted[3]}-{dotted[2]:0>2}-{dotted[1]:0>2}{dotted[4] or ''}"
    try:
        if not re.match(r"\d{4}-\d\d-\d\d", text):
            return now.timestamp() - values.duration(text)
        moment = datetime.fromisoformat(text) + timedelta(option == "--until" and len(text) == 10)
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    except (ValueError, OverflowError):
        raise WmspiderError(f"{option}: {written!r} is not a date; write {_WHEN}") from None
