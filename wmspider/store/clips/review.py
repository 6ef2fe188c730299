"""Approving and rejecting clips."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, exists, func, select, update

from wmspider.store.archive.writing import lock
from wmspider.store.clips import actions
from wmspider.store.clips.actions import Step
from wmspider.store.clips.counting import recounting
from wmspider.store.clips.reading import State
from wmspider.store.clips.writing import Policy, queue_alert
from wmspider.store.database import Store, chunks
from wmspider.store.delivery.outbox import UNSENT, topic_key
from wmspider.store.delivery.outbox import lock as lock_queues
from wmspider.store.tables.clips import clips, unindexed_state, unindexed_topic
from wmspider.store.tables.delivery import batches, outbox
from wmspider.store.tables.reports import reported_clips

_MAY_HAVE_GONE = batches.c.state.in_(("sending", "sent")) | batches.c.progress.is_not(None)
_ITS_BATCH = exists().where(batches.c.id == outbox.c.batch_id)
_REACHED_A_PERSON = (outbox.c.channel != "location", _ITS_BATCH.where(_MAY_HAVE_GONE))
_UNTOLD = (unindexed_state == State.APPROVED.value, clips.c.alert == "reprint")


def decide(store: Store, policy: Policy, ids: Sequence[int], state: State, step: Step | None = None) -> int:
    """Put these clips of the policy's topic in a state, and return how many were in another.

    Approval queues the alert that a clip is owed. Any other state takes back what has not been sent.
    """
    changed, step = 0, step or Step()
    for part in chunks(ids, 200):
        chosen = (clips.c.id.in_(part), unindexed_topic == policy.topic, clips.c.state != state.value)
        with store.write() as connection:
            lock(connection)
            lock_queues(connection, topic_key(policy.topic))
            old = dict(connection.execute(select(clips.c.id, clips.c.state).where(*chosen)).all())
            free = actions.uncontested(connection, step, "state", list(old))
            actions.record(connection, step, "state", [(n, old[n], state) for n in free], store.clock())
            with recounting(connection, these := clips.c.id.in_(free)):
                change = update(clips).where(these).values(state=state.value)
                told = (clips.c.dated_at, clips.c.id, clips.c.story_id, clips.c.alert)
                rows = sorted(connection.execute(change.returning(*told)))
            for _, clip_id, story_id, alert in rows:
                if state is State.APPROVED:
                    if alert in ("owed", "reprint"):
                        queue_alert(connection, clip_id, story_id, policy, 0, store.clock())
                elif _withdraw(connection, clip_id) and alert == "queued":
                    connection.execute(update(clips).where(clips.c.id == clip_id).values(alert="owed"))
                    _tell_a_reprint(connection, story_id, policy, store.clock())
        changed += len(rows)
    return changed


def sent_already(store: Store, ids: Sequence[int]) -> int:
    """How many of the clips are not approved, but have left in an alert or are in a mailed report."""
    in_alert = clips.c.id.in_(select(outbox.c.clip_id).where(outbox.c.clip_id.in_(ids), *_REACHED_A_PERSON))
    in_report = exists().where(reported_clips.c.clip_id == clips.c.id)
    query = select(func.count()).where(clips.c.id.in_(ids), clips.c.state != State.APPROVED.value)
    with store.read() as connection:
        return connection.scalar(query.where(in_alert | in_report)) or 0


def topics_with_reprints(store: Store, story_ids: Collection[int]) -> Sequence[str]:
    """The topics that have kept back an alert in these stories, as that of a reprint."""
    query = select(clips.c.topic).distinct().where(clips.c.story_id.in_(story_ids), *_UNTOLD)
    with store.read() as connection:
        return connection.scalars(query).all()


def tell_stories(store: Store, policy: Policy, story_ids: Collection[int]) -> None:
    """Queue an alert for each of the stories that has been left with only reprints, as after a split."""
    told = select(clips.c.story_id).where(unindexed_topic == policy.topic, clips.c.alert == "queued")
    with store.write() as connection:
        lock(connection)
        lock_queues(connection, topic_key(policy.topic))
        for story_id in set(story_ids) - set(connection.scalars(told.where(clips.c.story_id.in_(story_ids)))):
            _tell_a_reprint(connection, story_id, policy, store.clock())


def _withdraw(connection: Connection, clip_id: int) -> bool:
    """Take back the clip's unsent alerts. Returns whether it had some, and no person may have had one."""
    its = outbox.c.clip_id == clip_id
    has_gone = connection.scalar(select(exists().where(its, *_REACHED_A_PERSON)))
    unsent = outbox.c.batch_id.is_(None) | _ITS_BATCH.where(batches.c.state.in_(UNSENT), ~_MAY_HAVE_GONE)
    batch_ids = connection.scalars(delete(outbox).where(its, unsent).returning(outbox.c.batch_id)).all()
    theirs = batches.c.id.in_(list(filter(None, batch_ids)))
    connection.execute(update(batches).where(theirs).values(size=batches.c.size - 1))
    connection.execute(delete(batches).where(theirs, batches.c.size == 0))
    return bool(batch_ids) and not has_gone


def _tell_a_reprint(connection: Connection, story_id: int, policy: Policy, now: float) -> None:
    """A story whose one alert was taken back is told by its next approved clip."""
    its = (clips.c.story_id == story_id, unindexed_topic == policy.topic)
    first = select(clips.c.id).where(*its, *_UNTOLD).order_by(clips.c.dated_at).limit(1)
    if clip_id := connection.scalar(first):
        queue_alert(connection, clip_id, story_id, policy, 0, now)
