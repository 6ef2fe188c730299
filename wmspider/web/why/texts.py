"""The text that is asked about: pasted, from the archive, or downloaded. It runs in the bounded process."""

from __future__ import annotations

from typing import NamedTuple

from wmspider.errors import Message, WmspiderError
from wmspider.job import Job
from wmspider.job.query import Query
from wmspider.job.topic import Topic, sees
from wmspider.search.article import ArticleText
from wmspider.search.explanation import Question, Report, explain, plain_blocks
from wmspider.search.piecewise import without_tags
from wmspider.text.urls import canonical_url
from wmspider.web.why.queries import LONGEST_TEXT


class Source(NamedTuple):
    """A pasted text, or else the article at `url`."""

    pasted: str
    url: str
    database: str
    may_download: bool


class Text(NamedTuple):
    """`blocks` have a text and a role. `notes` say where it came from, and what stood in the way."""

    blocks: list[tuple[str, str]]
    notes: list[str]


def answer(question: Question, owner: Query | None, source: Source) -> tuple[Report, list[str]]:
    """The report, and notes on the text. `owner` is the job or topic whose `question` it is."""
    if source.url:
        found = _archived(source.url, owner, source.database)
        if not (found or source.may_download):
            raise WmspiderError(Message("the archive has no article at this address; paste its text"))
        blocks, notes = found or _downloaded(source.url, owner)
    else:
        blocks, notes = plain_blocks(source.pasted.splitlines()), []
        question = Question(question.tree, question.options, None, question.folder)
    if sum(len(text) for text, _ in blocks) > LONGEST_TEXT:
        raise WmspiderError(
            Message("the text is longer than the limit of 200,000 characters; paste a part of it")
        )
    return explain(question, [(without_tags(text), role) for text, role in blocks]), notes


def _archived(url: str, owner: Query | None, database: str) -> Text | None:
    from wmspider.store import Store
    from wmspider.store.archive import articles

    jobs = owner.jobs if isinstance(owner, Topic) else (owner.name,) if owner else ()
    keys = [articles.address_key(private, canonical_url(url) or url) for private in ("", *jobs)]
    with Store(database) as store, store.read() as connection:
        article = next((found for key in keys for found, _ in articles.at(connection, key).values()), None)
        if article is None:
            return None
        content = articles.version(connection, article.version_id).content
        text = ArticleText(content.title, content.blocks, articles.comments_of(connection, article.id)[1])
        readers = articles.readers(connection, article.id)
    notes: list[str] = [Message("This is the article as the archive has it, without the rest of its page.")]
    if owner and not any(sees(jobs, job, private=bool(article.owner)) for job in readers):
        notes.append(
            Message(
                "{name} does not see it, as it was read only by: {jobs}.",
                name=owner.name,
                jobs=", ".join(readers),
            )
        )
    if article.partial:
        notes.append(Message("Only its beginning could be read, as behind a paywall."))
    return Text(list(zip(text.texts, text.roles, strict=True)), notes)


def _downloaded(url: str, owner: Query | None) -> Text:
    from wmspider.net.fetch import fetch
    from wmspider.run.reading import read_document, with_roles

    job = owner if isinstance(owner, Job) else None
    # Without the job: its credentials must not go to an address typed here.
    body, content_type, url = fetch(url)
    blocks, notes = with_roles(job, read_document(job, body, url, content_type), url)
    return Text(
        blocks,
        [Message("The archive has no article at this address, so the page was downloaded now."), *notes],
    )
