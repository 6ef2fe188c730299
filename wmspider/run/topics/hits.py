"""A verdict as the store takes it."""

from __future__ import annotations

from wmspider.search.article import ArticleText, quotes
from wmspider.search.query import Verdict
from wmspider.store.clips.reading import ClipMention
from wmspider.store.clips.writing import Hit, Policy

MAX_MENTIONS = 1000  # that a clip keeps


def hit(policy: Policy, text: ArticleText, verdict: Verdict) -> Hit:
    left, kept = MAX_MENTIONS, {}
    for at, matches in sorted(verdict.matches.items()):
        kept[at] = matches[:left]
        left -= len(kept[at])
    found = [ClipMention(**each) for each in quotes(text, {at: each for at, each in kept.items() if each})]
    # A match may be too long to keep. The article is a clip all the same, and shows its beginning.
    return Hit(
        policy, found or [ClipMention("", "", text.texts[0][:200], text.texts[0][:200], None, text.roles[0])]
    )
