"""What became of a clip's article: edits of its sentences, its deletion and its return."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from wmspider.mentions.edits import Edit
from wmspider.store.archive.writing import lock
from wmspider.store.clips.reading import Filter, Status
from wmspider.store.database import Store, chunks
from wmspider.store.delivery import outbox
from wmspider.store.findings import copies
from wmspider.store.tables.changes import clip_changes
from wmspider.store.tables.clips import clips

MOST_CHANGES = 20  # of one clip that are no news; after that the latest replaces the one before


class Kind(StrEnum):
    CHANGED = "changed"
    DELETED = "deleted"
    RESTORED = "restored"  # the article is back, or its sentences are


@dataclass(frozen=True, slots=True)
class Change:
    """`copy` is the SHA-256 of the page at `url` then, and `sentences` all that differed from the clip."""

    id: int
    clip_id: int
    kind: str
    at: float
    url: str
    cause: str | None
    copy: str | None
    alert: str
    sentences: Sequence[Edit]


_CHANGES = select(*(clip_changes.c[field.name] for field in fields(Change))).order_by(clip_changes.c.id)

_OWED = (
    _CHANGES.add_columns(clips.c.topic)
    .join_from(clip_changes, clips)
    .where(clip_changes.c.alert == "owed", clips.c.alert != "former", *Filter().conditions())
)


def _change(row: Sequence[Any]) -> Change:
    return Change(*row[:-1], [Edit(*each) for each in json.loads(row[-1])])  # type: ignore[call-arg]


def history(connection: Connection, clip_id: int) -> list[Change]:
    return list(map(_change, connection.execute(_CHANGES.where(clip_changes.c.clip_id == clip_id))))


def of_clip(store: Store, clip_id: int) -> list[Change]:
    """Oldest first."""
    with store.read() as connection:
        return history(connection, clip_id)


def note_text(
    connection: Connection,
    clip_id: int,
    edits: Sequence[Edit] | None,
    url: str,
    at: float,
    keep_copy: Callable[[], str | None] = lambda: None,
) -> None:
    """The article was there at that time, with these edits, or with None those that were last seen."""
    past = history(connection, clip_id)
    last = next((change.sentences for change in reversed(past) if change.kind != Kind.DELETED), [])
    now = last if edits is None else edits
    is_deleted = bool(past) and past[-1].kind == Kind.DELETED
    if (now == last and not is_deleted) or (past and at < past[-1].at):
        return
    known = {edit.old for change in past for edit in change.sentences}
    kind = Kind.CHANGED if now and now != last else Kind.RESTORED
    row = {"kind": kind.value, "at": at, "url": url, "copy": keep_copy(), "sentences": json.dumps(now)}
    is_news = any(edit.old not in known for edit in now)
    _add(connection, clip_id, past, row, Status.CHANGED if now else Status.LIVE, is_news)


def note_deletion(connection: Connection, clip_id: int, url: str, at: float, cause: str) -> None:
    past = history(connection, clip_id)
    if not past or (past[-1].kind != Kind.DELETED and at >= past[-1].at):
        row = {"kind": Kind.DELETED.value, "at": at, "url": url, "cause": cause, "sentences": "[]"}
        _add(connection, clip_id, past, row, Status.DELETED, all(each.kind != Kind.DELETED for each in past))


def _add(
    connection: Connection,
    clip_id: int,
    past: Sequence[Change],
    row: dict[str, Any],
    status: Status,
    is_news: bool,
) -> None:
    connection.execute(
        insert(clip_changes), row | {"clip_id": clip_id, "alert": "owed" if is_news else "none"}
    )
    connection.execute(update(clips).where(clips.c.id == clip_id).values(status=status.value))
    routine = [change for change in past if change.alert == "none"]
    if len(routine) > MOST_CHANGES:
        connection.execute(delete(clip_changes).where(clip_changes.c.id == routine[-2].id))
        copies.drop_unused(connection, [routine[-2].copy])


def owed(store: Store) -> dict[str, list[Change]]:
    """By topic, the changes to approved clips that are news, and have not been settled."""
    found: dict[str, list[Change]] = {}
    with store.read() as connection:
        for row in connection.execute(_OWED):
            found.setdefault(row[-1], []).append(_change(row[:-1]))
    return found


def settle(
    store: Store,
    topic: str,
    ids: Sequence[int],
    routes: Sequence[outbox.Route] = (),
    title: str = "",
    text: str = "",
    html: str | None = None,
) -> None:
    """Queue one message about these changes, unless any of them is no longer owed to the topic."""
    its = select(clips.c.id).where(clips.c.id == clip_changes.c.clip_id, clips.c.topic == topic).exists()
    for part in [ids] if routes else chunks(ids):
        chosen = (clip_changes.c.id.in_(part), clip_changes.c.alert == "owed", its)
        with store.write() as connection:
            lock(connection)
            if len(connection.scalars(select(clip_changes.c.id).where(*chosen)).all()) == len(part):
                connection.execute(update(clip_changes).where(*chosen).values(alert="settled"))
                key = outbox.topic_key(topic)
                outbox.add_notice(connection, key, routes, title, text, now=store.clock(), html=html)
