"""The record of who did what to a clip. It is also what is undone, and how analysts learn of each other."""

from __future__ import annotations

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from wmspider.store.database import Store, chunks
from wmspider.store.tables.desk import clip_actions

_c = clip_actions.c


@dataclass(frozen=True, slots=True)
class Step:
    """One command of one person. With no `actor`, it was given in a terminal.

    With `seen`, the last action that they knew of, it leaves alone what another has changed since, and
    notes that other's action in `conflicts`.
    """

    actor: str = ""
    seen: int | None = None
    can_undo: bool = True
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    conflicts: list[Action] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Action:
    """`field` is one of a clip's, or "comment", or "added" for a clip that a person made."""

    id: int
    clip_id: int
    step: str
    actor: str
    at: float
    field: str
    old: Any
    new: Any


def _read(connection: Connection, *conditions: ColumnElement[bool], most: int | None = None) -> list[Action]:
    query = select(*(_c[each.name] for each in fields(Action))).where(*conditions).order_by(_c.id).limit(most)
    return [Action(*row[:-2], *map(json.loads, row[-2:])) for row in connection.execute(query)]


def record(
    connection: Connection, step: Step, name: str, changes: Sequence[Sequence[Any]], now: float
) -> None:
    """`changes` are (clip id, old value, new value). Hold the archive's lock, so that ids commit in order."""
    same = {"step": step.key, "actor": step.actor, "at": now, "field": name, "can_undo": step.can_undo}
    rows = [same | {"clip_id": n, "old": json.dumps(old), "new": json.dumps(new)} for n, old, new in changes]
    if rows:
        connection.execute(insert(clip_actions), rows)


def uncontested(connection: Connection, step: Step, name: str, ids: Sequence[int]) -> list[int]:
    """Those of the clips whose field no other person has changed unseen."""
    if step.seen is None:
        return list(ids)
    since = _read(connection, _c.clip_id.in_(ids), _c.id > step.seen, _c.field == name)
    others = {each.clip_id: each for each in since if each.actor != step.actor}
    step.conflicts.extend(others.values())
    return [each for each in ids if each not in others]


def corrected(connection: Connection, clip_id: int) -> set[str]:
    """The fields that a person has set."""
    return set(connection.scalars(select(_c.field).where(_c.clip_id == clip_id)))


def of_clips(store: Store, ids: Sequence[int]) -> list[Action]:
    """Each clip's, oldest first."""
    with store.read() as connection:
        return [each for part in chunks(ids) for each in _read(connection, _c.clip_id.in_(part))]


def latest(store: Store) -> int:
    with store.read() as connection:
        return connection.scalar(select(func.max(_c.id))) or 0


def of_step(store: Store, key: str) -> list[Action]:
    with store.read() as connection:
        return _read(connection, _c.step == key)


def last_step(store: Store, actor: str) -> list[Action]:
    """The person's latest step that can be undone."""
    theirs = select(_c.step).where(_c.actor == actor, _c.can_undo == True)  # noqa: E712 (for the index)
    with store.read() as connection:
        return _read(connection, _c.step == theirs.order_by(_c.id.desc()).limit(1).scalar_subquery())


def mark_undone(store: Store, key: str) -> None:
    """Its actions stay on record, but for comments."""
    with store.write() as connection:
        connection.execute(delete(clip_actions).where(_c.step == key, _c.field == "comment"))
        connection.execute(update(clip_actions).where(_c.step == key).values(can_undo=False))
