"""Scrapy components as a user would write them. The `own_components` fixture puts this file in the home."""

import os
from pathlib import Path

from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.resolver import CachingHostnameResolver

from wmspider.crawl.download import GuardedHandler


class Picky:
    """A pipeline that treats a page as the end of its address says."""

    def process_item(self, item):
        url = getattr(item, "url", "")
        if url.endswith("crash"):
            raise RuntimeError("injected")
        if url.endswith("drop"):
            raise DropItem("unwanted")
        if url.endswith("kill"):
            os.kill(os.getpid(), 9)
        return item


class Witness:
    """A pipeline that writes down the type of each item."""

    def process_item(self, item):
        with Path("items.txt").open("a") as file:
            print(type(item).__name__, file=file)
        return item


class Links:
    """A spider middleware that drops the request for /lost and marks the others."""

    async def process_spider_output(self, response, result):
        async for output in result:
            if isinstance(output, Request):
                output.headers["X-Own"] = "spider"
            if not (isinstance(output, Request) and output.url.endswith("/lost")):
                yield output


class Downloads:
    def process_request(self, request):
        if request.url.endswith("/ignored"):
            raise IgnoreRequest("not this one")


class Internet(GuardedHandler):
    """127.0.0.2 plays the public news.test. rebind.test looks public until it is connected to."""

    @staticmethod
    def is_private(address):
        return address != "127.0.0.2"

    @staticmethod
    def private_address_of(host):
        return None if host in ("news.test", "127.0.0.2", "rebind.test") else "127.0.0.1"


class Names(CachingHostnameResolver):
    def resolveHostName(self, receiver, name, *arguments, **options):
        address = "127.0.0.2" if name in ("news.test", "127.0.0.2") else "127.0.0.1"
        return self.original_resolver.resolveHostName(receiver, address, *arguments, **options)
