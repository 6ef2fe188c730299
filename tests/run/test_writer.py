"""How many pages go into one transaction."""

import asyncio
import time

from wmspider.run.writer import PageWriter
from wmspider.store.crawling import pages, runs


def transactions(between_pages):
    sizes = []

    def commit(visits, marks):
        sizes.append(len(visits))
        return [[] for _ in visits]

    async def crawl():
        writer = PageWriter(commit, runs.Counts(), None)
        for number in range(3):
            await between_pages(writer.write(pages.Unchanged(f"http://a.test/{number}")))
        await writer.flush()

    asyncio.run(crawl())
    return sizes


def test_pages_gather_while_the_run_is_at_work():
    async def work(_):
        await asyncio.sleep(0)
        end = time.thread_time() + 0.06
        while time.thread_time() < end:
            pass

    assert transactions(work) == [3]


def test_an_idle_run_commits_a_page_without_waiting_for_another():
    assert transactions(lambda committed: committed) == [1, 1, 1]
