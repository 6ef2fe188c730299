"""Making the reports that have fallen due, and queueing their mails."""

from __future__ import annotations

import logging
import time

from wmspider.alerts.audience import Audience
from wmspider.alerts.topics.periods import around
from wmspider.alerts.topics.registry import register
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.topic import Topic, load_topic
from wmspider.store import Store, StoreError
from wmspider.store.clips import reading, reports
from wmspider.store.clips.reports import Plan

_AFTER_A_FAULT = 60.0  # seconds
logger = logging.getLogger(__name__)


def queue_reports(store: Store, home: Home, seconds: float | None = None) -> list[str]:
    """Start no report after so many `seconds`. Returns the faults, of which none stops another topic."""
    if not reports.to_check(store):
        return []
    register(store, home)  # a file may be another client's by now
    began, faults = time.monotonic(), []
    for name, plan in reports.to_check(store).items():
        try:
            again = _check(store, home, load_topic(home, name), plan)
        except StoreError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, WmspiderError) else repr(error)
            faults.append(f"topic {name}: its report waits: {cause}")
            again = store.clock() + _AFTER_A_FAULT
        reports.check_again(store, name, plan, again)
        if seconds is not None and time.monotonic() - began > seconds:
            break
    return faults


def _check(store: Store, home: Home, topic: Topic, plan: Plan) -> float:
    """Make one report for all the periods that are due and have none. Returns when to check again."""
    now = store.clock()
    if not topic.alarm.report:  # edited this very moment
        return now
    last, coming = around(now, topic.alarm.report, topic.zone)
    since = max(reports.covered_until(store, topic.name) or plan.began, plan.began)
    is_due = not topic.paused and last.due_at > plan.set_at and last.until > since
    return now if is_due and not _make(store, home, topic, plan, since, last.until) else coming.due_at


def _make(store: Store, home: Home, topic: Topic, plan: Plan, since: float, until: float) -> bool:
    """Returns False if another process, or a review, came in between."""
    from wmspider.reports.client import MEDIA_TYPES, agency, contents, files

    wanted = reading.Filter([topic.name], until=until, zone=topic.zone)
    clips = reading.by_id(store, reports.owed(store, wanted, plan.began), wanted)
    clips.sort(key=lambda clip: clip.cursor, reverse=True)
    try:
        maker = agency.load(home)
    except WmspiderError as error:
        logger.warning("%s; the report of %s goes without the agency's name and logo", error, topic.name)
        maker = agency.Agency()
    frame = contents.Frame(topic.report_title, since, until, topic.zone, topic.alarm.language)
    report = contents.compose(frame, maker, clips, store.clock())
    written = {ending: b"".join(files.write(report, ending, clips)) for ending in MEDIA_TYPES}
    routes = [route for route in Audience.of(topic).routes if route.channel == "email"]
    mail = reports.Mail(routes, *files.letter(report), topic.alarm.report_files)
    made = reports.Made(topic.name, since, until, store.clock(), report.period, report.file_name, len(clips))
    return reports.add(store, made, [clip.id for clip in clips], written, mail)
