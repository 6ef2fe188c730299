"""What has become of a clip's sentences in a later text of its article. No I/O."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from wmspider.mentions.volatile import stable_text
from wmspider.text.folding import fold
from wmspider.text.sentences import sentence_starts

_MOST_COMPARED = 500  # new sentences, among which an edited one is looked for
_NOTICE = 100  # words


class Edit(NamedTuple):
    """`new` is None for a sentence that was removed."""

    old: str
    new: str | None


class Wording:
    """An article's title and blocks, compared with no regard to script, case, punctuation and counters."""

    def __init__(self, title: str, blocks: Sequence[str], stable: Callable[[str], str] = stable_text) -> None:
        self.title = title
        self._stable = stable
        self.sentences = {self.key(each): each for each in _split([title, *blocks])}
        self.joined = " ".join(self.sentences)

    def key(self, sentence: str) -> str:
        return fold(self._stable(sentence))

    def is_same_article(self, later: Wording) -> bool:
        """False for a short text with another title and nothing else in common, such as a notice."""
        common = sum(len(key) for key in self.sentences if key in later.sentences)
        ours, theirs = set(self.joined.split()), later.joined.split()
        if self.title and self.key(self.title) == later.key(later.title):
            return True
        return len(theirs) > _NOTICE or 3 * common > len(later.joined) or _share(ours, set(theirs)) >= 0.5

    def edits(self, sentences: Iterable[str], later: Wording, elsewhere: Sequence[str] = ()) -> list[Edit]:
        """Those of this text's sentences that `later` lacks. `elsewhere` is the rest of its page."""
        lost = [each for whole in sentences for each in _split([whole]) if not self._stays(each, later)]
        if lost and elsewhere:
            page = Wording("", elsewhere, self._stable)
            # A teaser or a breadcrumb may repeat a title that the article no longer has.
            lost = [each for each in lost if each in self.title or not self._stays(each, page)]
        added = [key for key in later.sentences if key not in self.sentences][:_MOST_COMPARED]
        words = {later.sentences[key]: set(key.split()) for key in added if lost}
        found = []
        for old in dict.fromkeys(lost):
            ours = set(self.key(old).split())
            share, new = max(((_share(ours, theirs), new) for new, theirs in words.items()), default=(0, ""))
            fallback = later.title if old == self.title else ""
            found.append(Edit(old, (new if share >= 0.4 else fallback) or None))
        return found

    def _stays(self, sentence: str, later: Wording) -> bool:
        key = self.key(sentence)
        is_whole = key in self.sentences and not sentence.rstrip(" ])").endswith(("…", "..."))
        return key in later.sentences or (not is_whole and key in later.joined)


def _split(texts: Iterable[str]) -> list[str]:
    found = (text[start:end].strip() for text in texts for start, end in pairwise(sentence_starts(text)))
    return list(filter(None, found))


def _share(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
