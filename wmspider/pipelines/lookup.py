"""Dictionary entries for the tokens."""

from __future__ import annotations

from wmspider.pipelines.stage import Stage, briefly
from wmspider.run.page import PageItem


class Lookup(Stage):
    async def process_page(self, page: PageItem) -> None:
        briefly(self.searcher.lookup, page)
