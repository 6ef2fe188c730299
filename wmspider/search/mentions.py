"""A page's matches as mentions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wmspider.extract import Block, normalized
from wmspider.items import Mention
from wmspider.mentions import find_mentions
from wmspider.search.limits import Cut, Limits, Quota
from wmspider.search.searcher import PageSearch

if TYPE_CHECKING:
    import regex


def page_mentions(
    page: PageSearch,
    query: str,
    blocks: Sequence[Block],
    limits: Limits,
    *,
    url: str,
    base: str,
    ignore: Sequence[regex.Pattern[str]] = (),
) -> list[Mention]:
    """The query's mentions in the `blocks` that were searched. Marks its result as cut if some do not fit."""
    result, quota = page.results[query], Quota(limits)
    if not result.matches:
        return []
    pairs = zip(blocks, page.texts, strict=True)
    matched = {normalized(block): result.matches[text] for block, text in pairs if text in result.matches}
    mentions = [
        mention
        for block, matches in matched.items()
        for mention in find_mentions(url, block, quota.take(matches), base=base, ignore=ignore)
    ]
    if quota.is_exceeded and result.cut is not Cut.STOPPED:
        result.cut = Cut.MATCHES
    return mentions
