"""A first run over 1,000 and over 10,000 pages: CPU time for each page, and peak memory.

Exits with 1 if a page of the large site costs over 1.25 times as much, or memory passes 250 MB.
"""

import sys
import tempfile
from contextlib import closing

from crawl_support import News, Workspace, measure


def first_run(articles):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Workspace(folder)) as workspace,
        closing(News(sections=20, articles=articles)) as news,
    ):
        workspace.job(url=news.site.url, levels=3, max_pages=20_000, alarm={"location": "saved"})
        seconds, peak = measure(workspace)
        assert len(news.site.fetched()) == articles + 21
    return seconds, peak


def main():
    start_up, _ = first_run(0)
    costs = []
    for articles in (1000, 10_000):
        seconds, peak = first_run(articles)
        costs.append((seconds - start_up) / articles)
        print(f"{articles:,} pages: {seconds:.1f} s, {1000 * costs[-1]:.1f} ms a page, peak {peak:.0f} MB")
    print(f"a page of the large site costs {costs[1] / costs[0]:.2f} times as much, start-up aside")
    return costs[1] / costs[0] > 1.25 or peak > 250


if __name__ == "__main__":
    sys.exit(main())
