"""Putting what a job has read in the archive, within the transaction of its pages."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, Self
from urllib.parse import urlsplit

from sqlalchemy import Connection, Insert, Table, bindparam, delete, insert, select, update

from wmspider.mentions.volatile import stable_text
from wmspider.store.archive import articles as stored
from wmspider.store.archive import revising
from wmspider.store.archive.articles import StoredArticle, Version, address_key
from wmspider.store.archive.content import Content, Extent, Found
from wmspider.store.archive.repeated import RepeatedText
from wmspider.store.database import upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import addresses, articles, comments, readings, versions
from wmspider.text.folding import fold

if TYPE_CHECKING:
    import regex

    from wmspider.job import Job

MAX_PAGES = 100  # of one article
_LOCK = 0x776D6172
_COPY_HOST = re.compile(r"\A(?:m|amp|mobile)\.(?=.+\.)")
_PORT = re.compile(r":\d+\Z")
_SLUG = re.compile(r"(?<=/)(?:[^/_-]*[_-]){2}[^/]*")
_NUMBER = re.compile(r"(?<![^/_-])(?!(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?)?(?!\d))\d{4,}")  # no date
_ADD = {table: Prepared(insert(table).returning(table.c.id)) for table in (articles, versions, readings)}
_UPDATE = update(articles).where(articles.c.id == bindparam("the_id"))
_LAST_READING = Prepared(
    select(readings.c.version_id, readings.c.comments)
    .where(readings.c.article_id == bindparam("article"), readings.c.job == bindparam("job"))
    .order_by(readings.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class Archiving:
    """How a job's articles are kept. A private job shares none, and sees none of another's."""

    outlet: str | None = None
    private: bool = False
    ignore: Sequence[str] = ()

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(job.outlet, job.is_private, job.ignore)


class Kept(NamedTuple):
    """An article after a reading. `reading_id` is None if the job has met nothing new in it."""

    article: StoredArticle
    version: Version
    reading_id: int | None


class _Match(NamedTuple):
    article: StoredArticle
    version: Version
    part: int
    is_retitled: bool = False


@Prepared
def _set_address(connection: Connection) -> Insert:
    row = upsert(connection, addresses)
    changes = {"article_id": row.excluded.article_id, "part": row.excluded.part}
    return row.on_conflict_do_update(index_elements=["key"], set_=changes)


@Prepared
def _set_comments(connection: Connection) -> Insert:
    row = upsert(connection, comments)
    changes = {name: row.excluded[name] for name in ("count", "text")}
    return row.on_conflict_do_update(index_elements=["article_id"], set_=changes)


def lock(connection: Connection) -> None:
    """Shut out the archive's other writers until the transaction ends, as SQLite does by itself.

    Take it after a job's own lock. Two jobs that meet the same articles in different orders would deadlock
    on row locks.
    """
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")


@lru_cache(maxsize=16)
def host_of(url: str) -> str:
    """Empty for a file or a mail."""
    return (urlsplit(url).hostname or "").removeprefix("www.") if url.startswith("http") else ""


def _site(url: str) -> str:
    """Empty for a file or a mail. Another port is another outlet, whose reprint is an article of its own."""
    host = _COPY_HOST.sub("", host_of(url))
    return host and host + "".join(_PORT.findall(urlsplit(url).netloc))


class Writer:
    """One job's writes to the archive in one transaction. Call `close` before it ends."""

    def __init__(self, connection: Connection, job: str, archiving: Archiving, now: float) -> None:
        self.connection, self.job, self.archiving, self.now = connection, job, archiving, now
        self.owner = job if archiving.private else ""
        self._repeated: dict[str, RepeatedText] = {}
        lock(connection)

    def close(self) -> None:
        for each in self._repeated.values():
            each.save(self.connection)

    def key(self, address: str) -> bytes:
        return address_key(self.owner, address)

    def outlet(self, url: str) -> str:
        return self.archiving.outlet or host_of(url) or self.job

    def article_at(self, url: str) -> StoredArticle | None:
        return next((article for article, _ in stored.at(self.connection, self.key(url)).values()), None)

    def keep(self, found: Found, is_unchanged: Callable[[], bool] = lambda: False) -> Kept | None:
        """Add the article, or revise it. Returns None for a page that is neither one nor a part of one.

        `is_unchanged` tells whether the job read this text here last time. It then makes no version,
        so that jobs with different selectors do not undo each other's.
        """
        source, canonical = self.key(found.source), self.key(found.url)
        text, following = self._text_key(found), self.key(found.next_page) if found.next_page else None
        numbered = self._number_key(found)
        known = stored.at(self.connection, *filter(None, (source, canonical, text, numbered, following)))
        match = self._match(found, [known.get(key or b"") for key in (source, canonical, text, numbered)])
        if match is None and not found.is_article:
            return None
        if canonical in known and (match is None or known[canonical][0].id != match.article.id):
            # Some sites name one address, such as a section's, on every page.
            found, canonical = replace(found, url=found.source), source
        part = match.part if match else 1
        parts = dict.fromkeys(filter(None, (source, canonical, text, numbered)), 1) if part == 1 else {}
        read_before = None
        if following and following not in (source, canonical) and part < MAX_PAGES:
            read_before = self._read_as_first_page(found, known.get(following))
            if following not in known or read_before:
                parts[following] = part + 1
        elif found.content.has_more:
            found = replace(found, content=replace(found.content, has_more=False))
        if match:
            article, version = self._revise(found, match, read_before, is_unchanged())
        else:
            article, version = self._add(found, read_before)
        if read_before:
            self._join(read_before.article_id, article.id, part)
        for key, number in parts.items():
            if key not in known or (known[key][0].id, known[key][1]) != (article.id, number):
                _set_address(self.connection, {"key": key, "article_id": article.id, "part": number})
        count = self._add_comments(article.id, found.comments, is_first=match is None)
        return Kept(article, version, self._note_reading(found, version, count, is_first=match is None))

    def _text_key(self, found: Found) -> bytes | None:
        """What leads from a print or AMP copy with no canonical link to its article."""
        site, title = _site(found.url), fold(found.content.title[:300])
        longest = max(found.content.texts(), key=len, default="")
        return self.key(f"{site}\n{title}\n{longest}") if site and title and found.is_article else None

    def _number_key(self, found: Found) -> bytes | None:
        """What leads to an article whose new title has given it a new address, with the same number."""
        site, parts = _site(found.url), urlsplit(found.url)
        path, slugs = _SLUG.subn(lambda slug: " ".join(_NUMBER.findall(slug[0])), parts.path)
        is_numbered = site and slugs and found.is_article and _NUMBER.search(path)
        return self.key(f"{site}\n{path}?{parts.query}") if is_numbered else None

    def _match(self, found: Found, candidates: Sequence[tuple[StoredArticle, int] | None]) -> _Match | None:
        """The stored article that `found` is, by its own address, the canonical one, its text or number."""
        by_source, by_canonical, by_text, by_number = candidates
        if by_source and by_source[1] > 1:
            return _Match(
                by_source[0], stored.version(self.connection, by_source[0].version_id), by_source[1]
            )
        if not found.is_article:
            return None
        for article in dict.fromkeys(
            each[0] for each in (by_canonical, by_source, by_text, by_number) if each
        ):
            version = stored.version(self.connection, article.version_id)
            if any(each and each[0] == article for each in (by_canonical, by_source)):
                is_it = _is_own_page(found, article) or _resembles(found.content, version.content)
            else:
                days = {date[:10] for date in (found.published, article.published) if date}
                is_it = len(days) < 2 and revising.shared(found.content, version.content) >= 0.8
            if is_it:
                is_moved = not by_canonical and by_number is not None and by_number[0] == article
                return _Match(
                    article, version, 1, is_moved and fold(found.content.title) != fold(article.title)
                )
        return None

    def _read_as_first_page(self, found: Found, known: tuple[StoredArticle, int] | None) -> Version | None:
        """The next page's text, if that was read first and so taken for an article of its own."""
        if known and known[1] == 1 and (known[0].source or known[0].url) == found.next_page:
            version = stored.version(self.connection, known[0].version_id)
            # Pages that lead in a circle end at one that already holds this one.
            return None if revising.shared(found.content, version.content) > 0.8 else version
        return None

    def _join(self, page_id: int, article_id: int, pages_before: int) -> None:
        """Make a later page's addresses lead to the whole. Its own article, with no reading, is hidden."""
        later = (addresses.c.article_id == page_id, addresses.c.part > 1)
        moved = {"article_id": article_id, "part": addresses.c.part + pages_before}
        self.connection.execute(update(addresses).where(*later).values(moved))
        if page_id != article_id:
            for table in (addresses, readings):
                self.connection.execute(delete(table).where(table.c.article_id == page_id))

    def _add(self, found: Found, following: Version | None) -> tuple[StoredArticle, Version]:
        row = self._facts(found, self.now) | {"owner": self.owner, "first_seen": self.now}
        article_id = self._insert(articles, row)
        content = found.content
        if following:
            content = revising.with_pages(content, following.content, 2)
        version = self._add_version(article_id, found, content, is_migrated=found.extent is Extent.MIGRATED)
        if repeated := self._repeated_on(found.url):
            repeated.add(found.content)
        return StoredArticle(id=article_id, version_id=version.id, **row), version  # type: ignore[arg-type]

    def _revise(
        self, found: Found, match: _Match, following: Version | None, is_unchanged: bool
    ) -> tuple[StoredArticle, Version]:
        article, version, part, is_retitled = match
        if found.extent is Extent.MIGRATED:
            return article, version
        is_first_page = following is not None and following.article_id == article.id
        is_main = part == 1 and (is_first_page or _is_main(found, article, is_retitled))
        if is_unchanged and found.extent == article.extent and not following:
            content = version.content
        elif is_main or part > 1:
            content = revising.with_page(version.content, found.content, part)
        else:
            content = revising.with_copy(version.content, found.content)
        if following:
            content = revising.with_pages(content, following.content, part + 1)
        gets_roles = is_main and article.extent != found.extent
        if gets_roles or not revising.is_same(version.content, content, self.stable):
            is_old = article.extent == Extent.MIGRATED and not revising.adds_prose(version.content, content)
            version = self._add_version(article.id, found, content, is_migrated=is_old)
        known = {
            "published": found.published or article.published,
            "authors": found.authors or article.authors,
        }
        if not is_main:
            known = {name: getattr(article, name) or value for name, value in known.items()}
        facts = self._facts(replace(found, **known), article.first_seen)  # type: ignore[arg-type]
        if not is_main:
            facts = {name: facts[name] for name in ("published", "dated_at", "authors", "outlet")}
        if not self.archiving.outlet:
            del facts["outlet"]  # another job may have named it
        revised = replace(article, **facts)  # type: ignore[arg-type]
        if revised != article:
            self.connection.execute(_UPDATE, facts | {"the_id": article.id})
        return replace(revised, version_id=version.id), version

    def _facts(self, found: Found, first_seen: float) -> dict[str, object]:
        return {
            "url": found.url,
            "source": None if found.source == found.url else found.source,
            "outlet": self.outlet(found.url),
            "title": found.content.title,
            "published": found.published,
            "authors": found.authors,
            "extent": found.extent.value,
            "dated_at": _timestamp(found.published) if found.published else first_seen,
        }

    def _add_version(self, article_id: int, found: Found, content: Content, *, is_migrated: bool) -> Version:
        if repeated := self._repeated_on(found.url):
            content = repeated.marked(content)
        row = {"article_id": article_id, "created_at": self.now, "is_migrated": is_migrated}
        version_id = self._insert(versions, row | {"content": content.to_bytes()})
        return Version(version_id, article_id, self.now, is_migrated, content)

    def _repeated_on(self, url: str) -> RepeatedText | None:
        if (host := host_of(url)) and host not in self._repeated:
            self._repeated[host] = RepeatedText(self.connection, self.owner, host)
        return self._repeated.get(host)

    def _add_comments(self, article_id: int, found: Sequence[str], *, is_first: bool) -> int:
        count, known = (0, []) if is_first else stored.comments_of(self.connection, article_id)
        if new := revising.new_comments(known, found[-revising.MAX_COMMENTS :], self.stable):
            count += len(new)
            text = "\n".join([*known, *new][-2 * revising.MAX_COMMENTS :]).encode(errors="replace")
            row = {"article_id": article_id, "count": count, "text": text}
            _set_comments(self.connection, row)
        return count

    def _note_reading(self, found: Found, version: Version, count: int, *, is_first: bool) -> int | None:
        which = {"article": version.article_id, "job": self.job}
        last = None if is_first else next(iter(_LAST_READING(self.connection, which)), None)
        if last and last == (version.id, count):
            return None
        gets_roles = last is not None and version.is_migrated and last[0] != version.id
        row = {"job": self.job, "article_id": version.article_id, "version_id": version.id, "comments": count}
        is_new = not (found.extent is Extent.MIGRATED or gets_roles)
        return self._insert(readings, row | {"read_at": self.now, "is_new": is_new})

    def _insert(self, table: Table, row: dict[str, object]) -> int:
        return int(_ADD[table](self.connection, row)[0][0])

    @cached_property
    def _ignore(self) -> list[regex.Pattern[str]]:
        from wmspider.job.values import compile_pattern

        return list(map(compile_pattern, self.archiving.ignore))

    def stable(self, text: str) -> str:
        """The text without counters, relative times and what the job ignores."""
        return stable_text(text, self._ignore)


def _is_own_page(found: Found, article: StoredArticle) -> bool:
    """Whether the article came from this address, which does not name another one now."""
    return found.source in (article.url, article.source) and (
        found.url in (article.url, found.source)
        or (article.source is None and article.extent != Extent.WHOLE)
    )


def _resembles(one: Content, other: Content) -> bool:
    return bool(one.title and fold(one.title) == fold(other.title)) or revising.shared(one, other) >= 0.5


def _is_main(found: Found, article: StoredArticle, is_retitled: bool) -> bool:
    """Whether `found` takes the place of the article's text. Any other copy can only add to it."""
    if found.is_entry or (found.extent is Extent.PARTIAL and not article.partial):
        return False
    is_more = found.extent is Extent.WHOLE and article.extent != Extent.WHOLE
    return is_more or is_retitled or found.source in (article.url, article.source)


def _timestamp(published: str) -> float:
    moment = datetime.fromisoformat(published)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
