"""`scrapy crawl monitor -a job=NAME`: one run of one job."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from wmspider.crawl.ledger import Ledger
    from wmspider.crawl.walk import Walk


class Monitor(Spider):
    """Any argument but `job` overrides a field of the job. Those that begin with `_` are scrapyd's."""

    name = "monitor"
    ledger: Ledger
    walk: Walk

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Raises WmspiderError, before any request, for a job that is bad or already running."""
        # Every `scrapy` command loads this module, and only a crawl needs the rest.
        from wmspider.crawl.opening import open_run
        from wmspider.crawl.walk import Walk

        spider = super().from_crawler(crawler)
        spider.ledger = open_run(crawler.settings, kwargs)
        spider.walk = Walk(spider.ledger)
        job = spider.ledger.job
        limits = {"DOWNLOAD_MAXSIZE": job.max_size, "DOWNLOAD_VERIFY_CERTIFICATES": job.verify_tls}
        crawler.settings.setdict(limits, priority="spider")
        return spider

    async def start(self) -> AsyncIterator[Any]:
        job = self.ledger.job
        if not job.url:
            from wmspider.crawl.documents import read_documents

            async for page in read_documents(self.ledger):
                yield page
            # The end of start() wakes Scrapy's engine, and the last item leaving the pipelines does not.
            while (slot := self.crawler.engine.scraper.slot) and not slot.is_idle():
                await asyncio.sleep(0.01)
            return
        if job.login:
            from wmspider.crawl.login import log_in

            await log_in(self.crawler, self.ledger, job.login)
        for request in self.walk.start():
            yield request
