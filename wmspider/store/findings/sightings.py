"""Telling a page's new mentions from the known ones, within the page's transaction."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, Insert, bindparam, insert, select, update

from wmspider.items import Copy, Mention
from wmspider.mentions import RULE_VERSION, teasers
from wmspider.store.crawling.runs import Run
from wmspider.store.database import chunks, upsert
from wmspider.store.delivery import outbox
from wmspider.store.findings.mentions import searchable
from wmspider.store.tables.crawling import jobs
from wmspider.store.tables.findings import activity, copies, mention_keys, mentions, sightings


@dataclass(frozen=True, slots=True)
class Alerting:
    """How a run treats new mentions. A silent run stores them as read and queues no alert."""

    routes: Sequence[outbox.Route] = ()
    once_per_page: bool = False
    silent: bool = False


class Page(NamedTuple):
    id: int
    url: str
    title: str
    copy: Copy | None


class _Known(NamedTuple):
    """A key's owner. `fresh` is that mention if this very page brought it; `kept` is false once expired."""

    span: tuple[int, int]
    mention_id: int
    kept: bool = True
    fresh: Mention | None = None

    def covers(self, mention: Mention) -> bool:
        if self.fresh and self.fresh.text_key == mention.text_key:
            # Overlapping matches of one sentence, or its several outputs, are all reported together.
            return (self.span, self.fresh.output) == (mention.span, mention.output)
        return self.span[0] < mention.span[1] and mention.span[0] < self.span[1]


_KEYS = (
    select(mention_keys, mentions.c.id.is_not(None).label("kept"))
    .outerjoin(mentions, mentions.c.id == mention_keys.c.mention_id)
    .where(mention_keys.c.job == bindparam("job"), mention_keys.c.key.in_(bindparam("keys", expanding=True)))
)
_ALL_GONE = (
    update(sightings)
    .where(sightings.c.page_id == bindparam("page"), sightings.c.gone_at.is_(None))
    .values(gone_at=bindparam("now"))
)
_INSERT = insert(mentions).returning(mentions.c.id)
_ADD_TO_TOTALS = (
    update(jobs)
    .where(jobs.c.name == bindparam("job"))
    .values(mentions=jobs.c.mentions + bindparam("new"), unread=jobs.c.unread + bindparam("new_unread"))
)


class _Upserts(NamedTuple):
    copy: Insert
    key: Insert
    sighting: Insert
    hour: Insert


_by_dialect: dict[str, _Upserts] = {}


def _upserts(connection: Connection) -> _Upserts:
    """Built once: that costs more than running them."""
    if connection.dialect.name not in _by_dialect:
        hour = upsert(connection, activity)
        _by_dialect[connection.dialect.name] = _Upserts(
            upsert(connection, copies).on_conflict_do_nothing(),
            upsert(connection, mention_keys).on_conflict_do_nothing(),
            upsert(connection, sightings).on_conflict_do_update(
                index_elements=["mention_id", "page_id"], set_={"gone_at": None}
            ),
            hour.on_conflict_do_update(
                index_elements=["job", "hour"],
                set_={"mentions": activity.c.mentions + hour.excluded.mentions},
            ),
        )
    return _by_dialect[connection.dialect.name]


def mark_gone(connection: Connection, page: Page, now: float) -> None:
    """Take all mentions off the page. `record` brings back those that are still there."""
    connection.execute(_ALL_GONE, {"page": page.id, "now": now})


def record(
    connection: Connection, run: Run, page: Page, found: Sequence[Mention], alerting: Alerting, now: float
) -> list[Mention]:
    """Add `found` to the page's sightings, and queue an alert for each new one. Returns those."""
    if not found:
        return []
    openings = [teasers.opening(mention) for mention in found]
    known = _known(connection, run.job, found, openings)
    new: dict[int, Mention] = {}
    seen: set[int] = set()
    keys: set[tuple[bytes, int, int, int]] = set()
    digest = None
    for mention, opening in zip(found, openings, strict=True):
        deciding = known[mention.page_key] + ([] if alerting.once_per_page else known[mention.text_key])
        owners = {owner.mention_id: owner for owner in deciding if owner.covers(mention)}
        unknown = not owners
        if unknown and opening:
            owners = _cut_otherwise(connection, mention, opening, known)
        if not owners:
            digest = digest or _keep(connection, page.copy)
            row = _row(run, page, mention, now) | {"copy": digest, "is_read": alerting.silent}
            mention_id = connection.execute(_INSERT, row).scalar_one()
            new[mention_id] = mention
            owners = {mention_id: _Known(mention.span, mention_id, fresh=mention)}
            known[mention.text_key].append(owners[mention_id])
            known[mention.page_key].append(owners[mention_id])
        for owner in owners.values():
            keys.update(
                (key, *mention.span, owner.mention_id) for key in (mention.text_key, mention.page_key)
            )
            if unknown and opening:
                keys.add((opening.own, *mention.span, owner.mention_id))
                known[opening.own].append(owner)
            if owner.kept:
                seen.add(owner.mention_id)
    _remember(connection, run.job, page, keys, seen, now)
    if new:
        _count(connection, run.job, len(new), alerting.silent, now)
        if not alerting.silent:
            outbox.enqueue(connection, run.job, run.id, alerting.routes, list(new), now)
    return list(new.values())


def _cut_otherwise(
    connection: Connection, mention: Mention, opening: teasers.Opening, known: dict[bytes, list[_Known]]
) -> dict[int, _Known]:
    """The known mentions that differ from this one only in where a teaser was cut."""
    near = {owner.mention_id: owner for owner in known[opening.teaser]}
    if opening.is_teaser:
        near |= {owner.mention_id: owner for owner in known[opening.whole]}
    elif near:
        # A teaser stands for one whole sentence, or it would hide later edits beyond its cut.
        for owner in known[opening.whole]:
            near.pop(owner.mention_id, None)
    ids = [mention_id for mention_id, owner in near.items() if owner.covers(mention)][-500:]
    if not ids:
        return {}
    stored = connection.execute(select(mentions.c.id, mentions.c.sentence).where(mentions.c.id.in_(ids)))
    return {row.id: near[row.id] for row in stored if teasers.are_one(mention.sentence, row.sentence)}


def _known(
    connection: Connection, job: str, found: Sequence[Mention], openings: Sequence[teasers.Opening | None]
) -> dict[bytes, list[_Known]]:
    known: dict[bytes, list[_Known]] = defaultdict(list)
    wanted = {key for mention in found for key in (mention.text_key, mention.page_key)}
    wanted.update(key for opening in openings if opening for key in (opening.teaser, opening.whole))
    for part in chunks(list(wanted)):
        for row in connection.execute(_KEYS, {"job": job, "keys": part}):
            known[row.key].append(_Known((row.span_start, row.span_end), row.mention_id, row.kept))
    return known


def _keep(connection: Connection, copy: Copy | None) -> str | None:
    if copy is None:
        return None
    digest = hashlib.sha256(copy.body).hexdigest()
    row = {name: getattr(copy, name) for name in ("body", "media_type", "extension", "encoding")}
    connection.execute(_upserts(connection).copy, row | {"digest": digest})
    return digest


def _row(run: Run, page: Page, mention: Mention, now: float) -> dict[str, object]:
    title = mention.title or page.title
    texts = {name: getattr(mention, name) for name in ("url", "left", "match", "right", "sentence", "output")}
    return texts | {
        "job": run.job,
        "run_id": run.id,
        "found_at": now,
        "title": title,
        "page_url": page.url,
        "search": "\n".join(map(searchable, (mention.sentence, title, mention.output or ""))),
        "rule": RULE_VERSION,
        "block": mention.block,
    }


def _remember(
    connection: Connection,
    job: str,
    page: Page,
    keys: set[tuple[bytes, int, int, int]],
    seen: set[int],
    now: float,
) -> None:
    rows = [dict(zip(mention_keys.c.keys(), (job, *key), strict=True)) for key in keys]
    connection.execute(_upserts(connection).key, rows)
    if seen:
        places = [{"mention_id": id_, "page_id": page.id, "first_seen": now} for id_ in seen]
        connection.execute(_upserts(connection).sighting, places)


def _count(connection: Connection, job: str, count: int, silent: bool, now: float) -> None:
    connection.execute(_ADD_TO_TOTALS, {"job": job, "new": count, "new_unread": 0 if silent else count})
    connection.execute(_upserts(connection).hour, {"job": job, "hour": int(now // 3600), "mentions": count})
