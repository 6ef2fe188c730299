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

    from wmspider.extract.article import Article


def page_mentions(
    page: PageSearch,
    query: str,
    blocks: Sequence[Block],
    limits: Limits,
    *,
    url: str,
    base: str,
    ignore: Sequence[regex.Pattern[str]] = (),
    article: Article | None = None,
) -> list[Mention]:
    """The query's mentions in the `blocks` that were searched. Marks its result as cut if some do not fit."""
    result, quota = page.results[query], Quota(limits)
    if not result.matches:
        return []
    places = (at for at, text in enumerate(page.texts) if text in result.matches)
    # A block that is repeated counts once in each of its roles, and for each page that it points to.
    matched = {
        (normalized(blocks[at]), article and (article.roles[at], article.targets.get(at))): at
        for at in places
    }
    mentions = [
        mention
        for (block, _), at in matched.items()
        for mention in find_mentions(
            url,
            block,
            quota.take(result.matches[page.texts[at]]),
            base=base,
            ignore=ignore,
            article=article,
            index=at,
        )
    ]
    if quota.is_exceeded and result.cut is not Cut.STOPPED:
        result.cut = Cut.MATCHES
    return mentions
