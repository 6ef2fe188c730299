"""CPU time of reading and of understanding real news pages, against lxml building a bare tree.

Usage: python benchmarks/extract_speed.py [FOLDER], by default ../shared/pages.
"""

import gzip
import json
import re
import sys
import time
from pathlib import Path

from lxml import etree

from wmspider.extract import extract, normalized
from wmspider.extract.article import read_article

URL = "http://127.0.0.1/page"


def milliseconds(work, items):
    """The best of five rounds, for each item."""
    rounds = []
    for _ in range(5):
        began = time.process_time()
        for item in items:
            work(item)
        rounds.append(time.process_time() - began)
    return min(rounds) / len(items) * 1000


def grams(text):
    words = re.findall(r"\w+", text)
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))


def read(page):
    return extract(page, url=URL, content_type="text/html")


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared/pages"
    articles = json.loads((folder / "articles.json").read_bytes())
    pages = [gzip.decompress((folder / f"{name}.html.gz").read_bytes()) for name in articles]
    documents = [read(page) for page in pages]

    tree = milliseconds(lambda page: etree.fromstring(page, etree.HTMLParser(encoding="utf-8")), pages)
    reading = milliseconds(read, pages)
    normalizing = milliseconds(lambda document: list(map(normalized, document.blocks)), documents)
    print(f"extract: {reading:.2f} ms a page, {reading / tree:.2f} times a bare lxml tree")
    understanding = milliseconds(lambda document: read_article(document, URL), documents)
    print(f"read_article: {understanding:.2f} ms a page, {understanding / tree:.2f} times that tree")
    print(f"normalize every block: {normalizing:.2f} ms a page")

    shares = []
    for document, article in zip(documents, articles.values(), strict=True):
        due = grams(article["body"])
        kept = grams("\n".join(normalized(block).text for block in document.blocks))
        shares.append(len(due & kept) / len(due))
    print(f"{len(pages)} pages: mean 4-gram recall {sum(shares) / len(shares):.4f}, lowest {min(shares):.3f}")


if __name__ == "__main__":
    main()
