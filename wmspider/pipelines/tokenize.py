"""Tokens, for the blocks that are still to be searched."""

from __future__ import annotations

from wmspider.pipelines.stage import Stage, briefly, for_topics
from wmspider.run.page import PageItem


class Tokenize(Stage):
    async def process_page(self, page: PageItem) -> None:
        briefly(self.searcher.tokenize, page)
        if self.topics and page.topics:
            await for_topics(self.topics.tokenize, page.topics)
