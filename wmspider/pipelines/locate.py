"""Matches and their outputs. A long or slow page is searched in a thread."""

from __future__ import annotations

from wmspider.pipelines.stage import Stage, briefly, for_topics
from wmspider.run.page import PageItem
from wmspider.run.threads import in_thread


class Locate(Stage):
    async def process_page(self, page: PageItem) -> None:
        briefly(self.searcher.locate, page)
        if page.search and not page.search.is_finished:
            await in_thread(self.searcher.finish, page.search)
        if self.topics and page.topics:
            page.topics.is_slow = bool(page.topics.candidates)
            await for_topics(self.topics.locate, page.topics)
