"""`scrapy crawl`, with an exit status that tells whether the run did its work."""

from __future__ import annotations

import argparse
import asyncio
import gc
import sys
from importlib import import_module
from typing import Any, ClassVar

from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from wmspider.crawl import logs
from wmspider.crawl.meta import RunningSpider
from wmspider.errors import WmspiderError


class Command(crawl.Command):
    default_settings: ClassVar[dict[str, Any]] = {"LOG_INSTALL_ROOT_HANDLER": False}

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        _tune_interpreter()  # before Scrapy imports the spider

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process is not None and self.settings is not None
        if len(args) != 1 or args[0] not in self.crawler_process.spider_loader.list():
            raise UsageError("write: scrapy crawl monitor -a job=NAME", print_help=False)
        try:
            logs.install(self.settings)
        except OSError as fault:
            sys.exit(f"{fault.filename}: cannot write the log: {fault.strerror}")
        crawler = self.crawler_process.create_crawler(args[0])
        crawler.signals.connect(_start_collecting, signals.engine_started)
        crawling = self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        gc.freeze()  # spares the collections at exit
        cause = close_run(crawler, crawling)
        if cause:
            logs.report_failure(cause)
        self.exitcode = int(bool(cause) or self.crawler_process.bootstrap_failed)


def close_run(crawler: Crawler, crawling: object) -> str | None:
    """Give the job back, whatever has happened. Returns why the run failed or was refused, if it was."""
    error = crawling.exception() if isinstance(crawling, asyncio.Future) and crawling.done() else None
    if isinstance(spider := crawler.spider, RunningSpider):
        if error:
            spider.context.faults.fail(error)
        spider.supervisor.close()
        return spider.context.control.failure
    if error and not isinstance(error, WmspiderError):
        raise error
    return str(error) if error else None


def _tune_interpreter() -> None:
    gc.disable()  # what start-up makes lasts for the whole run
    # As they load, these inspect every module so far, once for each import under way. So they come first.
    import_module("scrapy.core.downloader.tls")
    import_module("scrapy.core.downloader.contextfactory")
    # The thread that commits needs the interpreter back after each statement, and holds the store's lock.
    sys.setswitchinterval(0.001)


def _start_collecting() -> None:
    # Pages make many short-lived objects and few cycles, so the default collector mostly wastes time.
    gc.freeze()
    gc.set_threshold(300_000, 5, 10)
    gc.enable()
