"""A page's whole text, for `wmspider search` and the workbench. What its article holds is stored once."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from sqlalchemy import Connection, Insert, bindparam, select

from wmspider.store.archive.content import OWN_ROLES, Content, Extent, Found, StoredBlock
from wmspider.store.archive.writing import Kept, PageText, Writer
from wmspider.store.crawling.pages import url_key
from wmspider.store.database import Store, chunks, upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import page_texts, versions
from wmspider.store.tables.base import shortened
from wmspider.store.tables.crawling import pages

if TYPE_CHECKING:
    from wmspider.extract import Block
    from wmspider.extract.article import Article

_LONGEST_LINK = 2000
_DIGEST = Prepared(select(page_texts.c.digest).where(page_texts.c.page_id == bindparam("page")))


@Prepared
def _set_text(connection: Connection) -> Insert:
    row = upsert(connection, page_texts)
    changes = {name: row.excluded[name] for name in ("version_id", "digest", "text")}
    return row.on_conflict_do_update(index_elements=["page_id"], set_=changes)


def found_on(url: str, article: Article, texts: Sequence[str], base: str | None) -> Found:
    """The article of the page at `url`. `texts` is the normalized text of each of its blocks.

    With no `base`, links are left out.
    """
    blocks = [
        StoredBlock(text, role, _links(block, base) if block.links and base is not None else ())
        for block, role, text in zip(article.blocks, article.roles, texts, strict=True)
        if role in OWN_ROLES and text
    ]
    comments = [text for role, text in zip(article.roles, texts, strict=True) if role == "comment" and text]
    return Found(
        url,
        article.url,
        Content(shortened(article.title), blocks, has_more=article.next_page is not None),
        Extent.PARTIAL if article.partial else Extent.WHOLE,
        article.published,
        article.authors,
        comments,
        article.next_page,
        article.is_article,
    )


def _links(block: Block, base: str) -> list[tuple[str, str]]:
    links = []
    for href, text in block.links:
        try:
            target = href if href.startswith(("http://", "https://")) else _absolute(href.strip(), base)
        except ValueError:
            continue
        if target.startswith("http") and len(target) <= _LONGEST_LINK:
            links.append((target, " ".join(text.split())))
    return links


def _absolute(href: str, base: str) -> str:
    if href[:1] == "/" and href[1:2] != "/" and "/." not in href:  # the usual case, at a tenth of the cost
        return "/".join(base.split("/", 3)[:3]) + href
    return urljoin(base, href)


def keep(writer: Writer, page_id: int, texts: Sequence[str], found: Found | None) -> Kept | None:
    """Store a page's text and its article."""
    kept, digest = None, b""
    if found and (found.content.blocks or found.comments):
        own = "\n".join([found.content.title, found.next_page or "", *found.content.texts()])
        digest = hashlib.blake2b(own.encode(errors="replace"), digest_size=8).digest()
        page = PageText(
            texts,
            earlier=lambda: _stored_blocks(writer.connection, page_id),
            is_unchanged=lambda: (digest,) in _DIGEST(writer.connection, {"page": page_id}),
        )
        kept = writer.keep(found, page)
    numbers = {text: f"\t{at}" for at, text in enumerate(kept.version.content.texts())} if kept else {}
    lines = list(filter(None, texts))
    text = "\n".join(map(numbers.get, lines, lines)).encode(errors="replace")
    row = {"page_id": page_id, "version_id": kept and kept.version.id, "digest": digest if kept else b""}
    _set_text(writer.connection, row | {"text": text})
    return kept


def _stored_blocks(connection: Connection, page_id: int) -> list[str]:
    query = select(page_texts.c.text, versions.c.content).outerjoin_from(page_texts, versions)
    row = connection.execute(query.where(page_texts.c.page_id == page_id)).first()
    return _blocks(*row) if row else []


def _blocks(text: bytes, content: bytes | None) -> list[str]:
    own = Content.from_bytes(content).texts() if content else []
    return [own[int(line)] if own and line.startswith("\t") else line for line in text.decode().split("\n")]


def is_empty(store: Store, job: str, url: str) -> bool:
    query = select(page_texts.c.text).join(pages).where(pages.c.job == job, pages.c.url_key == url_key(url))
    with store.read() as connection:
        return not connection.scalar(query)


def of_job(store: Store, job: str) -> Iterator[tuple[str, str, list[str]]]:
    """The URL, title and blocks of each stored page, newest first, in bounded memory."""
    query = select(pages.c.url, pages.c.title, page_texts.c.text, versions.c.content)
    query = query.join_from(pages, page_texts).outerjoin(versions, versions.c.id == page_texts.c.version_id)
    with store.read() as connection:
        ids = connection.scalars(
            select(pages.c.id).where(pages.c.job == job).order_by(pages.c.id.desc())
        ).all()
    for part in chunks(ids, 100):
        with store.read() as connection:
            rows = connection.execute(query.where(pages.c.id.in_(part)).order_by(pages.c.id.desc())).all()
        for url, title, text, content in rows:
            if text:
                yield url, title, _blocks(text, content)
