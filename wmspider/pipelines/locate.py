"""Matches and their outputs."""

from __future__ import annotations

from wmspider.pipelines.page import PageItem
from wmspider.pipelines.stage import Stage


class Locate(Stage):
    def work(self, page: PageItem) -> None:
        if not page.fresh:
            return
        result = self.matcher.locate(page.batch)
        page.batch = None
        for index, passage in enumerate(page.fresh):
            passage.matches = result.matches.get(index, ())
        for index in result.exhausted:
            page.fresh[index].exhausted = True
