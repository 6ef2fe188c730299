"""The log: a few lines of our own, and Scrapy's only under `-L DEBUG`. The run's file holds the details."""

from __future__ import annotations

import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapy.logformatter import LogFormatter
from scrapy.settings import BaseSettings

from wmspider.run.log import logger

# These would repeat, in other words, failures that the run reports itself.
_ECHOES = ("scrapy.core.downloader.handlers.http11", "scrapy.downloadermiddlewares", "scrapy-playwright")


class Formatter(LogFormatter):
    """Most pages hold no new mention, and that is not worth a line. The run reports failed items itself."""

    def item_error(self, *args: Any, **kwargs: Any) -> Any:
        return super().item_error(*args, **kwargs) | {"level": logging.DEBUG}

    def dropped(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None


class _File(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the run, and not with a traceback for every line."""

    def close(self) -> None:
        with suppress(OSError):
            super().close()


def _attach(handler: logging.Handler, settings: BaseSettings) -> None:
    handler.setFormatter(logging.Formatter(settings["LOG_FORMAT"], settings["LOG_DATEFORMAT"]))
    logging.root.addHandler(handler)


def install(settings: BaseSettings) -> None:
    handler: logging.Handler = logging.NullHandler()
    if settings["LOG_FILE"]:
        mode = "a" if settings.getbool("LOG_FILE_APPEND") else "w"
        handler = _File(settings["LOG_FILE"], mode, "utf-8", errors="replace")
    elif settings.getbool("LOG_ENABLED"):
        handler = logging.StreamHandler()
    level = str(settings["LOG_LEVEL"]).upper()
    handler.setLevel(logging.getLevelNamesMapping().get(level, logging.INFO))
    _attach(handler, settings)
    verbose = level == "DEBUG"
    logging.getLogger("wmspider").setLevel(logging.DEBUG if verbose else logging.INFO)
    if not verbose:
        handler.addFilter(lambda record: not hasattr(record, "detail"))
        logging.getLogger("scrapy").setLevel(logging.WARNING)
        for name in _ECHOES:
            logging.getLogger(name).setLevel(logging.ERROR)
        logging.getLogger("scrapy.statscollectors").setLevel(logging.INFO)  # for STATS_DUMP


def add_file(path: Path, settings: BaseSettings) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _attach(_File(path, "w", "utf-8", errors="replace"), settings)


def report_failure(cause: str) -> None:
    """Say why the run failed on standard error, where cron and scrapyd look, and in any log file."""
    for handler in list(logging.root.handlers):
        if type(handler) is logging.StreamHandler:
            logging.root.removeHandler(handler)
    if logging.root.handlers:
        logger.error("%s", cause)
    print(cause, file=sys.stderr)
