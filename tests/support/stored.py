"""Filling a store without a crawl."""

import dataclasses
import hashlib
import re

from wmspider.extract import Block, Document
from wmspider.extract.article import Article, Role
from wmspider.fst import Match
from wmspider.items import Copy, Mention
from wmspider.mentions import find_mentions
from wmspider.store.archive import entries
from wmspider.store.archive.writing import Archiving
from wmspider.store.crawling import runs
from wmspider.store.findings.sightings import Alerting
from wmspider.store.visits import Read, commit


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now


def _key(*parts):
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=16).digest()


def mention(url, sentence, match=r"(Boris )?Tadić\w*", *, block=None, output=None):
    found = re.search(match, sentence)
    block = block or sentence
    return Mention(
        left=sentence[: found.start()],
        match=found[0],
        right=sentence[found.end() :],
        sentence=sentence,
        output=output,
        url=url,
        title=None,
        block=block,
        text_key=_key("text", block, sentence),
        page_key=_key("page", url, sentence),
        span=found.span(),
    )


def read(url, *sentences, title="Vesti"):
    """A visit to a page that holds these sentences, or ready-made mentions."""
    found = [mention(url, sentence) if isinstance(sentence, str) else sentence for sentence in sentences]
    blocks = [each.block for each in found]
    body = "".join(f"<p>{block}</p>" for block in blocks).encode(errors="replace")
    return Read(url, title, blocks, _key(*blocks), "r1", found, Copy(body, "text/html", ".html", "utf-8"))


@dataclasses.dataclass(frozen=True, slots=True)
class ArticleRead(Read):
    """It keeps its article, for the tests that search it."""

    article: Article | None = None


def article(url, *blocks, title="Vest", canonical=None, is_article=True, kind="html", **fields):
    """A visit to a page, with a mention for each "Tadić". A block is its text, or (role, text[, target])."""
    blocks = [("body", each) if isinstance(each, str) else each for each in blocks]
    texts, roles = [each[1] for each in blocks], [Role(each[0]) for each in blocks]
    targets = {at: each[2] for at, each in enumerate(blocks) if each[2:]}
    raw = [
        Block(text, entry=(targets[at], title) if kind == "feed" else None) for at, text in enumerate(texts)
    ]
    document = Document(kind, "text/html", ".html", url, blocks=raw, entries=fields.pop("entries", {}))
    page = Article(is_article, canonical or url, title, blocks=raw, roles=roles, targets=targets, **fields)
    found = []
    for at, block in enumerate(raw):
        matches = [Match(*each.span(), None) for each in re.finditer(r"(?i)Tadić\w*", block.text)]
        found += find_mentions(url, block, matches, base=url, article=page, index=at)
    copy = Copy("\n".join([url, *texts]).encode(), "text/html", ".html", "utf-8")
    visit = ArticleRead(url, title, texts, _key(*texts), "r1", found, copy, article=page)
    return visit.with_article(document, page)


def record(store, *visits, job="news", archiving=None, **alerting):
    """One whole run that commits these visits. Returns the new mentions."""
    run = runs.start(store, job)
    archiving = archiving or Archiving()
    new = [
        each for found in commit(store, run, visits, Alerting(**alerting), {}, archiving) for each in found
    ]
    entries.settle(store, run, archiving)
    runs.finish(store, run, "done", runs.Counts(pages=len(visits), mentions=len(new)))
    return new
