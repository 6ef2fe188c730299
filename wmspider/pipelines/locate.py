"""Matches and their outputs."""

from __future__ import annotations

from wmspider.pipelines.page import PageItem
from wmspider.pipelines.slow import SlowSearch
from wmspider.pipelines.stage import Stage
from wmspider.run.threads import in_thread


class Locate(Stage):
    async def perform(self, page: PageItem) -> None:
        await super().perform(page)
        if page.fresh:
            await in_thread(SlowSearch(self.ledger, page).run)

    def work(self, page: PageItem) -> None:
        if not page.batch:
            return
        result = self.matcher.locate(page.batch)
        exhausted = set(result.exhausted)
        for index, passage in enumerate(page.fresh):
            page.record(passage, result.matches.get(index, ()), is_partial=index in exhausted)
        page.batch, page.fresh = None, []
