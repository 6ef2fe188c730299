"""`scrapy parse URL -a job=NAME`: the items and requests for one page, as a dry run."""

from __future__ import annotations

import argparse
from typing import Any, ClassVar

from scrapy.commands import parse
from scrapy.exceptions import UsageError

from wmspider.errors import WmspiderError
from wmspider.home import Home


class Command(parse.Command):
    default_settings: ClassVar[dict[str, Any]] = {"WMSPIDER_DRY_RUN": True}

    def start_parsing(self, url: str, opts: argparse.Namespace) -> None:
        from wmspider.run.opening import job_of
        from wmspider.run.preflight import prepare

        opts.spargs.setdefault("url", url)  # the user's choice, like a seed
        try:
            home = Home.find(self.settings)
            prepare(job_of(home, opts.spargs), home)
        except WmspiderError as error:
            raise UsageError(str(error), print_help=False) from None
        super().start_parsing(url, opts)

    def set_spidercls(self, url: str, opts: argparse.Namespace) -> None:
        opts.spider = opts.spider or "monitor"
        super().set_spidercls(url, opts)

    def add_items(self, lvl: int, new_items: list[Any]) -> None:
        """A page is shown by its text, since its bytes would fill the screen."""
        from wmspider.run.page import PageItem

        shown = [item.outline() if isinstance(item, PageItem) else item for item in new_items]
        super().add_items(lvl, shown)
