"""Mailed reports. A report, its files, the clips that it holds and its mails commit together."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, delete, exists, func, insert, select, update

from wmspider.store.archive.writing import lock
from wmspider.store.clips.reading import Filter
from wmspider.store.database import Store, chunks
from wmspider.store.delivery import outbox
from wmspider.store.delivery.outbox import Route, topic_key
from wmspider.store.periods import dated_within
from wmspider.store.tables.clips import clips, topics
from wmspider.store.tables.delivery import batches
from wmspider.store.tables.reports import report_files, report_plans, reported_clips, reports

_CLOCK_ERROR = 2 * 86400.0  # a period that ends so far ahead was reported under a wrong clock


class Plan(NamedTuple):
    """`schedule` was saved at `set_at`. `began` is the start of the topic's first period."""

    schedule: str
    set_at: float
    began: float


class Made(NamedTuple):
    """A report for a half-open period. `name` is that of its files, without an ending."""

    topic: str
    since: float
    until: float
    made_at: float
    period: str
    name: str
    clips: int


class Mail(NamedTuple):
    routes: Sequence[Route]
    subject: str
    text: str
    endings: Collection[str]


class Sent(NamedTuple):
    """`waiting` and `failed` count its mails."""

    id: int
    report: Made
    waiting: int
    failed: int


_MADE = [reports.c[name] for name in Made._fields]


def replan(connection: Connection, plans: Mapping[str, Plan | None]) -> None:
    """Record the plans of new and edited topics. An edit keeps what earlier periods are owed."""
    known = {row.topic: row for row in connection.execute(select(report_plans))} if plans else {}
    for topic, plan in plans.items():
        if old := known.get(topic):
            connection.execute(delete(report_plans).where(report_plans.c.topic == topic))
        if plan is None:
            continue
        if old and old.schedule == plan.schedule:
            plan = Plan(plan.schedule, min(old.set_at, plan.set_at), min(old.began, plan.began))
        elif (
            old
            and old.began < plan.set_at
            and connection.scalar(select(exists().where(reports.c.topic == topic)))
        ):
            plan = plan._replace(began=old.began)
        row = {"topic": topic, "check_at": 0.0, "checked_at": 0.0}
        connection.execute(insert(report_plans), row | plan._asdict())


def move(connection: Connection, old: str, new: str) -> None:
    connection.execute(delete(report_plans).where(report_plans.c.topic == new))
    for table in (report_plans, reports):
        connection.execute(update(table).where(table.c.topic == old).values(topic=new))


def to_check(store: Store) -> dict[str, Plan]:
    """The topics that may have a report due, the longest waiting first."""
    now, at = store.clock(), report_plans.c.check_at
    is_there = exists().where(topics.c.name == report_plans.c.topic, ~topics.c.is_gone)
    clock_went_back = report_plans.c.checked_at > now
    query = select(report_plans).where((at <= now) | clock_went_back, is_there).order_by(at)
    with store.read() as connection:
        return {row.topic: Plan(row.schedule, row.set_at, row.began) for row in connection.execute(query)}


def check_again(store: Store, topic: str, plan: Plan, at: float) -> None:
    """Unless the plan has changed meanwhile."""
    its = (report_plans.c.topic == topic, report_plans.c.schedule == plan.schedule)
    with store.write() as connection:
        connection.execute(update(report_plans).where(*its).values(check_at=at, checked_at=store.clock()))


def covered_until(store: Store, topic: str) -> float | None:
    """Where the topic's last report ended."""
    with store.read() as connection:
        return _covered_until(connection, topic, store.clock())


def _covered_until(connection: Connection, topic: str, now: float) -> float | None:
    its = (reports.c.topic == topic, reports.c.until < now + _CLOCK_ERROR)
    until: float | None = connection.scalar(select(func.max(reports.c.until)).where(*its))
    return until


def owed(store: Store, wanted: Filter, began: float) -> Sequence[int]:
    """The ids of the filter's clips that are in no report, since the reports `began`.

    An older article is among them if it was found since then and was still news.
    """
    is_dated_since = and_(*dated_within(clips, began, None, wanted.zone))
    is_news = (clips.c.found_at >= began) & (clips.c.alert != "none")
    is_reported = exists().where(reported_clips.c.clip_id == clips.c.id)
    query = select(clips.c.id).where(*wanted.conditions(), is_dated_since | is_news, ~is_reported)
    query = query.where(clips.c.alert != "former")
    with store.read() as connection:
        return connection.scalars(query).all()


def add(store: Store, made: Made, clip_ids: Sequence[int], files: Mapping[str, bytes], mail: Mail) -> bool:
    """Keep a report and queue its mails.

    Does neither, and returns False, if its period has been reported meanwhile, or if one of its clips is
    no longer the topic's to report.
    """
    key, now = topic_key(made.topic), store.clock()
    is_reported = exists().where(reported_clips.c.clip_id == clips.c.id)
    still_owed = select(func.count()).where(*Filter([made.topic]).conditions(), ~is_reported)
    with store.write() as connection:
        lock(connection)
        outbox.lock(connection, key)
        count = sum(connection.scalar(still_owed.where(clips.c.id.in_(ids))) or 0 for ids in chunks(clip_ids))
        if count < len(clip_ids) or (_covered_until(connection, made.topic, now) or 0) > made.since:
            return False
        its = {"report_id": connection.scalar(insert(reports).returning(reports.c.id), made._asdict())}
        rows = [{"ending": end, "body": files[end], "is_attached": end in mail.endings} for end in files]
        connection.execute(insert(report_files), [its | row for row in rows])
        for ids in chunks(clip_ids):
            connection.execute(insert(reported_clips), [its | {"clip_id": clip_id} for clip_id in ids])
        notice = {"kind": "notice", "title": mail.subject, "note": mail.text, "size": 1}
        for route in mail.routes:
            outbox.new_batch(connection, key, route, now, first_run=0, last_run=0, **notice, **its)
    return True


def listing(store: Store, topic: str, limit: int, before: int | None = None) -> list[Sent]:
    """The newest first, from below an id."""
    query = select(reports.c.id, *_MADE).where(reports.c.topic == topic).order_by(reports.c.id.desc())
    query = query.where(reports.c.id < before) if before else query
    unsent = select(batches.c.report_id, batches.c.state)
    unsent = unsent.where(batches.c.job == topic_key(topic), batches.c.state.in_(outbox.UNSENT))
    with store.read() as connection:
        rows = connection.execute(query.limit(limit)).all()
        mails = [(report_id, state in outbox.FAILED) for report_id, state in connection.execute(unsent)]
    return [
        Sent(row.id, Made(*row[1:]), mails.count((row.id, False)), mails.count((row.id, True)))
        for row in rows
    ]


def file(store: Store, report_id: int, ending: str) -> tuple[Made, bytes] | None:
    query = select(report_files.c.body, *_MADE).join_from(reports, report_files)
    with store.read() as connection:
        row = connection.execute(
            query.where(reports.c.id == report_id, report_files.c.ending == ending)
        ).first()
    return (Made(*row[1:]), row.body) if row else None


def attached(store: Store, report_id: int) -> dict[str, bytes]:
    """The files of a report's mails, by name."""
    query = select(reports.c.name, report_files.c.ending, report_files.c.body).join_from(
        reports, report_files
    )
    query = query.where(reports.c.id == report_id, report_files.c.is_attached).order_by(report_files.c.ending)
    with store.read() as connection:
        return {f"{name}.{ending}": body for name, ending, body in connection.execute(query)}
