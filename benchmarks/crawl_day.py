"""A day of 30-minute runs over a growing site of 1,000 articles, on a simulated clock.

Between runs the stored times move half an hour back, 3 articles appear, an old one is edited, and the
sidebar of every page changes. Exits with 1 unless the day takes 5 times fewer requests than crawling
everything on each run, and every new article is reported by the first run after it appears.
"""

import random
import statistics
import sys
import tempfile
from contextlib import closing

from crawl_support import News, Workspace
from sqlalchemy import update

from wmspider.store.tables.crawling import pages

RUNS, INTERVAL = 48, 1800


def pass_time(workspace):
    with workspace.store() as store, store.write() as connection:
        times = {name: pages.c[name] - INTERVAL for name in ("first_seen", "checked_at", "changed_at")}
        connection.execute(update(pages).values(times))


def run(workspace):
    result = workspace.crawl()
    assert result.code == 0, result.log
    return set(result.mentions())


def simulate(workspace, news):
    chooser = random.Random(1)
    everything, late, edited_at, lags = 0, 0, {}, []
    known = 0
    for number in range(RUNS):
        if number:
            pass_time(workspace)
            article = chooser.choice([each for each in range(news.articles) if each not in news.edits])
            news.edits[article] = f"Tadić je dopunio vest broj {article}."
            edited_at[news.edits[article]] = number
            news.articles += 3
            news.headline = f"Najčitanije u krugu {number}"
        found = run(workspace)
        late += sum(news.sentence(each) not in found for each in range(known, news.articles))
        lags += [number - edited_at.pop(edit) for edit in found & set(edited_at)]
        known = news.articles
        everything += news.articles + len(news.sections) + 2
    requests, by_day = len(news.site.hits), len(lags)
    for _ in range(RUNS):
        pass_time(workspace)
    missed = set(edited_at) - run(workspace)
    print(f"new articles: {late} of {news.articles - 1000} were not reported by the next run")
    print(
        f"edits: {by_day} of {RUNS - 1} noticed that day, a median of {statistics.median(lags) / 2:g} h "
        f"and at most {max(lags) / 2:g} h after the next run; {len(missed)} still unnoticed a day later"
    )
    print(f"{requests:,} requests against {everything:,}: {everything / requests:.1f} times fewer")
    return late > 0 or bool(missed) or everything < 5 * requests


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Workspace(folder)) as workspace,
        closing(News(sections=10, articles=1000, mention_every=1)) as news,
    ):
        workspace.job(url=news.site.url, levels=3, max_pages=5000, interval="30m")
        return simulate(workspace, news)


if __name__ == "__main__":
    sys.exit(main())
