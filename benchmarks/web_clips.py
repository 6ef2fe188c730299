"""The first page of clips and the charts, with a thousand clips stored and with a million.

Either store spans a year, 20 topics, 100 outlets and 300 authors. Prints the CPU time of a whole request
in each, and their ratio. Fails if a ratio is above 2. The `SCANS` are shown, and have no target.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from zoneinfo import ZoneInfo

from sqlalchemy import insert

from wmspider.home import Home
from wmspider.store import Store
from wmspider.store.accounts import credentials, users
from wmspider.store.accounts.roles import Role
from wmspider.store.archive.content import Content, StoredBlock
from wmspider.store.clips import counting
from wmspider.store.tables.archive import versions
from wmspider.web import create_app

ZONE, YEAR, ROUNDS = "Europe/Belgrade", 365 * 86400, 15
TOPICS = [f"t{number}" for number in range(20)]
QUOTE = ("Na sednici je govorio ", "Boris Tadić", " o novim putevima i prugama.")
PAGES = [
    ("analyst", "/clips"),
    ("analyst", "/clips?topic=t3&state=all"),
    ("client", "/clips"),
    ("analyst", "/charts"),
    ("analyst", "/charts?since="),
    ("analyst", f"/charts?topic=t3&since={datetime.now(UTC).date() - timedelta(89)}&by=week"),
    ("analyst", "/charts?topic=t3&topic=t4&tone=negative"),
    ("client", "/charts"),
]
SCANS = [("analyst", "/clips?outlet=list7&state=approved"), ("analyst", "/charts?outlet=list7")]


def clip(number, size, now, chooser):
    """One in ten is held, and one in twenty rejected. A story has three clips."""
    at, outlet = now - YEAR * (1 - number / size), int(100 * chooser.random() ** 2)
    return {
        "id": number,
        "topic": TOPICS[number // 3 % len(TOPICS)],
        "article_id": number,
        "version_id": 1,
        "story_id": number // 3,
        "state": chooser.choice(["approved"] * 17 + ["held", "held", "rejected"]),
        "status": "live",
        "alert": "none",
        "run_id": 1,
        "found_at": at,
        "url": f"https://news.example/{number}",
        "outlet": f"list{outlet}",
        "title": f"Sednica {number}",
        "published": f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "authors": chooser.choice(["", "", *(f"Autor {outlet}{letter}" for letter in "abc")]),
        "dated_at": at,
        "partial": False,
        "copy": "",
        "copied_at": at,
        "mentions": json.dumps([[*QUOTE, "".join(QUOTE), None, "body"]]),
        "tone": chooser.choice([None, "positive", "neutral", "negative"]),
    }


def fill(store, size):
    """In bulk: the clips share one text, and are counted afterwards."""
    now, chooser = time.time(), random.Random(1)
    names = list(clip(1, size, now, chooser))
    text = Content("Sednica", [StoredBlock("".join(QUOTE), "body")]).to_bytes()
    with store.write(foreign_keys=False) as connection:
        connection.execute(
            insert(versions).values(id=1, article_id=1, created_at=now, is_migrated=False, content=text)
        )
        connection.connection.cursor().executemany(
            f"INSERT INTO clips ({', '.join(names)}) VALUES (:{', :'.join(names)})",
            (clip(number, size, now, chooser) for number in range(1, size + 1)),
        )
    started = time.process_time()
    counting.counted_zone(store, ZoneInfo(ZONE))
    print(f"counting {size:,} clips for a new time zone: {time.process_time() - started:.1f} s", flush=True)


def requests(stack, folder, size):
    """A function that gives the CPU time of a role's request."""
    home = Home(folder / str(size))
    home.topics.mkdir(parents=True, exist_ok=True)
    for name in TOPICS:
        home.topic_file(name).write_text('phrases = ["Boris Tadić"]\nlanguage = "sr"\n', "utf-8")
    store = stack.enter_context(Store.open(home))
    fill(store, size)
    people = [
        users.add(store, role, Role(role), TOPICS[3:5] * (role == "client"), None) for role in dict(PAGES)
    ]
    tokens = {user.name: credentials.issue(store, user, credentials.Kind.TOKEN) for user in people}
    browser = create_app(home, store, host="127.0.0.1", port=8080).test_client()
    browser.set_cookie("zone", ZONE)

    def seconds(role, path):
        started = time.process_time()
        reply = browser.get(path, headers={"Authorization": f"Bearer {tokens[role]}"})
        assert reply.status_code == 200 and "list" in reply.text, (path, reply.status)
        return time.process_time() - started

    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=1_000_000)
    sizes, worst = (1000, parser.parse_args().clips), 0
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stores = [requests(stack, Path(folder), size) for size in sizes]
        for page in PAGES + SCANS:
            rounds = [[seconds(*page) for seconds in stores] for _ in range(ROUNDS if page in PAGES else 3)]
            few, many = map(median, zip(*rounds[1:], strict=True))
            worst = max(worst, many / few if page in PAGES else 0)
            print(f"{page[0]:8}{page[1]:48}{few * 1000:7.1f} ms{many * 1000:8.1f} ms{many / few:7.2f}")
    sys.exit(worst > 2)


if __name__ == "__main__":
    main()
