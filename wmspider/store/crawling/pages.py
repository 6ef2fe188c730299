"""The crawl state of pages. `store.visits` commits it together with what a page gave."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select, update

from wmspider.items import Copy, Mention
from wmspider.store.database import Store, chunks, upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.crawling import bookmarks, pages

if TYPE_CHECKING:
    from wmspider.extract import Document
    from wmspider.extract.article import Article


@dataclass(frozen=True, slots=True)
class PageState:
    """What is known of a page. `revision` is None if it was never read, or last only in part."""

    url: str
    etag: str | None
    last_modified: str | None
    revision: str | None
    text_hash: bytes | None
    first_seen: float
    checked_at: float
    changed_at: float
    failures: int
    has_links: bool = False


@dataclass(frozen=True, slots=True)
class Read:
    """A page whose text was matched. `mentions` are all that it holds, new or not.

    The page counts as changed if the last four bytes of `text_hash` have, or if it gives a new mention.
    Empty `links` are stored as none. A page that `is_partial` may hold more, so none of its mentions counts
    as gone. With no `revision` it also counts as failed, and so stays due. With an `article`, `blocks` has
    the normalized text of each of its blocks, even an empty one.
    """

    url: str
    title: str
    blocks: Sequence[str]
    text_hash: bytes
    revision: str | None
    mentions: Sequence[Mention] = ()
    copy: Copy | None = None
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None
    is_partial: bool = False
    document: Document | None = None
    article: Article | None = None


@dataclass(frozen=True, slots=True)
class Unchanged:
    """A page whose text is as stored. With no `links` and no validators, those stay as stored too."""

    url: str
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True)
class Failed:
    """A page that could not be read. What was stored of it stays."""

    url: str


Visit = Read | Unchanged | Failed
_STATE = select(*(pages.c[field.name] for field in fields(PageState)[:-1]), pages.c.links.is_not(None)).where(
    pages.c.job == bindparam("job")
)
_STATES_OF = _STATE.where(pages.c.url_key.in_(bindparam("keys", expanding=True)))
_THE_PAGE = (pages.c.job == bindparam("the_job")) & (pages.c.url_key == bindparam("the_key"))
_UPDATE = update(pages).where(_THE_PAGE)
_LINKS = select(pages.c.links).where(_THE_PAGE)
_RENEWED = (
    "etag",
    "last_modified",
    "revision",
    "text_hash",
    "checked_at",
    "title",
    "links",
)


def url_key(url: str) -> bytes:
    return hashlib.blake2b(url.encode(errors="surrogatepass"), digest_size=16).digest()


def _json(links: Any) -> bytes | None:
    return json.dumps(links).encode() if links else None


def states(store: Store, job: str, urls: Sequence[str] | None = None) -> dict[str, PageState]:
    """The known pages among `urls`, or all of the job's, by URL."""
    rows: list[Any]
    with store.read() as connection:
        if urls is None:
            rows = list(connection.execute(_STATE, {"job": job}))
        else:
            rows = []
            for part in chunks(urls):
                rows += connection.execute(_STATES_OF, {"job": job, "keys": [url_key(url) for url in part]})
    return {row.url: PageState(*row) for row in rows}


def never_read(store: Store, job: str, *, since: float, most_failures: int) -> list[str]:
    """The URLs that have failed on every try, the last of which came after `since`."""
    query = select(pages.c.url).where(
        pages.c.job == job,
        pages.c.checked_at > since,
        pages.c.revision.is_(None),
        pages.c.failures <= most_failures,
    )
    with store.read() as connection:
        return list(connection.scalars(query))


def links(store: Store, job: str, url: str) -> Any:
    """The JSON value stored as the page's links, or None."""
    with store.read() as connection:
        stored = connection.scalar(_LINKS, {"the_job": job, "the_key": url_key(url)})
    return json.loads(stored) if stored else None


def _new_row(job: str, url: str, now: float) -> dict[str, object]:
    return {"job": job, "url_key": url_key(url), "url": url} | dict.fromkeys(
        ("first_seen", "checked_at", "changed_at"), now
    )


def write(connection: Connection, job: str, page: Read, now: float) -> tuple[int, float]:
    """Store a page that was read. Returns its id and the time of its last change."""
    row = _new_row(job, page.url, now) | {
        "etag": page.etag,
        "last_modified": page.last_modified,
        "revision": page.revision,
        "text_hash": page.text_hash,
        "failures": 0,
        "title": page.title,
        "links": _json(page.links),
    }
    page_id, changed_at = _page_upsert(connection, row)[0]
    return page_id, changed_at


def mark_changed(connection: Connection, page_id: int, now: float) -> None:
    connection.execute(update(pages).where(pages.c.id == page_id).values(changed_at=now))


def read_again(connection: Connection, page_id: int) -> None:
    """Make the page due, and count its next answer as changed."""
    connection.execute(update(pages).where(pages.c.id == page_id).values(revision=""))


@Prepared
def _page_upsert(connection: Connection) -> Any:
    statement = upsert(connection, pages)
    new = statement.excluded
    same = _ending(pages.c.text_hash) == _ending(new.text_hash)
    renewed: dict[str, Any] = {name: new[name] for name in _RENEWED}
    renewed["failures"] = case((new.revision.is_(None), pages.c.failures), else_=0)
    renewed["changed_at"] = case((same, pages.c.changed_at), else_=new.changed_at)
    statement = statement.on_conflict_do_update(index_elements=["job", "url_key"], set_=renewed)
    return statement.returning(pages.c.id, pages.c.changed_at)


def _ending(text_hash: ColumnElement[bytes]) -> ColumnElement[bytes]:
    return func.substr(text_hash, func.length(text_hash) - 3)


def check(connection: Connection, job: str, visit: Unchanged | Failed, now: float) -> None:
    if isinstance(visit, Unchanged):
        row: dict[str, object] = {
            "the_job": job,
            "the_key": url_key(visit.url),
            "checked_at": now,
            "failures": 0,
        }
        if visit.links is not None:
            row["links"] = _json(visit.links)
        if visit.links is not None or visit.etag or visit.last_modified:
            row |= {"etag": visit.etag, "last_modified": visit.last_modified}
        connection.execute(_UPDATE, row)
        return
    failure = upsert(connection, pages).values(_new_row(job, visit.url, now) | {"failures": 1})
    again = {"checked_at": now, "failures": pages.c.failures + 1}
    connection.execute(failure.on_conflict_do_update(index_elements=["job", "url_key"], set_=again))


def bookmark(store: Store, job: str, name: str) -> str | None:
    query = select(bookmarks.c.value).where(bookmarks.c.job == job, bookmarks.c.name == name)
    with store.read() as connection:
        value: str | None = connection.scalar(query)
    return value
