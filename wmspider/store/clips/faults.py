"""Which topics are broken, as runs have found."""

from __future__ import annotations

from collections.abc import Mapping

from sqlalchemy import Connection, delete, exists, select, update

from wmspider.store.archive.writing import lock
from wmspider.store.database import Store, upsert
from wmspider.store.delivery import outbox
from wmspider.store.delivery.notices import Notice
from wmspider.store.tables.clips import topic_faults

_faults = topic_faults.c


def errors(store: Store, job: str | None = None) -> dict[str, str]:
    """By topic, as the runs of one job or of any last found them."""
    query = select(_faults.topic, _faults.error).order_by(_faults.since)
    with store.read() as connection:
        return dict(connection.execute(query if job is None else query.where(_faults.job == job)).all())


def report(
    store: Store, topic: str, job: str, error: str, after_runs: int, notices: Mapping[outbox.Route, Notice]
) -> None:
    """Count a run that could not use the topic. The notices are queued once, after `after_runs`."""
    now, its = store.clock(), _faults.topic == topic
    with store.write() as connection:
        lock(connection)
        row = upsert(connection, topic_faults).values(
            topic=topic, job=job, error=error, since=now, runs=1, is_told=False
        )
        row = row.on_conflict_do_update(
            index_elements=["topic", "job"], set_={"error": error, "runs": _faults.runs + 1}
        )
        runs = connection.execute(row.returning(_faults.runs)).scalar_one()
        if (
            notices
            and 0 < after_runs <= runs
            and not connection.scalar(select(exists().where(its, _faults.is_told)))
        ):
            connection.execute(update(topic_faults).where(its, _faults.job == job).values(is_told=True))
            _tell(connection, topic, notices, now)


def clear(store: Store, topic: str, job: str, notices: Mapping[outbox.Route, Notice]) -> None:
    """The job's run has found the topic mended or gone. So is the same fault in every other job."""
    its = _faults.topic == topic
    with store.write() as connection:
        lock(connection)
        error = connection.scalar(select(_faults.error).where(its, _faults.job == job))
        gone = delete(topic_faults).where(its, _faults.error == error).returning(_faults.is_told)
        if any(connection.scalars(gone).all()):
            _tell(connection, topic, notices, store.clock())


def warn(store: Store, topic: str, notices: Mapping[outbox.Route, Notice]) -> None:
    with store.write() as connection:
        _tell(connection, topic, notices, store.clock())


def _tell(connection: Connection, topic: str, notices: Mapping[outbox.Route, Notice], now: float) -> None:
    for route, (kind, title, text) in notices.items():
        outbox.add_notice(connection, outbox.topic_key(topic), [route], title, text, now=now, kind=kind)
