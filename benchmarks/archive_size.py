"""The store's size for each real article with no clip, and the CPU time that archiving it takes.

Usage: python benchmarks/archive_size.py [FOLDER ...], by default ../shared/articles and ../shared/pages.
The size is that of the SQLite file, with its indexes and free space, and with each page's crawl state.
"""

import gzip
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from wmspider.extract import extract, normalized
from wmspider.extract.article import read_article
from wmspider.store import Store, visits
from wmspider.store.archive.writing import Archiving
from wmspider.store.crawling import runs
from wmspider.store.findings.sightings import Alerting

LIMIT = 8000
ROUNDS, AT_ONCE = 3, 8


def visit_of(path, number):
    """Each round reads the pages as another outlet's, so that none is known."""
    url = f"https://www.outlet-{number}.example/vesti/2026/12/28/{path.stem}"
    document = extract(gzip.decompress(path.read_bytes()), url=url, content_type="text/html")
    article = read_article(document, url)
    texts = [normalized(block).text for block in document.blocks]
    visit = visits.Read(url, document.title, texts, bytes(20), "0" * 24, etag=f'"{"0" * 32}"')
    return visit.with_article(document, article)


def store_all(found):
    """Bytes and CPU milliseconds for each page."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        Store(f"sqlite:///{path}").close()
        empty = path.stat().st_size
        with Store(f"sqlite:///{path}") as store:
            run, began = runs.start(store, "news"), time.process_time()
            for at in range(0, len(found), AT_ONCE):
                visits.commit(store, run, found[at : at + AT_ONCE], Alerting(), {}, Archiving())
            spent = time.process_time() - began
        return (path.stat().st_size - empty) / len(found), spent / len(found) * 1000


def main():
    shared = Path(__file__).resolve().parents[2] / "shared"
    worst = 0
    for folder in map(Path, sys.argv[1:] or [shared / "articles", shared / "pages"]):
        found = [visit_of(path, n) for n in range(ROUNDS) for path in sorted(folder.glob("*.gz"))]
        found = [visit for visit in found if visit.found.is_article]
        without = [replace(visit, found=None) for visit in found]
        text_size, text_time = min(store_all(without) for _ in range(3))
        size, spent = min(store_all(found) for _ in range(3))
        print(
            f"{folder.name}: {size / 1000:.1f} kB and {spent:.2f} ms an article;"
            f" its page's plain text alone takes {text_size / 1000:.1f} kB and {text_time:.2f} ms"
        )
        worst = max(worst, size)
    print(f"at most {worst / 1000:.1f} kB an article (limit {LIMIT / 1000:.0f})")
    return worst > LIMIT


if __name__ == "__main__":
    sys.exit(main())
