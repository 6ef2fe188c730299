"""Pages. A page counts as seen only once it has been committed with its mentions and their alerts."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update

from wmspider.items import Copy, Mention
from wmspider.store import runs, sightings
from wmspider.store.database import Store, chunks, upsert
from wmspider.store.sightings import Alerting
from wmspider.store.tables.crawling import bookmarks, pages


@dataclass(frozen=True, slots=True)
class PageState:
    """What is known of a page. `revision` and `text_hash` are None if it was never read."""

    url: str
    etag: str | None
    last_modified: str | None
    revision: str | None
    text_hash: bytes | None
    first_seen: float
    checked_at: float
    changed_at: float
    failures: int


@dataclass(frozen=True, slots=True)
class Read:
    """A page whose text was matched. `mentions` are all that it holds, new or not."""

    url: str
    title: str
    blocks: Sequence[str]
    text_hash: bytes
    revision: str
    mentions: Sequence[Mention] = ()
    copy: Copy | None = None
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True)
class Unchanged:
    """A page whose text is as stored. What is None stays as stored too."""

    url: str
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True)
class Failed:
    """A page that could not be read. What was stored of it stays."""

    url: str


Visit = Read | Unchanged | Failed
_STATE = select(*(pages.c[field.name] for field in fields(PageState))).where(pages.c.job == bindparam("job"))
_STATES_OF = _STATE.where(pages.c.url_key.in_(bindparam("keys", expanding=True)))
_THE_PAGE = (pages.c.job == bindparam("the_job")) & (pages.c.url_key == bindparam("the_key"))
_RECHECK = (
    update(pages)
    .where(_THE_PAGE)
    .values(
        checked_at=bindparam("now"),
        failures=0,
        **{
            name: func.coalesce(bindparam(f"new_{name}", type_=pages.c[name].type), pages.c[name])
            for name in ("links", "etag", "last_modified")
        },
    )
)


def _key(url: str) -> bytes:
    return hashlib.blake2b(url.encode(errors="surrogatepass"), digest_size=16).digest()


def _json(links: Any) -> bytes | None:
    return None if links is None else json.dumps(links).encode()


def states(store: Store, job: str, urls: Sequence[str] | None = None) -> dict[str, PageState]:
    """The known pages among `urls`, or all of the job's, by URL."""
    with store.read() as connection:
        if urls is None:
            rows = list(connection.execute(_STATE, {"job": job}))
        else:
            rows = []
            for part in chunks(urls):
                rows += connection.execute(_STATES_OF, {"job": job, "keys": [_key(url) for url in part]})
    return {row.url: PageState(*row) for row in rows}


def links(store: Store, job: str, url: str) -> Any:
    """The JSON value stored as the page's links, or None."""
    with store.read() as connection:
        stored = connection.scalar(
            select(pages.c.links).where(_THE_PAGE), {"the_job": job, "the_key": _key(url)}
        )
    return json.loads(stored) if stored else None


def commit(
    store: Store,
    run: runs.Run,
    visits: Sequence[Visit],
    alerting: Alerting,
    marks: Mapping[str, str] | None = None,
) -> list[list[Mention]]:
    """Store the visits, their mentions, outbox rows and bookmarks, all or none.

    Returns each visit's new mentions. Raises RunLost if the run no longer holds its job.
    """
    now = store.clock()
    new: list[list[Mention]] = []
    with store.write() as connection:
        runs.hold(connection, run)
        for visit in visits:
            if isinstance(visit, Read):
                page = _write(connection, run.job, visit, now)
                new.append(sightings.record(connection, run, page, visit.mentions, alerting, now))
            else:
                _check(connection, run.job, visit, now)
                new.append([])
        for name, value in (marks or {}).items():
            mark = upsert(connection, bookmarks).values(job=run.job, name=name, value=value)
            connection.execute(
                mark.on_conflict_do_update(index_elements=["job", "name"], set_={"value": value})
            )
    return new


def _new_row(job: str, url: str, now: float) -> dict[str, object]:
    return {"job": job, "url_key": _key(url), "url": url} | dict.fromkeys(
        ("first_seen", "checked_at", "changed_at"), now
    )


def _write(connection: Connection, job: str, page: Read, now: float) -> sightings.Page:
    row = _new_row(job, page.url, now) | {
        "etag": page.etag,
        "last_modified": page.last_modified,
        "revision": page.revision,
        "text_hash": page.text_hash,
        "failures": 0,
        "title": page.title,
        "links": _json(page.links),
        "text": "\n".join(page.blocks).encode(errors="replace"),
    }
    statement = upsert(connection, pages)
    renewed = {name: statement.excluded[name] for name in row if name not in ("job", "url_key", "first_seen")}
    statement = statement.on_conflict_do_update(index_elements=["job", "url_key"], set_=renewed)
    page_id = connection.execute(statement.returning(pages.c.id), row).scalar_one()
    return sightings.Page(page_id, page.url, page.title, page.copy)


def _check(connection: Connection, job: str, visit: Unchanged | Failed, now: float) -> None:
    if isinstance(visit, Unchanged):
        renewed = {"new_links": _json(visit.links), "new_etag": visit.etag}
        place = {"the_job": job, "the_key": _key(visit.url), "now": now}
        connection.execute(_RECHECK, place | renewed | {"new_last_modified": visit.last_modified})
        return
    failure = upsert(connection, pages).values(_new_row(job, visit.url, now) | {"failures": 1})
    again = {"checked_at": now, "failures": pages.c.failures + 1}
    connection.execute(failure.on_conflict_do_update(index_elements=["job", "url_key"], set_=again))


def bookmark(store: Store, job: str, name: str) -> str | None:
    query = select(bookmarks.c.value).where(bookmarks.c.job == job, bookmarks.c.name == name)
    with store.read() as connection:
        value: str | None = connection.scalar(query)
    return value


def texts(store: Store, job: str) -> Iterator[tuple[str, str, list[str]]]:
    """The URL, title and blocks of each stored page, newest first, in bounded memory."""
    query = select(pages.c.id, pages.c.url, pages.c.title, pages.c.text)
    query = query.where(pages.c.job == job, pages.c.text.is_not(None))
    with store.read() as connection:
        ids = list(
            connection.scalars(select(pages.c.id).where(pages.c.job == job).order_by(pages.c.id.desc()))
        )
    for part in chunks(ids, 100):
        with store.read() as connection:
            rows = connection.execute(query.where(pages.c.id.in_(part)).order_by(pages.c.id.desc())).all()
        yield from ((row.url, row.title, row.text.decode().split("\n")) for row in rows if row.text)
