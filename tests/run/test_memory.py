"""A run seldom collects garbage, so a page's text must go as soon as the page does."""

import asyncio
import gc
import sys
import time
from types import SimpleNamespace

import pytest

from tests.extract.samples import docx, read
from wmspider.fst import Matcher
from wmspider.pipelines.locate import Locate
from wmspider.pipelines.lookup import Lookup
from wmspider.pipelines.normalize import Normalize
from wmspider.pipelines.tokenize import Tokenize
from wmspider.run.page import PageItem
from wmspider.run.threads import in_store_thread
from wmspider.search.limits import Limits
from wmspider.search.searcher import Searcher


@pytest.mark.parametrize(
    "body",
    ["<p>Tadić je stigao.</p>", docx("<w:p><w:r><w:t>Tadić je stigao.</w:t></w:r></w:p>")],
    ids=["html", "docx"],
)
def test_no_parser_keeps_a_documents_text(body):
    gc.disable()
    try:
        block, control = read(body).blocks[0], object()
        assert sys.getrefcount(block) == sys.getrefcount(control)
    finally:
        gc.enable()


def test_pages_that_waited_for_a_commit_hold_their_tokens_one_at_a_time_and_keep_their_order():
    searcher = Searcher({"q": Matcher.from_expression("Tadić")}, Limits())
    context = SimpleNamespace(
        searcher=searcher, searching=asyncio.Lock(), clipping=SimpleNamespace(searcher=None)
    )
    stages = [stage(context) for stage in (Normalize, Tokenize, Lookup, Locate)]
    pages = [PageItem(f"/{number}", b"", read(f"<p>Tadić {number}")) for number in range(5)]
    holders = []

    async def match(page):
        for stage in stages:
            await stage.process_item(page)
            holders.append([each.url for each in pages if each.search and each.search.results["q"].batch])

    async def run():
        await asyncio.gather(in_store_thread(time.sleep, 0.05), *map(match, pages))

    asyncio.run(run())
    assert [each for each in holders if each] == [[page.url] for page in pages for _ in range(2)]
