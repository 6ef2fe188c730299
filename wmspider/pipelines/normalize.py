"""The page's text in its one spelling. Unchanged text, and blocks met before, need no search."""

from __future__ import annotations

import asyncio
from typing import Any

from wmspider.frontier.revisit import text_hash
from wmspider.pipelines.stage import Stage
from wmspider.run.context import RunContext
from wmspider.run.page import PageItem
from wmspider.run.threads import in_thread, wait_for_store


class Normalize(Stage):
    def __init__(self, context: RunContext) -> None:
        super().__init__(context)
        self._in_order = asyncio.Lock()

    async def process_item(self, item: Any) -> Any:
        """Pages wait for the store here. At a later stage, each would hold its tokens meanwhile."""
        async with self._in_order:
            await wait_for_store()
        return await super().process_item(item)

    async def process_page(self, page: PageItem) -> None:
        blocks = [block.text for block in page.document.blocks] if page.document else []
        if sum(map(len, blocks)) > self.searcher.limits.piece:
            page.search = await in_thread(self.searcher.normalize, blocks)
        else:
            page.search = self.searcher.normalize(blocks)
        page.text_hash = text_hash(list(filter(None, page.search.texts)))
        if not page.is_unchanged:
            self.searcher.recall(page.search)
            if self.topics and page.article and page.article.is_article:
                page.topics = self.topics.normalize(page.url, page.article, page.search.texts)
