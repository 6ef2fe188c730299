"""The CPU time of adding an article, with its story, to a large archive and to an empty one.

Usage: python benchmarks/stories_scale.py [ARTICLES], by default a million. It needs 1 GB of temporary space.
Every article there has an address, a version, a reading, a story and its keys; only their text is short.
The added ones are real, from ../shared/articles, with their words shuffled; every fourth is a reprint.
"""

import os
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from stories_quality import real_texts

from wmspider.store import Store
from wmspider.store.archive import stories
from wmspider.store.archive.content import Content, Found, StoredBlock
from wmspider.store.archive.writing import Archiving, Writer

LIMIT, KEYS, ROUNDS, IN_A_ROUND, AT_ONCE = 1.3, 8, 10, 80, 8


def fill(path, count):
    """Keys are spread evenly over their range, and written in order, which is quick.

    One pass would leave every page of the table full, as no grown archive's are, so there are two.
    """
    half, step = KEYS // 2, 2**63 // (KEYS * count + 2)
    numbers = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) INSERT INTO {} FROM n"
    )
    rows = {
        "articles(id, owner, url, outlet, title, authors, extent, first_seen, dated_at) "
        "SELECT i, '', 'https://old.example/' || i, 'old', 'Title', '', 'whole', i, i": count,
        "versions(id, article_id, created_at, is_migrated, content) SELECT i, i, i, 0, x''": count,
        "readings(id, job, article_id, version_id, comments, read_at, is_new) "
        "SELECT i, 'old', i, i, 0, i, 1": count,
        "addresses(key, article_id, part) SELECT randomblob(12), (i + 1) / 2, 1": 2 * count,
        "stories SELECT i, i": count,
        "story_articles SELECT i, i, i": count,
        f"story_keys SELECT 2 * i * {step}, (i - 1) / {half} + 1": half * count,
        f"story_keys SELECT (2 * i + 1) * {step}, (i - 1) / {half} + 1": half * count,
    }
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -300000")
        for statement, number in rows.items():
            connection.execute(numbers.format(number, statement))
        connection.commit()


def invented(texts, rng, first):
    found = []
    for number in range(first, first + IN_A_ROUND):
        if number % 4 == 3:
            blocks = found[-1].content.blocks
        else:
            words = [each.split() for each in rng.choice(texts)]
            blocks = [StoredBlock(" ".join(rng.sample(each, len(each))), "body") for each in words]
        url = f"https://outlet-{number % 7}.example/{number}"
        found.append(Found(url, url, Content(f"Title {number}", blocks)))
    return found


def add(store, found):
    began = time.process_time()
    for at in range(0, len(found), AT_ONCE):
        with store.write() as connection:
            writer = Writer(connection, "news", Archiving(), time.time())
            for each in found[at : at + AT_ONCE]:
                stories.story_of(connection, writer.keep(each).article.id)
            writer.close()
    return time.process_time() - began


def main():
    count, texts, rng = (
        int(sys.argv[1]) if sys.argv[1:] else 10**6,
        real_texts()["articles"],
        random.Random(1),
    )
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        paths = [Path(folder, name) for name in ("empty.db", "large.db")]
        Store(f"sqlite:///{paths[1]}").close()
        fill(paths[1], count)
        os.sync()
        stores = [stack.enter_context(Store(f"sqlite:///{path}")) for path in paths]
        spent = dict.fromkeys(stores, 0)
        for number in range(ROUNDS + 1):
            found = invented(texts, rng, number * IN_A_ROUND)
            for store in stores[:: 1 if number % 2 else -1]:
                spent[store] += add(store, found) * bool(number)  # the first round warms up
    empty, large = (each / ROUNDS / IN_A_ROUND * 1000 for each in spent.values())
    print(f"{empty:.2f} ms in an empty archive, {large:.2f} ms in one of {count:,}: ", end="")
    print(f"{large / empty:.2f} times (limit {LIMIT})")
    return large / empty > LIMIT


if __name__ == "__main__":
    sys.exit(main())
