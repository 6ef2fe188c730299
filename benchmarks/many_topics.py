"""A run over 300 new articles with 1,000 and with 10,000 Boolean topics, against the same run with one.

Each home has had a first run, whose cost is shown apart: it reads every topic, and later runs only the
edited ones. Three of the articles name a client. Exits with 1 if 1,000 topics cost over 1.5 times one.
"""

import argparse
import random
import statistics
import sys
import tempfile
from contextlib import ExitStack, closing

from crawl_support import News, Workspace, measure

from wmspider.store.clips import reading

ARTICLES, ROUNDS = 300, 3
WORDS = ("banka", "kredit", "kamata", "štrajk", "oglas", "uprava", "tržište", "zakon", "cena", "plata")


def write_topics(workspace, names, chooser):
    for number, name in enumerate(names):
        first, second, third = chooser.sample(WORDS, 3)
        query = f'("Firma {name}" OR {name}) AND NOT ({first} NEAR/2 {second} OR title:{third})'
        workspace.topic(f"t{number}", query=None, language="sr", boolean=query, alarm={"location": "saved"})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, nargs="+", default=[1000, 10_000])
    counts, chooser = [1, *parser.parse_args().topics], random.Random(1)
    names = [
        "".join(chooser.choices(["ba", "ko", "lu", "mi", "ra", "te", "vo", "zi"], k=7)).title() + "n"
        for _ in range(max(counts))
    ]
    with ExitStack() as stack:
        news = stack.enter_context(closing(News(sections=3, articles=3, mention_every=10**9)))
        homes, first, costs = {}, {}, {count: [] for count in counts}
        for count in counts:
            homes[count] = stack.enter_context(
                closing(Workspace(stack.enter_context(tempfile.TemporaryDirectory())))
            )
            homes[count].job(url=news.site.url, query=None, levels=3, revisit="never", max_pages=5000)
            write_topics(homes[count], names[:count], chooser)
            first[count] = measure(homes[count])[0]
        for _ in range(ROUNDS):
            news.edits |= {news.articles + n: f"Ugovor sa {names[0]}om je potpisan." for n in range(3)}
            news.articles += ARTICLES
            for count, home in homes.items():
                costs[count].append(measure(home))
        for home in homes.values():
            with home.store() as store:
                assert reading.counts(store)["t0"] == {"approved": 3 * ROUNDS}
    ratios = {
        count: statistics.median(a[0] / b[0] for a, b in zip(costs[count], costs[1], strict=True))
        for count in counts
    }
    for count in counts:
        seconds, peak = map(statistics.median, zip(*costs[count], strict=True))
        cost = f"{seconds:.2f} s, {ratios[count]:.2f} times one, {peak:.0f} MB"
        print(f"{count:>6,} topics: {cost}; first run {first[count]:.1f} s")
    sys.exit(ratios.get(1000, 0) > 1.5)


if __name__ == "__main__":
    main()
