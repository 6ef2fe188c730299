"""Storing a page's mentions, their keys and their alerts, within the page's transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection, Insert, bindparam, insert, select, update

from wmspider.items import Copy, Mention
from wmspider.mentions import RULE_VERSION
from wmspider.mentions.decide import Known, decide, keys_to_look_up
from wmspider.store.crawling.runs import Run
from wmspider.store.database import chunks, upsert
from wmspider.store.delivery import outbox
from wmspider.store.findings import copies, reads, targets
from wmspider.store.prepared import Prepared
from wmspider.store.tables.base import shortened
from wmspider.store.tables.crawling import jobs
from wmspider.store.tables.findings import activity, mention_keys, mentions, sightings
from wmspider.text.folding import fold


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
    is_partial: bool


_KEYS = (
    select(*list(mention_keys.c)[1:], mentions.c.sentence)
    .outerjoin(mentions, mentions.c.id == mention_keys.c.mention_id)
    .where(mention_keys.c.job == bindparam("job"))
)
_MOST_OWNERS = 500
_OF_KEYS = _KEYS.where(mention_keys.c.key.in_(bindparam("keys", expanding=True))).limit(_MOST_OWNERS)
_OF_KEY = _KEYS.where(mention_keys.c.key == bindparam("key"))
_OF_KEY_AFTER = (
    _OF_KEY.where(mention_keys.c.span_start > bindparam("start"))
    .order_by(mention_keys.c.span_start)
    .limit(20)
)
_LONGEST = (
    _OF_KEY.where(mention_keys.c.span_start == bindparam("start"))
    .order_by(mention_keys.c.span_end.desc())
    .limit(1)
)
_ALL_GONE = Prepared(
    update(sightings)
    .where(sightings.c.page_id == bindparam("page"), sightings.c.gone_at.is_(None))
    .values(gone_at=bindparam("now"))
)
_INSERT = Prepared(insert(mentions).returning(mentions.c.id))
_ADD_KEY = Prepared.insert_new(mention_keys)
_ADD_TO_TOTALS = Prepared(
    update(jobs)
    .where(jobs.c.name == bindparam("job"))
    .values(mentions=jobs.c.mentions + bindparam("new"), unread=jobs.c.unread + bindparam("new_unread"))
)


@Prepared
def _add_sighting(connection: Connection) -> Insert:
    return upsert(connection, sightings).on_conflict_do_update(
        index_elements=["mention_id", "page_id"], set_={"gone_at": None}
    )


@Prepared
def _add_activity(connection: Connection) -> Insert:
    hour = upsert(connection, activity)
    total = activity.c.mentions + hour.excluded.mentions
    return hour.on_conflict_do_update(index_elements=["job", "hour"], set_={"mentions": total})


def record(
    connection: Connection,
    run: Run,
    page: Page,
    found: Sequence[Mention],
    alerting: Alerting,
    facts_of: Callable[[str], targets.Facts],
    now: float,
) -> tuple[list[Mention], dict[int, list[Mention]]]:
    """Make `found` the page's sightings, and queue an alert for each new one.

    Returns the new ones, with what `facts_of` tells of their URLs, and by id the places of the others.
    """
    if not page.is_partial:
        _ALL_GONE(connection, {"page": page.id, "now": now})
    if not found:
        return [], {}
    known = _known(connection, run.job, keys_to_look_up(found, once_per_page=alerting.once_per_page))
    new, keys, seen = decide(found, known, once_per_page=alerting.once_per_page)
    shared = {"job": run.job, "run_id": run.id, "found_at": now, "is_read": alerting.silent}
    shared["copy"] = copies.keep(connection, page.copy) if new and page.copy else None
    elsewhere = {mention.url for mention in new.values()} - {page.url}
    awaited = {url: targets.awaited_page(connection, run.job, url) for url in elsewhere}
    ids = {}
    for at, mention in new.items():
        facts = facts_of(mention.url)
        own = (each.role for each in seen[at] if each.role in targets.OWN_ROLES and each.url == mention.url)
        new[at] = mention = replace(mention, role=next(own, mention.role), **facts._asdict())
        row = shared | _row(page, mention) | facts.row() | {"awaited_page": awaited.get(mention.url)}
        ids[at] = _INSERT(connection, row)[0][0]
    rows = [(run.job, *key[:3], ids.get(key.mention_id, key.mention_id)) for key in keys]
    _ADD_KEY.each(connection, [dict(zip(mention_keys.c.keys(), row, strict=True)) for row in rows])
    places = [{"mention_id": ids.get(at, at), "page_id": page.id, "first_seen": now} for at in seen]
    _add_sighting.each(connection, places)
    if new:
        _count(connection, run.job, len(new), alerting.silent, now)
        if not alerting.silent:
            reads.add_unread(connection, ids.values())
            outbox.enqueue(connection, run.job, run.id, alerting.routes, list(ids.values()), now)
    return list(new.values()), {at: places for at, places in seen.items() if at not in new}


def _known(connection: Connection, job: str, keys: set[bytes]) -> Iterator[Known]:
    """The keys' owners. A footer stored with `once_per = "page"` has one for each page, and a few will do."""
    for part in chunks(list(keys), 100):
        rows = connection.execute(_OF_KEYS, {"job": job, "keys": part}).all()
        if len(rows) < _MOST_OWNERS:
            yield from map(Known._make, rows)
            continue
        for key in part:
            after = {"job": job, "key": key, "start": -1}
            while rows := connection.execute(_OF_KEY_AFTER, after).all():
                yield from map(Known._make, rows)
                # The rest of this start's owners are skipped, but for the one that reaches furthest.
                after["start"] = rows[-1].span_start
                yield Known._make(connection.execute(_LONGEST, after).one())


def _row(page: Page, mention: Mention) -> dict[str, object]:
    title = shortened(mention.title or page.title)
    names = ("url", "left", "match", "right", "sentence", "output", "block", "role")
    search = "\n".join(map(fold, (mention.sentence, title, mention.output or "")))
    row = {"title": title, "page_url": page.url, "search": search, "rule": RULE_VERSION}
    return row | {name: getattr(mention, name) for name in names}


def _count(connection: Connection, job: str, count: int, silent: bool, now: float) -> None:
    _ADD_TO_TOTALS(connection, {"job": job, "new": count, "new_unread": 0 if silent else count})
    _add_activity(connection, {"job": job, "hour": int(now // 3600), "mentions": count})
