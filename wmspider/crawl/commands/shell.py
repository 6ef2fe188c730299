"""`scrapy shell`, which runs no job and so uses Scrapy's stock components."""

from __future__ import annotations

import argparse

from scrapy.commands import shell

from wmspider.crawl.configuration import without_job


class Command(shell.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        without_job(self.settings, opts.spider)
