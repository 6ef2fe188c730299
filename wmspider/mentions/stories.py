"""Whether two articles are reprints of one text, and the keys by which one finds the other. No I/O."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from zlib import crc32

from wmspider.text.folding import fold

MAX_WORDS = 3000  # of an article that are compared
_FEWEST_SHARED = 10  # words
_SHORT = 60  # words
_LEAD = 25  # words
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])")
_NAME = re.compile(r"(?<=[\w,:] )[^\W\d_]{2,}")

# Each stretch of the text gives one key. They grow, since a text is cut from its end.
_STRETCHES = (0, 4, 9, 15, 25, 45, 100, 250, MAX_WORDS)
# Up to each word, one run of four words in so many is looked up.
_SAMPLING = ((24, 1), (100, 4), (250, 16), (MAX_WORDS, 64))


def _words(text: str) -> list[str]:
    """Spelled alike in either script, with no diacritics (đ typed as dj or d), ekavian or ijekavian."""
    folded = fold(text).replace("ije", "e").replace("dj", "d").replace("je", "e")
    return (folded if folded.isascii() else _UNSPACED.sub(r" \1 ", folded)).split()


@dataclass(frozen=True)
class Text:
    """An article's lead and body. `outlet` is None where there is none, as for a document."""

    title: str
    paragraphs: Sequence[str]
    outlet: str | None = None

    @cached_property
    def _paragraph_words(self) -> list[list[str]]:
        found: list[list[str]] = []
        room = MAX_WORDS
        for paragraph in self.paragraphs:
            if room and (words := _words(paragraph[: 20 * room])[:room]):
                found.append(words)
                room -= len(words)
        return found

    @cached_property
    def words(self) -> list[str]:
        return [word for words in self._paragraph_words for word in words]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each paragraph lies in `words`."""
        return list(pairwise(accumulate(map(len, self._paragraph_words), initial=0)))

    @cached_property
    def triples(self) -> list[tuple[str, ...]]:
        return list(zip(self.words, self.words[1:], self.words[2:], strict=False))

    @cached_property
    def names(self) -> set[str]:
        """The words with a capital letter in the middle of a sentence."""
        found = {word for text in self.paragraphs for word in _NAME.findall(text) if word[0].isupper()}
        return set(_words(" ".join(found))).intersection(self.words)


def probes(text: Text, salt: str = "") -> dict[int, int]:
    """A sample of the text's runs of four words, as 63-bit keys, each with its position.

    Whether a run is in the sample depends on its hash, so a reprint samples the same runs.
    """
    words = text.words
    if len(words) < _FEWEST_SHARED:
        return {}
    found: dict[int, int] = {}
    seed, start = salt.encode(errors="replace") + b"\n", 0
    for end, step in _SAMPLING:
        for at in range(start, min(end, len(words) - 3)):
            run = " ".join(words[at : at + 4]).encode(errors="replace")
            if (low := crc32(run)) % step == 0:
                found.setdefault(crc32(seed + run[::-1]) >> 1 << 32 | low, at)
        start = end
    return found


def keys(sample: dict[int, int], taken: Container[int]) -> list[int]:
    """The few of `probes` under which to file the text: those that any other text samples most surely."""
    free = [(key, at) for key, at in sample.items() if key not in taken]
    stretches = ([key for key, at in free if start <= at < end] for start, end in pairwise(_STRETCHES))
    return [max(stretch, key=lambda key: (key | 64) & -(key | 64)) for stretch in stretches if stretch]


def likeness(one: Text, other: Text) -> float:
    """0 unless one is a reprint of the other. Otherwise up to 1, and more the more text they share."""
    shorter, longer = sorted((one, other), key=lambda text: len(text.words))
    common = set(one.triples).intersection(other.triples)
    in_shorter, in_longer = _covered(shorter, common), _covered(longer, common)
    shared = sum(in_shorter)
    if shared < _FEWEST_SHARED:
        return 0
    share = shared / len(in_shorter)
    if share < _needed(shorter, in_shorter, longer, in_longer) or _has_other_figures(shorter, longer):
        return 0
    if one.outlet is not None and one.outlet == other.outlet and not _is_repost(shorter, longer, share):
        return 0
    return (3 * share + shared / len(in_longer)) / 4


def _covered(text: Text, common: Container[tuple[str, ...]]) -> bytearray:
    """1 for each word that is in a shared run of three."""
    covered = bytearray(len(text.words))
    for at, triple in enumerate(text.triples):
        if triple in common:
            covered[at : at + 3] = b"\1\1\1"
    return covered


def _needed(shorter: Text, in_shorter: bytearray, longer: Text, in_longer: bytearray) -> float:
    """The share of the shorter text that must be in the longer. Background is what follows the news."""
    leads = [
        2 * sum(covered[:_LEAD]) > len(covered[:_LEAD])
        or 2 * sum(covered[slice(*text.spans[0])]) > text.spans[0][1] >= _FEWEST_SHARED
        for text, covered in ((shorter, in_shorter), (longer, in_longer))
    ]
    paragraphs = [
        [start for start, end in text.spans if 2 * sum(covered[start:end]) > max(end - start, 8)]
        for text, covered in ((shorter, in_shorter), (longer, in_longer))
    ]
    if max(map(len, paragraphs)) > 1:
        return 0.45 if all(leads) else 0.55 if any(leads) or min(map(len, paragraphs)) > 2 else 0.8
    if all(leads):
        return 0.6
    # One paragraph is shared: a short item with a new opening, or yesterday's news as today's background.
    is_near_top = bool(paragraphs[1]) and paragraphs[1][0] <= longer.spans[:2][-1][0]
    return 0.7 if any(leads) and (is_near_top or 2 * sum(in_longer) > len(in_longer)) else 2


def _figures(words: Iterable[str]) -> set[str]:
    """By their digits, since outlets differ in separators."""
    return {word.replace(".", "").lstrip("0") for word in words if word[-1].isdecimal()}


def _has_other_figures(shorter: Text, longer: Text) -> bool:
    """Whether they fill one form with different figures, as two days' exchange rates do."""
    ours, theirs = _figures(shorter.words), _figures(longer.words)
    only_ours, only_theirs = ours - theirs, theirs - ours
    if len(only_ours) < 2:
        return False
    slots = {(first, last) for first, word, last in longer.triples if _figures([word]) & only_theirs}
    changed = {
        w for first, w, last in shorter.triples if (first, last) in slots and _figures([w]) & only_ours
    }
    return len(changed) >= max(2, len(ours) / 3)


def _is_repost(shorter: Text, longer: Text, share: float) -> bool:
    """An outlet's own notices are much alike, so only the same text, names and figures will do."""
    titles = [_words(text.title) for text in (shorter, longer)]
    if titles[0] != titles[1]:
        figures = list(map(_figures, titles))
        # A short text under many titles is an appeal to subscribe, or the like.
        if len(shorter.words) < _SHORT or (all(figures) and figures[0] != figures[1]):
            return False
    return share == 1 or (
        titles[0] == titles[1]
        and share > 0.9
        and shorter.names.issubset(longer.words)
        and _figures(shorter.words) <= _figures(longer.words)
    )
