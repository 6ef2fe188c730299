"""Matches and their outputs."""

from __future__ import annotations

from wmspider.crawl.threads import in_thread
from wmspider.pipelines.page import PageItem
from wmspider.pipelines.slow import search_slowly
from wmspider.pipelines.stage import Stage


class Locate(Stage):
    async def perform(self, page: PageItem) -> None:
        await super().perform(page)
        if page.fresh:
            await in_thread(search_slowly, self.ledger, page)

    def work(self, page: PageItem) -> None:
        if not page.batch:
            return
        result = self.matcher.locate(page.batch)
        for index, passage in enumerate(page.fresh):
            passage.matches = result.matches.get(index, ())
        for index in result.exhausted:
            page.fresh[index].exhausted = True
        page.batch, page.fresh = None, []
