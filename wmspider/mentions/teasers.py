"""A teaser's last sentence may be cut off. It is then the sentence that it begins on its target."""

from __future__ import annotations

import re
from typing import NamedTuple

from wmspider.items import Mention
from wmspider.mentions.keys import key, plain_url
from wmspider.text.folding import fold

_OPENING_WORDS = 4
_LONGER_THAN_A_HEADLINE = 10  # words
_READ_ON = (
    r"(?:(?:pročitaj|saznaj|прочитај|сазнај)\w* |read )?(?:više|dalje|више|даље|more)"
    r"|opširnije|detaljnije|опширније|детаљније"
)
_ELLIPSIS = re.compile(rf"""(?:…|\.\.\.)[\])"“” ]*(?:(?:{_READ_ON})\W*)?\Z""", re.IGNORECASE)


class Opening(NamedTuple):
    """Keys of a sentence's target and first words: those that cut sentences keep, and those of whole ones."""

    cut: list[bytes]
    whole: list[bytes]


def opening(mention: Mention) -> Opening:
    """There are no keys for a sentence too short to tell what it begins."""
    words = fold(mention.sentence).split(" ", _OPENING_WORDS)
    start = " ".join(words[:_OPENING_WORDS])
    urls = {mention.url, plain_url(mention.url)} if len(words) > _OPENING_WORDS else ()
    return Opening(*([key(kind, url, start) for url in urls] for kind in (b"teaser", b"whole")))


def is_cut_off(sentence: str, *, is_excerpt: bool = False) -> bool:
    """Whether it ends in an ellipsis. An excerpt's last sentence may also just stop."""
    if is_excerpt and sentence[-1:].isalnum() and sentence.count(" ") >= _LONGER_THAN_A_HEADLINE - 1:
        return True
    return _ELLIPSIS.search(sentence[-40:]) is not None


def begins(cut: str, sentence: str) -> bool:
    """Whether `sentence` begins with what was left of `cut`."""
    return fold(sentence).startswith(fold(_ELLIPSIS.sub("", cut)))
