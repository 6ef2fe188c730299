"""Whole runs in this process, with no network and no reactor, on a clock that the test moves."""

import asyncio
import hashlib
from contextlib import suppress

import pytest
from scrapy.exceptions import DropItem
from scrapy.http import Request, Response
from twisted.python.failure import Failure

from tests.support.site import Reply
from tests.support.stored import Clock
from wmspider.crawl.errors import Disallowed
from wmspider.crawl.meta import fetch_of
from wmspider.frontier.order import PageQueue
from wmspider.pipelines.alert import Alert
from wmspider.pipelines.locate import Locate
from wmspider.pipelines.lookup import Lookup
from wmspider.pipelines.normalize import Normalize
from wmspider.pipelines.tokenize import Tokenize
from wmspider.run.opening import open_run
from wmspider.run.supervisor import Supervisor
from wmspider.spiders.monitor import MonitorSpider
from wmspider.store.crawling import health, unread

SITE = "https://news.test"


class Web:
    """`pages` maps a path on SITE, or a whole URL, to HTML, a `Reply`, or "disallowed" by robots.txt."""

    def __init__(self, workspace):
        self.workspace, self.clock = workspace, Clock()
        self.pages, self.asked, self.statuses = {}, [], {}

    def job(self, **fields):
        self.workspace.job(**{"url": SITE + "/"} | fields)

    def run(self, after=0):
        """One run, `after` so many seconds. Returns the last word of each new mention's sentence."""
        self.clock.now += after
        self.asked, self.statuses = [], {}
        self.context, _ = open_run(self.workspace.home, self.workspace.load(), clock=self.clock)
        items = asyncio.run(self._crawl(self.context))
        return sorted(
            each["sentence"].rstrip(".").split()[-1] for item in items if item for each in item["mentions"]
        )

    def symptoms(self):
        with self.workspace.store() as store:
            spots = health.blind_spots(store).get("news", [])
        return {spot.subject.removeprefix(SITE): spot.symptom.value for spot in spots}

    def unread(self, *reasons):
        with self.workspace.store() as store:
            return {
                page.url.removeprefix(SITE): page.reason
                for page in unread.listed(store, "news", reasons, 999)
            }

    async def _crawl(self, context):
        spider, queue, supervisor = MonitorSpider(), PageQueue(context.traversal), Supervisor(context)
        spider.context, tasks = context, []
        stages = [stage(context) for stage in (Normalize, Tokenize, Lookup, Locate, Alert)]

        async def process(item):
            with suppress(DropItem):
                for stage in stages:
                    item = await stage.process_item(item)
                return item

        def take(outputs):
            for output in outputs:
                if isinstance(output, Request):
                    for step in context.traversal.only_due(fetch_of(output).step):
                        queue.push(step, spider.request(step))
                else:
                    tasks.append(asyncio.create_task(process(output)))

        supervisor.start()
        take([request async for request in spider.start()])
        while request := queue.pop({}):
            answer = self._answer(request)
            is_failure = isinstance(answer, Failure)
            take(spider.on_error(answer) if is_failure else [each async for each in spider.parse(answer)])
            await asyncio.sleep(0)
        items = await asyncio.gather(*tasks)
        await supervisor.clip_the_rest()
        await supervisor.wind_down()
        await supervisor.finish()
        supervisor.close()
        self.counts = supervisor.counts
        return items

    def _answer(self, request):
        path = request.url.removeprefix(SITE)
        reply = self.pages.get(path, Reply(status=404))
        if reply == "disallowed":
            failure = Failure(Disallowed("robots.txt disallows it"))
            failure.request = request
            return failure
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body, sent = reply.body.encode(), fetch_of(request).step.validators
        headers = {"Content-Type": "text/html; charset=utf-8", "ETag": hashlib.md5(body).hexdigest()}
        headers = {name: value for name, value in (headers | reply.headers).items() if value}
        is_same = {headers.get("ETag"), headers.get("Last-Modified")} & set(sent.values())
        status = 304 if reply.status == 200 and is_same else reply.status
        self.asked.append(path)
        self.statuses[path] = status
        return Response(request.url, status, headers, b"" if status == 304 else body, request=request)


@pytest.fixture
def web(workspace):
    return Web(workspace)
