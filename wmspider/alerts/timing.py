"""When alerts go out and in what batches. Pure rules; times are seconds since the epoch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo

BUSY_WINDOW = 120.0


@dataclass(frozen=True, slots=True)
class Limits:
    """Seconds until a slow route is left to the background, and until a silent one is given up."""

    background_after: float = 3.0
    stuck_after: float = 720.0  # a mail server may take 10 minutes over a mail


def batching_delay(recent_batches: int) -> float:
    """How long a new alert waits for others to join it. Each batch within `BUSY_WINDOW` doubles it."""
    return min(2.0 * 2.0 ** min(recent_batches, 4), 30.0)


def back_off(attempts: int) -> float:
    return min(10.0 * 2.0 ** min(attempts - 1, 7), 900.0)


def last_hour(now: float, zone: tzinfo) -> float:
    local = datetime.fromtimestamp(now, zone)
    return local.replace(minute=0, second=0, microsecond=0).timestamp()


def last_daily(now: float, at: time, zone: tzinfo) -> float:
    """The latest moment, up to `now`, when local clocks first showed `at` that day.

    A time that a clock change skips falls as long after the change as it would have without it.
    """
    today = datetime.fromtimestamp(now, zone).date()
    moments = (datetime.combine(today - timedelta(days), at, zone).timestamp() for days in range(3))
    return next(moment for moment in moments if moment <= now)


def batch_sizes(pages: Sequence[int], most: int, *, whole_pages: bool = False) -> list[int]:
    """Batch sizes for pages with so many mentions each. Only a page with more than `most` is ever cut."""
    sizes: list[int] = []
    for count in pages:
        if sizes and sizes[-1] + count <= most:
            sizes[-1] += count
        elif whole_pages:
            sizes.append(count)
        else:
            sizes += [min(most, count - done) for done in range(0, count, most)]
    return sizes
