"""A run for a job that has a million stored mentions, against the same run on an empty store.

Needs about 1 GB of temporary space. Exits with 1 if the run costs over 1.2 times as much CPU time.
"""

import sys
import tempfile
from contextlib import ExitStack, closing

from crawl_support import News, Workspace, measure

from wmspider.store.crawling import runs

MENTIONS, ON_A_PAGE, ROUNDS = 1_000_000, 5, 3
SENTENCE = "'Tadić je davno potpisao odluku broj ' || n"
FILLS = {
    "pages (id, job, url_key, url, first_seen, checked_at, changed_at, failures, title)": (
        f"n, 'news', randomblob(16), 'http://old.test/' || n, :now, :now, :now, 0, 'Vest' FROM numbers "
        f"WHERE n <= {MENTIONS // ON_A_PAGE}"
    ),
    'mentions (id, job, run_id, found_at, is_read, url, title, page_url, "left", "match", "right", '
    "sentence, search, rule, block)": (
        "n, 'news', 1, :now - n, 1, 'http://old.test/' || n, 'Vest', 'http://old.test/' || n, '', 'Tadić', "
        f"{SENTENCE}, {SENTENCE}, {SENTENCE}, 1, {SENTENCE} FROM numbers"
    ),
    "mention_keys": "'news', randomblob(16), 0, 5, n FROM numbers, (SELECT 1 UNION SELECT 2)",
    "sightings (mention_id, page_id, first_seen)": f"n, 1 + (n - 1) / {ON_A_PAGE}, :now FROM numbers",
}


def prepare(workspace, mentions):
    numbers = (
        f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {mentions})"
    )
    with workspace.store() as store:
        runs.finish(store, runs.start(store, "news"), "done", runs.Counts())
        for table, rows in FILLS.items() if mentions else ():
            with store.write() as connection:
                connection.exec_driver_sql("PRAGMA cache_size = -300000")
                statement = f"{numbers} INSERT INTO {table} SELECT {rows}"
                connection.exec_driver_sql(statement, {"now": store.clock()})


def main():
    with ExitStack() as stack:
        homes = {}
        for mentions in (0, MENTIONS):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            homes[mentions] = stack.enter_context(closing(Workspace(folder)))
            prepare(homes[mentions], mentions)
        costs = dict.fromkeys(homes, 0.0)
        for turn in range(ROUNDS):
            with closing(News(sections=5, articles=300, mention_every=1)) as news:
                news.sentence = lambda number, turn=turn: f"Tadić je potpisao odluku {turn}/{number}."
                for mentions, workspace in homes.items():
                    workspace.job(url=news.site.url, levels=3, retention="1y", alarm={"location": "saved"})
                    costs[mentions] += measure(workspace)[0] / ROUNDS
    ratio = costs[MENTIONS] / costs[0]
    print(f"300 new pages, each with a new mention: {costs[0]:.2f} s on an empty store")
    print(f"with {MENTIONS:,} mentions stored: {costs[MENTIONS]:.2f} s, {ratio:.2f} times as much")
    return ratio > 1.2


if __name__ == "__main__":
    sys.exit(main())
