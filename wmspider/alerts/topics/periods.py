"""When a topic's reports fall due, and what each covers. Pure rules; times are seconds since the epoch."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

from wmspider.job.topic import Topic
from wmspider.job.values import ReportTime
from wmspider.store.clips.reports import Plan


class Period(NamedTuple):
    """Half-open. Its report is made at `due_at`."""

    since: float
    until: float
    due_at: float


def around(now: float, when: ReportTime, zone: tzinfo) -> tuple[Period, Period]:
    """The last period whose report fell due by `now`, and the next one.

    A daily report covers the day up to its own time. The others cover whole days: the last seven, or the
    last month. A time that a change of clocks repeats counts once, and one that it skips comes after it.
    """
    today = datetime.fromtimestamp(now, zone).date()
    days = [day for offset in range(-93, 63) if _is_report_day(day := today + timedelta(offset), when)]

    def moment(day: date, at: time) -> float:
        return datetime.combine(day, at, zone).timestamp()

    edge = when.at if when.every == "daily" else time()
    periods = (Period(moment(a, edge), moment(b, edge), moment(b, when.at)) for a, b in pairwise(days))
    return next((last, coming) for last, coming in pairwise(periods) if coming.due_at > now)


def _is_report_day(day: date, when: ReportTime) -> bool:
    return {"daily": True, "weekly": day.weekday() == when.weekday, "monthly": day.day == 1}[when.every]


def plan_of(topic: Topic, saved_at: float) -> Plan | None:
    """The first report is the first that falls due after the topic was saved."""
    if not (when := topic.alarm.report):
        return None
    schedule = f"{when.every} {when.weekday} {when.at:%H:%M} {topic.timezone or ''}"
    return Plan(schedule, saved_at, around(saved_at, when, topic.zone)[1].since)
