"""What the crawl benchmarks share: a made-up news site, and a run's cost."""

import random
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.site import Site, page
from tests.support.workspace import Workspace

__all__ = ["News", "Workspace", "measure"]
_SYLLABLES = [consonant + vowel for consonant in "bcčdgjklmnprsštvzž" for vowel in "aeiou"]


class News:
    """A front page, its sections, and articles with a menu, a sidebar and 30 paragraphs of their own."""

    def __init__(self, sections, articles, mention_every=5):
        self.site = Site()
        self.site.fallback = self._serve
        self.sections = [f"/rubrika-{number}" for number in range(sections)]
        self.articles = articles
        self.edits = {}
        self.headline = "Najčitanije danas"
        self._mention_every = mention_every
        chooser = random.Random(0)
        self._words = ["".join(chooser.choices(_SYLLABLES, k=chooser.randint(1, 4))) for _ in range(60_000)]

    def sentence(self, number):
        return f"Tadić je potpisao odluku broj {number}."

    def _serve(self, request):
        kind, _, number = request.path.partition("-")
        if kind == "/":
            return page(self.headline, links=self.sections)
        if kind == "/rubrika":
            own = range(int(number), self.articles, len(self.sections))
            return page(self.headline, links=[*self.sections, *(f"/vest-{each}" for each in reversed(own))])
        if kind == "/vest":
            return self._article(int(number))
        return page("Nema takve strane.")

    def _article(self, number):
        chooser = random.Random(number)
        text = [" ".join(chooser.choices(self._words, k=50)).capitalize() + "." for _ in range(30)]
        text += [self.sentence(number)] if number % self._mention_every == 0 else []
        text += [self.edits[number]] if number in self.edits else []
        related = [f"/vest-{chooser.randrange(number + 1)}" for _ in range(100)]
        return page(*text, self.headline, links=["/", *self.sections, *related])

    def close(self):
        self.site.close()


def measure(workspace, job="news"):
    """One run's CPU seconds and peak resident megabytes."""
    workspace.fresh = True
    before = psutil.Process().cpu_times()
    process, peak = workspace.start("scrapy", "crawl", "monitor", "-a", f"job={job}"), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit((workspace.path / "log.txt").read_text())
    after = psutil.Process().cpu_times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, peak / 1e6
