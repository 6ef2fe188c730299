"""The crawl state of pages. `store.visits` commits it together with what a page gave."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, func, literal, or_, select, update

from wmspider.items import Copy, Fault, Mention
from wmspider.store.database import Store, chunks, insert_new, upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.crawling import bookmarks, pages


@dataclass(frozen=True, slots=True)
class PageState:
    """What is known of a page. `revision` is None if it was never read, or last only in part.

    For a page that was only seen, `changed_at` is its place in the backlog. The table explains the rest.
    """

    url: str
    etag: str | None
    last_modified: str | None
    revision: str | None
    text_hash: bytes | None
    first_seen: float
    checked_at: float
    changed_at: float
    failures: int
    level: int | None = None
    fault: str | None = None
    read_at: float | None = None
    watched_since: float | None = None
    in_baseline: bool = False
    clipped_article: int | None = None
    is_trusted: bool | None = None
    has_links: bool = False


@dataclass(frozen=True, slots=True)
class Read:
    """A page whose text was matched. `mentions` are all that it holds, new or not.

    The page counts as changed if the last four bytes of `text_hash` have, or if it gives a new mention. Empty
    `links` are stored as none. A page that `is_partial` may hold more, so none of its mentions counts as
    gone. With no `revision` it also counts as failed, and so stays due. The mentions of a page that
    `is_silent` send no alert. `is_validator_wrong`: the page has changed under the same ETag and
    Last-Modified.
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
    fault: Fault | None = None
    cause: str = ""
    is_silent: bool = False
    is_validator_wrong: bool = False


@dataclass(frozen=True, slots=True)
class Unchanged:
    """A page whose text is as stored. With no `links` and no validators, those stay as stored too."""

    url: str
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None
    is_validator_wrong: bool = False


@dataclass(frozen=True, slots=True)
class Failed:
    """A page that could not be read. What was stored of it stays."""

    url: str
    fault: Fault = Fault.ERROR
    cause: str = ""


class Link(NamedTuple):
    """A page that was seen, and not read. `date` is its place in the backlog, where the latest go first."""

    url: str
    level: int | None
    date: float
    in_baseline: bool = False
    fault: Fault = Fault.NOT_REACHED
    cause: str = ""
    is_trusted: bool = False


@dataclass(frozen=True, slots=True)
class Seen:
    """Links that the page at `url` or an earlier one gave. Those that are stored already stay as they are."""

    url: str
    links: Sequence[Link]


_STATE = select(*(pages.c[field.name] for field in fields(PageState)[:-1]), pages.c.links.is_not(None)).where(
    pages.c.job == bindparam("job")
)
_STATES_OF = _STATE.where(pages.c.url_key.in_(bindparam("keys", expanding=True)))
_THE_PAGE = (pages.c.job == bindparam("the_job")) & (pages.c.url_key == bindparam("the_key"))
_UNCHANGED = (
    update(pages)
    .where(_THE_PAGE)
    .values(
        # What was noted of a page that was read still holds. A failure is over.
        {name: case((pages.c.failures == 0, pages.c[name])) for name in ("fault", "cause")}
        | {"failures": literal(0)}
    )
)
_WATCH = Prepared(update(pages).where(pages.c.id == bindparam("page")))
_LINKS = select(pages.c.links).where(_THE_PAGE)
_OF_READ_PAGES = (Fault.SHELL, Fault.UNSELECTED, Fault.NO_TEXT, Fault.DOUBTFUL)
_RENEWED = (
    "etag",
    "last_modified",
    "revision",
    "text_hash",
    "checked_at",
    "title",
    "links",
    "fault",
    "cause",
    "read_at",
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


def unsettled(store: Store, job: str, *, read_since: float, watched_since: float) -> list[PageState]:
    """The pages that may be worth a request with no link to them, the latest first.

    They were never read, were first read after `read_since` and have a fault, or gave something new after
    `watched_since`.
    """
    faults = [fault for fault in Fault if fault not in (Fault.NOT_TEXT, Fault.IGNORED)]
    faulty = pages.c.fault.in_(faults) & (pages.c.revision.is_(None) | (pages.c.first_seen > read_since))
    found: dict[str, PageState] = {}
    with store.read() as connection:
        for condition in (faulty, pages.c.watched_since > watched_since):
            rows = connection.execute(_STATE.where(condition, pages.c.level.is_not(None)), {"job": job})
            found |= {row.url: PageState(*row) for row in rows}
    return sorted(found.values(), key=lambda page: (-page.changed_at, page.level))


def trim_unread(store: Store, job: str, keep: int) -> int:
    """Forget all but the first `keep` pages of the backlog. Returns how many that was."""
    unread = select(pages.c.id).where(pages.c.job == job, pages.c.fault == Fault.NOT_REACHED)
    last = unread.order_by(pages.c.changed_at.desc(), pages.c.level).offset(keep)
    with store.write() as connection:
        return connection.execute(delete(pages).where(pages.c.id.in_(last))).rowcount


def links(store: Store, job: str, url: str) -> Any:
    """The JSON value stored as the page's links, or None."""
    with store.read() as connection:
        stored = connection.scalar(_LINKS, {"the_job": job, "the_key": url_key(url)})
    return json.loads(stored) if stored else None


def redirect_target(stored_links: Any) -> str | None:
    """Where a page with no text and these links leads."""
    beside = stored_links.get("beside", []) if stored_links and not stored_links.get("below") else []
    return beside[0] if len(beside) == 1 else None


def _new_row(job: str, url: str, now: float) -> dict[str, object]:
    return {"job": job, "url_key": url_key(url), "url": url} | dict.fromkeys(
        ("first_seen", "checked_at", "changed_at"), now
    )


def write(connection: Connection, job: str, page: Read, now: float) -> int:
    """Store a page that was read. Returns its id."""
    row = _new_row(job, page.url, now) | {
        "etag": page.etag,
        "last_modified": page.last_modified,
        "revision": page.revision,
        "text_hash": page.text_hash,
        "failures": 0,
        "title": page.title,
        "links": _json(page.links),
        "fault": page.fault,
        "cause": page.cause or None,
        "read_at": None if page.is_validator_wrong else now,
        "watched_since": now if page.mentions else None,
    }
    page_id: int = _page_upsert(connection, row)[0][0]
    return page_id


def watch(connection: Connection, page_id: int, now: float) -> None:
    """The page has given something new: it counts as changed, and is checked for `watch` from now."""
    _WATCH(connection, {"page": page_id, "changed_at": now, "watched_since": now})


def read_again(connection: Connection, page_id: int) -> None:
    """Make the page due, and count its next answer as changed."""
    connection.execute(update(pages).where(pages.c.id == page_id).values(revision=""))


@Prepared
def _page_upsert(connection: Connection) -> Any:
    statement = upsert(connection, pages)
    new, old = statement.excluded, pages.c
    renewed: dict[str, Any] = {name: new[name] for name in _RENEWED} | {
        "failures": case((new.revision.is_(None), old.failures), else_=0),
        "first_seen": case((old.text_hash.is_(None), new.first_seen), else_=old.first_seen),
        "changed_at": case(
            (_ending(old.text_hash) == _ending(new.text_hash), old.changed_at), else_=new.changed_at
        ),
        "watched_since": func.coalesce(old.watched_since, new.watched_since),
    }
    statement = statement.on_conflict_do_update(index_elements=["job", "url_key"], set_=renewed)
    return statement.returning(old.id)


@Prepared
def _failure_upsert(connection: Connection) -> Any:
    statement = upsert(connection, pages)
    again: dict[str, Any] = {name: statement.excluded[name] for name in ("checked_at", "fault", "cause")}
    # The count of a page that is gone is of those answers alone.
    has_just_gone = (statement.excluded.fault == Fault.GONE) & pages.c.fault.is_distinct_from(Fault.GONE)
    again["failures"] = case((has_just_gone, 1), else_=pages.c.failures + 1)
    # The failure takes the place of a doubt about the page, so its next answer must be judged anew.
    was_in_doubt = or_(*(pages.c.fault == fault for fault in _OF_READ_PAGES)) & pages.c.revision.is_not(None)
    again["revision"] = case((was_in_doubt, ""), else_=pages.c.revision)
    return statement.on_conflict_do_update(index_elements=["job", "url_key"], set_=again)


def _ending(text_hash: ColumnElement[bytes]) -> ColumnElement[bytes]:
    return func.substr(text_hash, func.length(text_hash) - 3)


def check(connection: Connection, job: str, visit: Unchanged | Failed | Seen, now: float) -> None:
    """Store a visit that brought no new text."""
    if isinstance(visit, Seen):
        insert_new(connection, pages, [_link_row(job, link, now) for link in visit.links])
    elif isinstance(visit, Failed):
        failure = {"failures": 1, "fault": visit.fault, "cause": visit.cause or None}
        _failure_upsert(connection, _new_row(job, visit.url, now) | failure)
    else:
        row: dict[str, object] = {"the_job": job, "the_key": url_key(visit.url), "checked_at": now}
        if visit.links is not None:
            row["links"] = _json(visit.links)
        if visit.links is not None or visit.etag or visit.last_modified:
            row |= {"etag": visit.etag, "last_modified": visit.last_modified}
            row["read_at"] = None if visit.is_validator_wrong else now
        connection.execute(_UNCHANGED, row)


def _link_row(job: str, link: Link, now: float) -> dict[str, object]:
    return _new_row(job, link.url, now) | {
        "changed_at": link.date,
        "level": link.level,
        "in_baseline": link.in_baseline,
        "is_trusted": link.is_trusted,
        "fault": link.fault,
        "cause": link.cause or None,
        "failures": int(link.fault is not Fault.NOT_REACHED),
    }


def bookmark(store: Store, job: str, name: str) -> str | None:
    query = select(bookmarks.c.value).where(bookmarks.c.job == job, bookmarks.c.name == name)
    with store.read() as connection:
        value: str | None = connection.scalar(query)
    return value
