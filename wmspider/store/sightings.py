"""Telling a page's new mentions from the known ones, within the page's transaction."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from wmspider.items import Copy, Mention
from wmspider.mentions import RULE_VERSION
from wmspider.store import outbox
from wmspider.store.database import chunks, upsert
from wmspider.store.mentions import searchable
from wmspider.store.runs import Run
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


def record(
    connection: Connection, run: Run, page: Page, found: Sequence[Mention], alerting: Alerting, now: float
) -> list[Mention]:
    """Make `found` the page's current sightings, and queue an alert for each new one. Returns those."""
    connection.execute(_ALL_GONE, {"page": page.id, "now": now})
    if not found:
        return []
    known = _known(connection, run.job, found)
    new: dict[int, Mention] = {}
    seen: set[int] = set()
    keys: set[tuple[bytes, int, int, int]] = set()
    digest = None
    for mention in found:
        deciding = known[mention.page_key] + ([] if alerting.once_per_page else known[mention.text_key])
        owners = {owner.mention_id: owner for owner in deciding if owner.covers(mention)}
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
            if owner.kept:
                seen.add(owner.mention_id)
    _remember(connection, run.job, page, keys, seen, now)
    if new:
        _count(connection, run.job, len(new), alerting.silent, now)
        if not alerting.silent:
            outbox.enqueue(connection, run.job, run.id, alerting.routes, list(new), now)
    return list(new.values())


def _known(connection: Connection, job: str, found: Sequence[Mention]) -> dict[bytes, list[_Known]]:
    known: dict[bytes, list[_Known]] = defaultdict(list)
    for part in chunks(list({key for mention in found for key in (mention.text_key, mention.page_key)})):
        for row in connection.execute(_KEYS, {"job": job, "keys": part}):
            known[row.key].append(_Known((row.span_start, row.span_end), row.mention_id, row.kept))
    return known


def _keep(connection: Connection, copy: Copy | None) -> str | None:
    if copy is None:
        return None
    digest = hashlib.sha256(copy.body).hexdigest()
    row = {name: getattr(copy, name) for name in ("body", "media_type", "extension", "encoding")}
    connection.execute(upsert(connection, copies).on_conflict_do_nothing(), row | {"digest": digest})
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
    connection.execute(upsert(connection, mention_keys).on_conflict_do_nothing(), rows)
    if seen:
        back = upsert(connection, sightings).on_conflict_do_update(
            index_elements=["mention_id", "page_id"], set_={"gone_at": None}
        )
        connection.execute(back, [{"mention_id": id_, "page_id": page.id, "first_seen": now} for id_ in seen])


def _count(connection: Connection, job: str, count: int, silent: bool, now: float) -> None:
    totals = {"mentions": jobs.c.mentions + count, "unread": jobs.c.unread + (0 if silent else count)}
    connection.execute(update(jobs).where(jobs.c.name == job).values(totals))
    hour = upsert(connection, activity).values(job=job, hour=int(now // 3600), mentions=count)
    more = {"mentions": activity.c.mentions + count}
    connection.execute(hour.on_conflict_do_update(index_elements=["job", "hour"], set_=more))
