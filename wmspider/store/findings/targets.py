"""Giving a mention that a headline or a feed entry brought its article, once that page is read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, select, update

from wmspider.items import Copy, Mention
from wmspider.store.crawling import pages
from wmspider.store.crawling.runs import Run
from wmspider.store.database import chunks
from wmspider.store.delivery import outbox
from wmspider.store.findings import copies
from wmspider.store.tables import crawling, delivery
from wmspider.store.tables.findings import mentions, sightings
from wmspider.text.folding import fold

# In the order in which they name a sentence that has several.
OWN_ROLES = ("title", "lead", "body", "caption")
# The concatenation keeps the planner off the job's indexes, which would have it read every mention.
_AWAITED = select(mentions.c.id, mentions.c.awaited_page).where(
    mentions.c.awaited_page.in_(bindparam("keys", expanding=True)),
    mentions.c.job.concat("") == bindparam("job"),
)
_NOT_OWN = select(mentions.c.id, mentions.c.awaited_page).where(
    mentions.c.id.in_(bindparam("ids", expanding=True)),
    mentions.c.role.is_(None) | mentions.c.role.in_(["teaser", "furniture"]),
)
_SAVING_ALERTS = select(*delivery.outbox.c["mention_id", "batch_id", "recipient"]).where(
    delivery.outbox.c.mention_id.in_(bindparam("ids", expanding=True)),
    delivery.outbox.c.channel == "location",
)
_UPDATE = update(mentions).where(mentions.c.id == bindparam("the_id"))
# A headline in its sidebar is a sighting too, of a mention that saved another page.
_IS_SAVED = exists().where(
    sightings.c.page_id == crawling.pages.c.id,
    mentions.c.id == sightings.c.mention_id,
    (mentions.c.page_url == crawling.pages.c.url)
    | ((mentions.c.url == crawling.pages.c.url) & mentions.c.article_copy.is_not(None)),
)
_WAS_READ = select(crawling.pages.c.id, _IS_SAVED.label("is_saved")).where(
    crawling.pages.c.job == bindparam("job"),
    crawling.pages.c.url_key == bindparam("key"),
    crawling.pages.c.revision.is_not(None),
)


class Facts(NamedTuple):
    """What a mention tells of its article."""

    outlet: str
    published: str | None = None
    authors: tuple[str, ...] = ()

    def row(self) -> dict[str, object]:
        return self._asdict() | {"author_search": fold(" ".join(self.authors)[:500])}


class ReadPage(NamedTuple):
    """`urls` are the address that it was read at and its canonical one. `facts` is None for a listing."""

    urls: Collection[str]
    copy: Copy
    facts: Facts | None


def awaited_page(connection: Connection, job: str, url: str) -> bytes | None:
    """The key of the page that a new mention points to, unless that has been saved for a mention of its own.

    A page that was read before, and gave none, is read again so that it can be saved.
    """
    key = pages.url_key(url)
    if page := connection.execute(_WAS_READ, {"job": job, "key": key}).first():
        if page.is_saved:
            return None
        pages.read_again(connection, page.id)
    return key


def redirect_awaited(connection: Connection, job: str, url: str, target: str) -> None:
    """The mentions that wait for `url` now wait for its `target`."""
    if rows := connection.execute(_AWAITED, {"job": job, "keys": [pages.url_key(url)]}).all():
        key = awaited_page(connection, job, target)
        connection.execute(_UPDATE, [{"the_id": row.id, "awaited_page": key} for row in rows])


def note_roles(
    connection: Connection, run: Run, page: ReadPage, seen: Mapping[int, Sequence[Mention]], now: float
) -> None:
    """A teaser's sentence that is found in its article is the article's from now on."""
    roles = {
        mention_id: min(own, key=OWN_ROLES.index)
        for mention_id, places in seen.items()
        if (own := [each.role for each in places if each.role in OWN_ROLES])
    }
    for part in chunks(list(roles) if page.facts else ()):
        if rows := connection.execute(_NOT_OWN, {"ids": part}).all():
            connection.execute(_UPDATE, [{"the_id": row.id, "role": roles[row.id]} for row in rows])
            # Its link may have led here through a redirect.
            _attach(connection, run, page, [row.id for row in rows if row.awaited_page], now)


def attach_awaited(connection: Connection, run: Run, read: Sequence[ReadPage], now: float) -> None:
    by_key = {pages.url_key(url): page for page in read for url in page.urls}
    waiting: dict[bytes, list[int]] = {}
    for part in chunks(list(by_key)):
        for mention_id, key in connection.execute(_AWAITED, {"job": run.job, "keys": part}):
            waiting.setdefault(key, []).append(mention_id)
    for key, ids in waiting.items():
        _attach(connection, run, by_key[key], ids, now)


def _attach(connection: Connection, run: Run, page: ReadPage, ids: Sequence[int], now: float) -> None:
    if not ids:
        return
    digest = copies.keep(connection, page.copy)
    changes = {"article_copy": digest, "awaited_page": None}
    known = {name: value for name, value in page.facts.row().items() if value} if page.facts else {}
    connection.execute(_UPDATE, [changes | known | {"the_id": each} for each in ids])
    # An alert that has not left yet takes the article with it. So do the article's own alerts.
    rows = connection.execute(_SAVING_ALERTS, {"ids": ids[:500]}).all()
    own = select(mentions.c.job).where(mentions.c.copy == digest)
    if rows and all(row.batch_id for row in rows) and run.job not in connection.scalars(own).all():
        route = outbox.Route("location", rows[0].recipient)
        outbox.enqueue(connection, run.job, run.id, [route], [rows[0].mention_id], now)
