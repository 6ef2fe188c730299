"""Every use of Scrapy's private parts. pyproject.toml caps Scrapy's version for their sake."""

from __future__ import annotations

from typing import Any

from scrapy.crawler import Crawler


def use_pool_class(handler: Any, pool_class: type) -> None:
    """Scrapy offers no way to choose an HTTP handler's connection pool."""
    handler._pool.__class__ = pool_class


def active_urls(crawler: Crawler) -> list[str]:
    """The URLs that are being downloaded."""
    return [request.url for request in crawler.engine.downloader.active]


def is_closing(crawler: Crawler) -> bool:
    slot = crawler.engine._slot
    return slot is not None and slot.closing is not None


def wake(crawler: Crawler) -> None:
    """Make the engine look at its scheduler and its items again.

    By itself it does so when a response has been handled, or after five seconds. When closing, it never
    notices the end of an item that came from `start()`.
    """
    spider, slot, scraping = crawler.spider, crawler.engine._slot, crawler.engine.scraper.slot
    if slot and not slot.closing:
        slot.nextcall.schedule()
    if spider and scraping and scraping.closing and not scraping.closing.called and scraping.is_idle():
        scraping.closing.callback(spider)


def flush_feeds(exporter: Any) -> None:
    """Scrapy only logs an error that comes when it closes a feed's file."""
    for slot in exporter.slots:
        if slot.file and not slot.file.closed:
            slot.file.flush()
