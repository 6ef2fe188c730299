"""Dictionary entries for the tokens."""

from __future__ import annotations

from wmspider.pipelines.page import PageItem
from wmspider.pipelines.stage import Stage


class Lookup(Stage):
    def work(self, page: PageItem) -> None:
        if page.batch:
            self.matcher.lookup(page.batch)
