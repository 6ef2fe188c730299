"""Filling a store with clips, without a crawl."""

import dataclasses

from tests.support.stored import article
from wmspider.store.clips.reading import ClipMention
from wmspider.store.clips.recording import Searched, searched_text
from wmspider.store.clips.writing import Hit, Policy


def clipped(url, *blocks, topics=("tadic",), **fields):
    """A visit as `stored.article` makes it, whose "Tadić" satisfies the topics: names or policies."""
    visit = article(url, *blocks, **fields)
    mentions = [ClipMention(m.left, m.match, m.right, m.sentence, m.output, m.role) for m in visit.mentions]
    hits = [Hit(Policy(topic) if isinstance(topic, str) else topic, mentions) for topic in topics]
    return dataclasses.replace(visit, mentions=(), topics=Searched(searched_text(visit.found.content), hits))
