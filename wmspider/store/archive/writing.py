"""Putting what a job has read in the archive, within the transaction of its pages."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from sqlalchemy import Connection, Insert, Table, bindparam, delete, insert, select, update

from wmspider.mentions.volatile import stable_text
from wmspider.store.archive import articles as stored
from wmspider.store.archive import matching, revising
from wmspider.store.archive.articles import StoredArticle, Version, address_key
from wmspider.store.archive.content import Content, Extent, Found
from wmspider.store.archive.matching import Candidates, Clues, Match, host_of
from wmspider.store.archive.repeated import RepeatedText
from wmspider.store.database import upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import addresses, articles, comments, readings, versions
from wmspider.store.tables.clips import clips

if TYPE_CHECKING:
    import regex

    from wmspider.job import Job

MAX_PAGES = 100  # of one article
_LOCK = 0x776D6172
_ADD = {table: Prepared(insert(table).returning(table.c.id)) for table in (articles, versions, readings)}
_UPDATE = update(articles).where(articles.c.id == bindparam("the_id"))
_MOVE_CLIPS = Prepared(
    update(clips)
    .where(clips.c.article_id == bindparam("article"), clips.c.url == bindparam("old"))
    .values(url=bindparam("new"))
)
_LAST_READING = Prepared(
    select(readings.c.version_id, readings.c.comments)
    .where(readings.c.article_id == bindparam("article"), readings.c.job == bindparam("job"))
    .order_by(readings.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class Archiving:
    """How a job's articles are kept. A private job shares none, and sees none of another's.

    A job that `narrows` reads only a part of each page. One that `corrects` has selectors for its articles.
    """

    outlet: str | None = None
    private: bool = False
    ignore: Sequence[str] = ()
    narrows: bool = False
    corrects: bool = False

    @classmethod
    def of(cls, job: Job) -> Self:
        narrows, corrects = bool(job.select or job.remove), any(dict(job.article).values())
        return cls(job.outlet, job.is_private, job.ignore, narrows, corrects)


class PageText(NamedTuple):
    """All the blocks of a page, as the job reads it now and as it did last time.

    `is_unchanged` tells whether its article's text is the same as then.
    """

    blocks: Sequence[str] = ()
    earlier: Callable[[], Collection[str]] = tuple
    is_unchanged: Callable[[], bool] = bool


class Kept(NamedTuple):
    """An article after a reading. `reading_id` is None if the job has met nothing new in it."""

    article: StoredArticle
    version: Version
    reading_id: int | None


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

    def keep(self, found: Found, page: PageText | None = None) -> Kept | None:
        """Add the article, or revise it. Returns None for a page that is neither one nor a part of one.

        Text that the job read here last time makes no version, so that jobs with different selectors do
        not undo each other's.
        """
        page = page or PageText()
        keys, by, match = self._look_up(found, page, matching.clues_of(found))
        if match is None and by.source and found.source.startswith("mid:"):
            keys, by, match = self._look_up(found, page, matching.clues_of_second_mail(found))
        if match is None and not found.is_article:
            return None
        source, canonical, title, text, number, following = keys
        part, (later, its_part) = match.part if match else 1, by.next_page or (None, 0)
        is_post = later and its_part == 1 and matching.is_next_post(found, later)
        if is_post or following in (source, canonical) or part >= MAX_PAGES:
            following = None
        read_before = self._as_first_page(found, later) if following and later and its_part == 1 else None
        if not match and later and read_before and matching.shares_title(found, later):
            match = Match(later, read_before)  # so that it keeps its clips
        if by.canonical and not self._settle_canonical(found, by.canonical[0], match):
            found, canonical = replace(found, url=found.source), source
        is_title_free = not by.title or (match and by.title[0] == match.article)
        own = (source, canonical, title if is_title_free else text, number) if part == 1 else ()
        parts = dict.fromkeys(filter(None, own), 1)
        has_displaced_it = not match and by.source and by.source[0] == later
        if following and (not later or read_before or has_displaced_it):
            parts[following] = part + 1
        elif not following and found.content.has_more:
            found = replace(found, content=replace(found.content, has_more=False))
        if match:
            article, version = self._revise(found, match, read_before, page)
        else:
            article, version = self._add(found, read_before)
        if read_before:
            self._join(read_before.article_id, article.id, part)
        known = {key: (place[0].id, place[1]) for key, place in zip(keys, by, strict=True) if place}
        changed = [(key, n) for key, n in parts.items() if known.get(key) != (article.id, n)]
        rows = [{"key": key, "article_id": article.id, "part": n} for key, n in changed]
        _set_address.each(self.connection, rows)
        count = self._add_comments(article.id, found.comments, is_first=match is None)
        return Kept(article, version, self._note_reading(found, version, count, is_first=match is None))

    def _look_up(
        self, found: Found, page: PageText, clues: Clues
    ) -> tuple[list[bytes | None], Candidates, Match | None]:
        keys = [self.key(clue) if clue else None for clue in clues]
        known = stored.at(self.connection, *filter(None, keys))
        by = Candidates(*(known.get(key or b"") for key in keys))
        return keys, by, matching.match(found, page.blocks, by, self._version_of)

    def _version_of(self, article: StoredArticle) -> Version:
        return stored.version(self.connection, article.version_id)

    def _settle_canonical(self, found: Found, holder: StoredArticle, match: Match | None) -> bool:
        """Settle who has the address that the page names, which leads to `holder`. True if the page does.

        Some sites name one address, such as a section's, on every page. A holder that was read elsewhere
        has no better claim to it than this page, and goes back to where it was read, with its clips.
        """
        if match and match.article == holder:
            return holder.url != found.source
        if holder.url == found.url and holder.source and matching.untracked(holder.source) != holder.url:
            self.connection.execute(_UPDATE, {"the_id": holder.id, "url": holder.source, "source": None})
            _MOVE_CLIPS(self.connection, {"article": holder.id, "old": holder.url, "new": holder.source})
        return False

    def _as_first_page(self, found: Found, later: StoredArticle) -> Version | None:
        """The next page's text, if that was read first and so taken for an article of its own."""
        if later.page_url != found.next_page:
            return None
        version = self._version_of(later)
        # Pages that lead in a circle end at one that already holds this one.
        return None if revising.shared(found.content, version.content) > 0.8 else version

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
        self, found: Found, match: Match, following: Version | None, page: PageText
    ) -> tuple[StoredArticle, Version]:
        article, version, part, is_retitled = match
        if found.extent is Extent.MIGRATED:
            return article, version
        is_first_page = following is not None and following.article_id == article.id
        is_main = part == 1 and (is_first_page or _is_main(found, article, is_retitled))
        if not following and found.extent == article.extent and page.is_unchanged():
            content = version.content
        elif is_main or part > 1:
            content = revising.with_page(version.content, self._with_others_text(found, match, page), part)
        else:
            content = revising.with_copy(version.content, found.content)
            if found.extent is Extent.PARTIAL:
                is_its_own = _may_retitle(found, article, version.content)
                content = revising.with_title(content, found.content.title, is_its_own=is_its_own)
        if following:
            content = revising.with_pages(content, following.content, part + 1)
        gets_roles = is_main and article.extent != found.extent
        if gets_roles or not revising.is_same(version.content, content, self.stable):
            is_old = article.extent == Extent.MIGRATED and not revising.adds_prose(version.content, content)
            version = self._add_version(article.id, found, content, is_migrated=is_old)
        return self._update(replace(found, content=version.content), match, version, is_main), version

    def _update(self, found: Found, match: Match, version: Version, is_main: bool) -> StoredArticle:
        """Bring the article's facts up to date. A copy can only fill in a date or authors that it lacks."""
        article = match.article
        told = {name: value for name in ("published", "authors") if (value := getattr(found, name))}
        known = {name: value for name in ("published", "authors") if (value := getattr(article, name))}
        differs = any(known.get(name, value) != value for name, value in told.items())
        # Other facts beside the same text may be another job's correction.
        may_undo = differs and version is match.version and not self.archiving.corrects
        is_believed = is_main and not (may_undo and self._is_shared(article))
        found = replace(found, **(known | told if is_believed else told | known))
        facts = self._facts(found, article.first_seen)
        if not is_main:
            facts = {name: facts[name] for name in ("title", "published", "dated_at", "authors", "outlet")}
        if not self.archiving.outlet:
            del facts["outlet"]  # another job may have named it
        revised = replace(article, **facts)  # type: ignore[arg-type]
        if revised != article:
            self.connection.execute(_UPDATE, facts | {"the_id": article.id})
        return replace(revised, version_id=version.id)

    def _with_others_text(self, found: Found, match: Match, page: PageText) -> Content:
        """The page's article, and what other jobs have read of it that this one cannot tell to be gone."""
        current = match.version.content
        lost = {block.text for block in current.blocks if block.part == match.part}
        lost.difference_update(found.content.texts())
        # What still stands on the page may be the article's by another job's selectors.
        kept = set() if self.archiving.corrects else lost.intersection(page.blocks) - {current.title}
        if lost and self.archiving.narrows:
            kept |= lost.difference(page.blocks, page.earlier())
        if kept and match.article.extent == Extent.WHOLE and self._is_shared(match.article):
            return revising.retaining(found.content, current, kept)
        return found.content

    def _is_shared(self, article: StoredArticle) -> bool:
        return any(job != self.job for job in stored.readers(self.connection, article.id))

    def _facts(self, found: Found, first_seen: float) -> dict[str, object]:
        return {
            "url": found.url,
            "source": None if found.source == found.url else found.source,
            "outlet": self.outlet(found.url),
            "title": found.content.title,
            "published": found.published,
            "authors": found.authors,
            "extent": found.extent.value,
            "dated_at": matching.timestamp(found.published) if found.published else first_seen,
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


def _may_retitle(found: Found, article: StoredArticle, content: Content) -> bool:
    """For a partial reading, whose title may be a feed's own or a paywall's."""
    if found.is_entry:
        return article.partial
    return found.source in (article.url, article.source) and revising.shared(found.content, content) >= 0.5


def _is_main(found: Found, article: StoredArticle, is_retitled: bool) -> bool:
    """Whether `found` takes the place of the article's text. Any other copy can only add to it."""
    if found.is_entry or (found.extent is Extent.PARTIAL and not article.partial):
        return False
    is_more = found.extent is Extent.WHOLE and article.extent != Extent.WHOLE
    return is_more or is_retitled or found.source in (article.url, article.source)
