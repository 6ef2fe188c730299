"""A clip of an article that a topic has missed, by its address."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from wmspider.alerts.topics import policy
from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.items import Copy
from wmspider.job import Job, load_job
from wmspider.job.topic import Topic, load_topic
from wmspider.net.addresses import private_address_of, site_of
from wmspider.run.topics.clipping import PATIENT
from wmspider.run.topics.hits import hit
from wmspider.search.article import ArticleText
from wmspider.search.query import Queries
from wmspider.store import Store
from wmspider.store.archive import articles, texts
from wmspider.store.archive.articles import StoredArticle
from wmspider.store.clips import by_hand
from wmspider.store.clips.by_hand import Downloaded
from wmspider.store.clips.writing import Hit
from wmspider.text.normalize import normalize_text
from wmspider.text.urls import canonical_url


class Missed(NamedTuple):
    """`holds` says whether the topic's query finds the article."""

    article: StoredArticle | Downloaded
    hit: Hit
    holds: bool


class Added(NamedTuple):
    clip_id: int
    is_new: bool
    holds: bool


def read(home: Home, database: str, name: str, address: str, may_be_private: bool) -> Missed:
    """The archive's article, or else the page, and what the topic finds in it. Nothing is stored.

    Without `may_be_private`, a private address is read only where a shared job already reads it.
    """
    topic, url = load_topic(home, name), canonical_url(address)
    if url is None:
        raise WmspiderError(Message("give an address that starts with http:// or https://"))
    article: StoredArticle | Downloaded
    if archived := _archived(database, topic, url):
        article, text = archived
    else:
        article = _downloaded(home, address, url, may_be_private)
        content = article.found.content
        text = ArticleText(content.title, content.blocks, article.found.comments)
    verdict = Queries(home, PATIENT).build(topic).search(text)
    return Missed(article, hit(policy(topic), text, verdict), bool(verdict.holds))


def add(store: Store, missed: Missed, actor: str) -> Added:
    """The clip is held or alerts as any of its topic does. One that exists, even rejected, is left alone."""
    return Added(*by_hand.add(store, missed.article, missed.hit, actor), missed.holds)


def _archived(database: str, topic: Topic, url: str) -> tuple[StoredArticle, ArticleText] | None:
    keys = [articles.address_key(owner, url) for owner in (*topic.jobs, "")]
    with Store(database) as store, store.read() as connection:
        for article, _ in (found for key in keys for found in articles.at(connection, key).values()):
            content = articles.version(connection, article.version_id).content
            text = ArticleText(content.title, content.blocks, articles.comments_of(connection, article.id)[1])
            if text.texts:
                return article, text
    return None


def _job_of(home: Home, url: str) -> Job | None:
    """A shared job that reads the same site."""
    for name in home.job_files():
        with suppress(WmspiderError):
            job = load_job(home, name)
            if not job.is_private and site_of(url) in map(site_of, job.url):
                return job
    return None


def _downloaded(home: Home, address: str, url: str, may_be_private: bool) -> Downloaded:
    from wmspider.extract.article import read_article
    from wmspider.net.fetch import fetch
    from wmspider.run.reading import read_document, selectors_of

    job = _job_of(home, url)
    is_trusted = may_be_private or job is not None
    # The download checks again, by the address that it really connects to.
    if not is_trusted and private_address_of(urlsplit(url).hostname or ""):
        raise WmspiderError(
            Message("only an admin may add an article from a private address that no job reads")
        )
    # Without the job: its credentials must not go to an address typed here.
    body, content_type, reached = fetch(address, trusted=is_trusted)
    url = canonical_url(reached) or url
    job = job if job and site_of(url) in map(site_of, job.url) else None
    document = read_document(job, body, url, content_type)
    page = read_article(document, url, selectors=selectors_of(job))
    found = texts.found_on(url, page, [normalize_text(block.text) for block in page.blocks], url)
    if page.obstacle or not found.content.blocks:
        raise WmspiderError(Message("no article can be read on this page"), path=url)
    copy = Copy(body, document.media_type, document.extension, document.encoding)
    return Downloaded(found, copy, job.outlet if job else None)
