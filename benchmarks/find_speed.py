"""The CPU time of a search's first 50 results, in a large archive, in a tenth of it, and by a scan.

Usage: python benchmarks/find_speed.py [ARTICLES], by default a million. It needs 2 GB of temporary space.
An article is 7 sentences of ../shared/serbian, in either script. The large archive is ten copies of the
small one. The scan is timed on the newest 20,000 articles, and scaled. Each search builds its query anew.
"""

import random
import shutil
import sqlite3
import sys
import tempfile
import time
import zlib
from contextlib import closing
from pathlib import Path
from statistics import median

from wmspider.fst.serbian import cyrillic
from wmspider.home import Home
from wmspider.search.article import ArticleText
from wmspider.search.query import Queries
from wmspider.store import Store
from wmspider.store.archive import index
from wmspider.store.archive.articles import Filter
from wmspider.store.archive.content import Content, StoredBlock
from wmspider.store.archive.finding import ArchiveSearch

OF_A_SCAN, GROWTH, SCANNED, ROUNDS, RESULTS = 200, 2, 20_000, 9, 50
PLANTED = {1000: "Direktor Banke Morava odobrio je kredite.", 101: "Radnici Livnice Kikinda prete štrajkom."}
SELECTIVE = ['"Banka Morava"', '"Livnica Kikinda" AND štrajk* AND NOT title:oglas', "direktor NEAR/3 Morava"]
COMMON = "godina"
FILL = """
INSERT INTO articles (id, owner, url, outlet, title, authors, extent, first_seen, dated_at)
    SELECT n + :start, '', 'https://news.example/' || (n + :start), 'News', 'Vest', '', 'whole', 0,
    (n + :start) * 30 + n * 7919 % 86400 FROM texts;
INSERT INTO versions (id, article_id, created_at, is_migrated, content)
    SELECT n + :start, n + :start, 0, 0, content FROM texts;
INSERT INTO readings (job, article_id, version_id, comments, read_at, is_new)
    SELECT 'news', n + :start, n + :start, 0, 0, 1 FROM texts
"""
INDEX = "INSERT INTO version_words (rowid, words) SELECT n + :start, words FROM texts"


def texts(count):
    conllu = Path(__file__).resolve().parents[2] / "shared/serbian/dev.conllu"
    lines, rng = conllu.read_text(encoding="utf-8").splitlines(), random.Random(1)
    latin = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    scripts = [(latin, str), (list(map(cyrillic, latin)), cyrillic)]
    for number in range(1, count + 1):
        sentences, write = rng.choice(scripts)
        chosen = rng.sample(sentences, 7)
        chosen += [write(text) for every, text in PLANTED.items() if number % every == 0]
        content = Content("Vest", [StoredBlock(" ".join(chosen[at::3]), "body") for at in range(3)])
        keys = ArticleText(content.title, content.blocks).keys().whole.keys
        yield number, zlib.compress(content.to_bytes(), 1), " ".join(keys)


def build(small, large, tenth):
    """The small archive is indexed by the product. Returns the milliseconds that an article took."""
    Store(f"sqlite:///{small}").close()
    with closing(sqlite3.connect(small)) as connection:
        connection.execute("CREATE TABLE texts (n INTEGER PRIMARY KEY, content, words)")
        connection.executemany("INSERT INTO texts VALUES (?, ?, ?)", texts(tenth))
        for statement in FILL.split(";"):
            connection.execute(statement, {"start": 0})
        connection.commit()
    with Store(f"sqlite:///{small}") as store:
        spent = timed(sum, index.catch_up(store))
    shutil.copy(small, large)
    with closing(sqlite3.connect(large)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        for copy in range(1, 10):
            for statement in [*FILL.split(";"), INDEX]:
                connection.execute(statement, {"start": copy * tenth})
            connection.commit()
    return spent / tenth


def timed(function, *arguments, **options):
    began = time.process_time()
    function(*arguments, **options)
    return (time.process_time() - began) * 1000


def first_results(home, store, text):
    hits = ArchiveSearch(store, Queries(home).typed(text, "sr"), Filter()).page(RESULTS).hits
    assert len(hits) == RESULTS and all(hit.mentions() for hit in hits), text


def main():
    count, failed = int(sys.argv[1]) if sys.argv[1:] else 10**6, False
    with tempfile.TemporaryDirectory() as folder:
        home, paths = Home(Path(folder)), [Path(folder, name) for name in ("small.db", "large.db")]
        print(f"indexing takes {build(*paths, count // 10):.2f} ms an article", flush=True)
        with Store(f"sqlite:///{paths[0]}") as small, Store(f"sqlite:///{paths[1]}") as large:
            for text in [*SELECTIVE, COMMON]:
                rounds = [
                    [timed(first_results, home, s, text) for s in (small, large)] for _ in range(ROUNDS)
                ]
                in_small, in_large = map(median, zip(*rounds, strict=True))
                search = ArchiveSearch(large, Queries(home).typed(text, "sr"), Filter(), scan=True)
                scan = timed(search.page, count, most_read=SCANNED) * count / min(count, SCANNED)
                print(
                    f"{text}: {in_large:.0f} ms, {in_large / in_small:.2f} times that in a tenth,"
                    f" 1/{scan / in_large:,.0f} of a scan's {scan / 1000:.0f} s"
                )
                failed |= text in SELECTIVE and (in_large > GROWTH * in_small or in_large * OF_A_SCAN > scan)
    print(f"limits, but for the last query: {GROWTH} times, 1/{OF_A_SCAN}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
