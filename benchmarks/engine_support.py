"""What the engine's benchmarks share: their texts, and processor time."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from wmspider.fst import Matcher

DATA = Path(__file__).resolve().parents[2] / "shared/unitex"
PASSIVE = "<be.V> (<ADV>+<E>) <V:K> (by+with) (<DET>+<E>) <A>* <N>"


def read(name: str) -> str:
    return (DATA / "texts" / name).read_text(encoding="utf-8")


def english(expression: str) -> Matcher:
    folder = DATA / "resources/en"
    return Matcher.from_expression(
        expression, alphabet=folder / "Alphabet.txt", dictionaries=[folder / "Dela/dela-en-public.bin"]
    )


def pages(text: str, seed: int) -> list[str]:
    """The text in new pages of 8,000 characters, shuffled in runs of 12 words."""
    words = text.split()
    runs = [" ".join(words[at : at + 12]) for at in range(0, len(words), 12)]
    random.Random(seed).shuffle(runs)
    joined = " ".join(runs)
    return [joined[at : at + 8000] for at in range(0, len(joined), 8000)]


def cpu(work: Callable[[str], object], texts: Iterable[str]) -> float:
    began = time.process_time()
    for text in texts:
        work(text)
    return time.process_time() - began


def yardstick(texts: list[str]) -> float:
    """The time of a plain regular expression that cuts the texts into words."""
    return min(cpu(re.compile(r"\w+|\S").findall, texts) for _ in range(3))


def warm(matchers: list[Matcher], text: str) -> list[float]:
    """Each one's time in yardsticks, on new pages of known words. Taking turns shares the noise."""
    for matcher in matchers:
        matcher.find(text)
    rounds = [pages(text, seed) for seed in range(9)]
    times = [[yardstick(texts), *(cpu(matcher.find, texts) for matcher in matchers)] for texts in rounds]
    unit, *best = map(min, zip(*times, strict=True))
    return [seconds / unit for seconds in best]
