"""The first page of mentions, with a thousand stored and with a million.

    python benchmarks/web_first_page.py

Prints the CPU time of a whole request in each store, and their ratio. Fails if a ratio is above 2.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from sqlalchemy import insert

from wmspider.home import Home
from wmspider.store import Store
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import activity, mentions, sightings
from wmspider.web import create_app

SIZES = (1_000, 1_000_000)
JOBS = [f"job{number}" for number in range(5)]
SPAN = 365 * 86400
ROUNDS = 60
PATHS = (
    "/mentions",
    "/mentions?job=job3",
    "/mentions?unread=1",
    "/mentions?job=job3&unread=1",
    "/api/mentions?job=job3",
    "/feeds/job3.atom",
)


def mention(number, size, now):
    """Spread evenly over a year and over the jobs. The newer half is unread."""
    left, match, right = (
        f"Na sednici broj {number} govorio je ",
        "Boris Tadić",
        " o novim putevima i prugama.",
    )
    url, sentence = f"https://news.example/{number}", left + match + right
    return {
        "id": number,
        "job": JOBS[number % len(JOBS)],
        "run_id": 1,
        "found_at": now - SPAN * (1 - number / size),
        "is_read": number <= size // 2,
        "title": f"Sednica {number}",
        "rule": 1,
        "url": url,
        "page_url": url,
        "left": left,
        "match": match,
        "right": right,
        "sentence": sentence,
        "search": sentence.lower(),
        "block": sentence,
    }


def fill(store, size):
    now, hours = store.clock(), Counter()
    with store.write() as connection:
        times = dict.fromkeys(("first_seen", "checked_at", "changed_at"), now)
        connection.execute(insert(pages).values(id=1, job=JOBS[0], url_key=b"", url="", **times))
        for first in range(1, size + 1, 1000):
            rows = [mention(number, size, now) for number in range(first, first + 1000)]
            connection.execute(insert(mentions), rows)
            seen = [{"mention_id": row["id"], "page_id": 1, "first_seen": now} for row in rows]
            connection.execute(insert(sightings), seen)
            hours.update((row["job"], int(row["found_at"] // 3600)) for row in rows)
        counts = [{"job": job, "hour": hour, "mentions": count} for (job, hour), count in hours.items()]
        connection.execute(insert(activity), counts)
        each = size // len(JOBS)
        connection.execute(
            insert(jobs), [{"name": job, "mentions": each, "unread": each // 2} for job in JOBS]
        )


def cost(client, path):
    start = time.process_time()
    reply = client.get(path)
    spent = time.process_time() - start
    assert reply.status_code == 200
    assert reply.text.count("Sednica") >= 50
    return spent


def main():
    with tempfile.TemporaryDirectory() as scratch:
        clients = []
        for size in SIZES:
            home = Home(Path(scratch, str(size)))
            store = Store.open(home)
            fill(store, size)
            clients.append(create_app(home, store, host="127.0.0.1", port=0).test_client())
        print(f"{'':30}{SIZES[0]:>12,}{SIZES[1]:>12,}   ratio")
        ratios = []
        for path in PATHS:
            # In turns, so that both stores meet the same load.
            rounds = [[cost(client, path) for client in clients] for _ in range(ROUNDS)]
            small, large = (median(costs) for costs in zip(*rounds, strict=True))
            ratios.append(large / small)
            print(f"{path:30}{small * 1000:9.1f} ms{large * 1000:9.1f} ms{large / small:8.2f}")
    print(f"worst ratio {max(ratios):.2f} (at most 2)")
    return max(ratios) <= 2


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
