"""Tokens, for the blocks that are still to be matched."""

from __future__ import annotations

from wmspider.pipelines.page import PageItem
from wmspider.pipelines.stage import Stage


class Tokenize(Stage):
    def work(self, page: PageItem) -> None:
        if page.fresh and not page.is_long:
            page.batch = self.matcher.tokenize([passage.text for passage in page.fresh])
