"""A teaser is a linked sentence cut off with an ellipsis. It is the sentence that it begins on its target."""

from __future__ import annotations

import re
from typing import NamedTuple

from wmspider.items import Mention
from wmspider.mentions.identity import key
from wmspider.text.folding import fold

_OPENING_WORDS = 4
_ELLIPSIS = re.compile(r"""(?:…|\.\.\.)[\])"“” ]*\Z""")


class Opening(NamedTuple):
    """Keys of a sentence's target and first words: one that teasers keep, one that whole sentences keep."""

    teaser: bytes
    whole: bytes
    is_teaser: bool

    @property
    def own(self) -> bytes:
        return self.teaser if self.is_teaser else self.whole


def opening(mention: Mention) -> Opening | None:
    """None for a sentence too short to tell what it begins."""
    words = fold(mention.sentence).split(" ", _OPENING_WORDS)
    if len(words) <= _OPENING_WORDS:
        return None
    start = " ".join(words[:_OPENING_WORDS])
    teaser, whole = (key(kind, mention.url, start) for kind in (b"teaser", b"whole"))
    # Only a headline or a feed entry has a title. Elsewhere an ellipsis may be the writer's own.
    return Opening(teaser, whole, mention.title is not None and _is_cut(mention.sentence))


def are_one(sentence: str, other: str) -> bool:
    """Whether either sentence is the other, cut off."""
    pairs = ((sentence, other), (other, sentence))
    return any(_is_cut(cut) and fold(longer).startswith(fold(cut)) for cut, longer in pairs)


def _is_cut(sentence: str) -> bool:
    return _ELLIPSIS.search(sentence[-12:]) is not None
