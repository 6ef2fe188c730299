"""Filling a store without a crawl."""

import hashlib
import re

from wmspider.items import Copy, Mention
from wmspider.store.crawling import pages, runs
from wmspider.store.findings.sightings import Alerting
from wmspider.store.visits import commit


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
    return pages.Read(
        url, title, blocks, _key(*blocks), "r1", found, Copy(body, "text/html", ".html", "utf-8")
    )


def record(store, *visits, job="news", **alerting):
    """One whole run that commits these visits. Returns the new mentions."""
    run = runs.start(store, job)
    new = [each for found in commit(store, run, visits, Alerting(**alerting)) for each in found]
    runs.finish(store, run, "done", runs.Counts(pages=len(visits), mentions=len(new)))
    return new
