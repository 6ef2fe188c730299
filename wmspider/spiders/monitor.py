"""`scrapy crawl monitor -a job=NAME`: one run of one job."""

from __future__ import annotations

import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from twisted.python.failure import Failure

from wmspider.crawl import configuration, errors, logs
from wmspider.crawl.meta import FETCH, Fetch, fetch_of
from wmspider.crawl.responses import header, is_forwarding, is_inside, last_modified, redirect_of, refresh_of
from wmspider.errors import WmspiderError
from wmspider.extract import Unreadable, may_take_long
from wmspider.frontier import stand_ins
from wmspider.frontier.traversal import Output, Step
from wmspider.home import Home
from wmspider.items import Fault, NotModifiedItem
from wmspider.run import artifacts, opening
from wmspider.run.context import RunContext
from wmspider.run.faults import describe
from wmspider.run.log import DETAIL, logger
from wmspider.run.page import PageItem
from wmspider.run.reading import read_page
from wmspider.run.recording import save_links
from wmspider.run.supervisor import Supervisor
from wmspider.run.threads import in_thread, wait_for_store


class MonitorSpider(Spider):
    """Crawl one job's sites, folder or mailbox, and yield an item for each visit."""

    name = "monitor"
    context: RunContext
    supervisor: Supervisor
    _scratch: tempfile.TemporaryDirectory[str]  # a dry run's home

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Raises WmspiderError, before any request, for a job that is bad or already running."""
        spider, settings = super().from_crawler(crawler), crawler.settings
        home = Home.find(settings)
        job = opening.job_of(home, kwargs)
        configuration.keep_components(settings)
        configuration.check_feeds(settings)
        if settings.getbool("WMSPIDER_DRY_RUN"):
            spider._scratch = tempfile.TemporaryDirectory()
            home, job = opening.for_dry_run(home, job, spider._scratch.name)
        context, warnings = opening.open_run(home, job, kwargs.get("_job"), is_remote="_bundle" in kwargs)
        spider.context = context
        spider.supervisor = Supervisor(context, settings.getlist("WMSPIDER_CHANNELS") or None)
        try:
            logs.add_file(artifacts.log_path(home, job.name, context.run.id), settings)
        except OSError as error:
            context.faults.fail(
                refusal := WmspiderError(f"cannot write: {error.strerror}", path=error.filename)
            )
            spider.supervisor.close()
            raise refusal from None
        for warning in warnings + configuration.apply_job(settings, job, home):
            logger.warning("%s", warning)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        job = self.context.job
        if not job.url:
            from wmspider.run.documents import read_documents

            async for item in read_documents(self.context):
                yield item
            return
        if job.login:
            from wmspider.crawl.login import log_in

            await log_in(self.crawler, job.login)
        for step in self.context.traversal.start():
            yield self.request(step)

    def request(self, step: Step) -> Request:
        meta = {FETCH: Fetch(step), "verbatim_url": True}
        return Request(step.url, self.parse, errback=self.on_error, meta=meta)

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        assert response.request is not None
        traversal = self.context.traversal
        step = fetch_of(response.request).step or traversal.step_for(response.url)
        step.node.inside = is_inside(response)
        output: Iterable[Any]
        if location := redirect_of(response):
            is_temporary, sets_cookie = response.status not in (301, 308), b"Set-Cookie" in response.headers
            output = traversal.redirected(step, location, is_temporary=is_temporary, sets_cookie=sets_cookie)
        elif response.status == 304 and step.stored:
            output = [*traversal.read(step, step.stored, None), NotModifiedItem(step.node.url)]
        elif 200 <= response.status < 300 or is_forwarding(response):
            output = await self._parse_page(step, response)
        else:
            output = traversal.failed(step, errors.fault_of(response.status), errors.status(response.status))
        save_links(self.context, step.node.url)
        for each in output:
            yield self.request(each) if isinstance(each, Step) else each

    async def _parse_page(self, step: Step, response: Response) -> Iterable[Output | PageItem]:
        context, traversal, known = self.context, self.context.traversal, step.node.known
        content_type, hint = header(response, "Content-Type"), step.node.hint or step.asked.hint
        read = partial(read_page, context.job, response.body, response.url, content_type, hint)
        if response.status == 200 and not response.body.strip():  # a crash, which may outlast a few runs
            return traversal.failed(step, Fault.ERROR, "the answer is empty")
        await wait_for_store()
        try:
            document, article = await in_thread(read) if may_take_long(response.body) else read()
            beside = [*refresh_of(response), *filter(None, [article.next_page])]
            links = traversal.links_of(step, document, beside)
            verdict = stand_ins.judge(context.job, document, article, step.asked.url, response.url)
        except Unreadable as error:
            return traversal.failed(step, Fault.NOT_TEXT if error.skipped else Fault.DAMAGED, error.cause)
        except Exception as error:
            logger.error("Could not read %s", step.url, exc_info=True, extra=DETAIL)
            return traversal.failed(step, Fault.ERROR, describe(error))
        etag, stamp = header(response, "ETag"), last_modified(response)
        page = PageItem(
            step.node.url,
            response.body,
            document,
            article,
            known_hash=known.text_hash if known and known.revision == context.revision else None,
            links=links.as_json(traversal.clock()),
            etag=etag,
            last_modified=stamp,
            fault=verdict.fault,
            cause=verdict.cause,
            is_silent=traversal.is_silent(step.node),
            has_old_validators=bool(
                known and (etag or stamp) and (etag, stamp) == (known.etag, known.last_modified)
            ),
        )
        output = traversal.read(step, links, verdict)
        page.has_new_links = any(isinstance(each, Step) and not each.node.is_stored for each in output)
        return [*output, page]

    def on_error(self, failure: Failure) -> Iterator[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        traversal, step, error = self.context.traversal, fetch_of(request).step, failure.value
        if step is None or error is None or isinstance(error, errors.Halted):
            return
        if isinstance(error, StopDownload):
            output = traversal.failed(step, Fault.NOT_TEXT, "it is not text")
        else:
            fault = Fault.ROBOTS if isinstance(error, errors.Disallowed) else Fault.ERROR
            output = traversal.failed(step, fault, errors.explain(error, self.context.job))
        for each in output:
            # What an errback yields passes no spider middleware, so `revisit` is applied here.
            yield from map(self.request, traversal.only_due(each)) if isinstance(each, Step) else [each]
