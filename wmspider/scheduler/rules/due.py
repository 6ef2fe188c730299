"""When a job should run: pure rules. Times are seconds since the epoch."""

from __future__ import annotations

from datetime import datetime, tzinfo
from functools import lru_cache

from wmspider.job import Job
from wmspider.job.values import Hours
from wmspider.store.cluster.schedule import Entry
from wmspider.store.crawling.runs import Run

OVERDUE_AFTER = 120.0
# How long a run may outlast its `max_time`, or a request to stop, before it counts as hung.
GRACE = 60.0
# How long a run may take to load its query. A large dictionary is compiled on its first use.
LOADING_LIMIT = 600.0
SLOW_AFTER = 30.0
_ON_TIME = 1.0
_CLOCK_SLIP = 60.0


def is_active(job: Job, at: float) -> bool:
    """Active hours are what the wall clock shows: a repeated hour counts twice, a skipped one never."""
    return job.active_hours is None or _within(job.active_hours, job.zone, at)


def _within(hours: Hours, zone: tzinfo, at: float) -> bool:
    shown = datetime.fromtimestamp(at, zone).time()
    if hours.start < hours.end:
        return hours.start <= shown < hours.end
    return shown >= hours.start or shown < hours.end


@lru_cache(maxsize=1024)
def _next_active_minute(hours: Hours, zone: tzinfo, minute: int) -> float:
    # Walking the minutes needs no knowledge of when, or by how much, the zone moves its clocks.
    while not _within(hours, zone, minute * 60):
        minute += 1
    return minute * 60.0


def interval_end(job: Job, entry: Entry, now: float) -> float:
    """When the job's interval runs out; 0 if it has not run, or must run again at once."""
    # A start in the future means that the machine's clock was set back.
    if entry.counted_from is None or entry.counted_from > now + _CLOCK_SLIP:
        return 0.0
    return entry.counted_from + job.interval


def is_due(job: Job, entry: Entry, now: float) -> bool:
    if entry.requested_at is not None:
        return True
    return not job.paused and interval_end(job, entry, now) <= now and is_active(job, now)


def next_due(job: Job, entry: Entry, now: float) -> float | None:
    """The first moment from `now` on at which the job is due, or None while it is paused."""
    if entry.requested_at is not None:
        return now
    if job.paused:
        return None
    at = max(now, interval_end(job, entry, now))
    if job.active_hours is None or is_active(job, at):
        return at
    return _next_active_minute(job.active_hours, job.zone, int(at // 60))


def counted_from(job: Job, entry: Entry, now: float) -> float:
    """Where the next interval begins, for a run launched `now`.

    A punctual run counts from its due time, so runs do not drift. A late one counts from now, so downtime
    is followed by one run, and jobs that had to queue for each other do not meet again.
    """
    due = interval_end(job, entry, now)
    return due if 0 <= now - due <= _ON_TIME else now


def was_slow(run: Run | None) -> bool:
    return run is not None and (run.finished_at or 0) - run.started_at > SLOW_AFTER


def is_overdue(job: Job, entry: Entry, free_since: float, now: float) -> bool:
    """Whether a job that is not running, and has been free to start since `free_since`, is long past due."""
    then = now - OVERDUE_AFTER
    if entry.requested_at is not None and max(entry.requested_at, free_since) <= then:
        return True
    late = max(interval_end(job, entry, now), free_since) <= then
    return late and not job.paused and is_active(job, then) and is_active(job, now)
