"""Dictionary entries for the tokens, and the topics that the article's words call for."""

from __future__ import annotations

from wmspider.pipelines.stage import Stage, briefly, for_topics
from wmspider.run.page import PageItem


class Lookup(Stage):
    async def process_page(self, page: PageItem) -> None:
        briefly(self.searcher.lookup, page)
        if self.topics and page.topics:
            await for_topics(self.topics.lookup, page.topics)
