"""Which links in a block are headlines, and so stand for the page that they lead to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from wmspider.mentions.volatile import blanked

MAX_HEADLINE = 400
_SHORT_WORDS = 4

_NOT_LETTERS = re.compile(r"[\W_]+")
_WORD_BEFORE = re.compile(r"(\w+),? ?\Z")
_WORD_AFTER = re.compile(r",? ?(\w+)")


class Anchor(NamedTuple):
    start: int
    end: int
    href: str


def headlines(text: str, anchors: Sequence[Anchor]) -> list[Anchor]:
    """The links that make up most of `text`, alone or as a list. Volatile text is already blanked."""
    if not anchors:
        return []
    rest = blanked(text, [(start, end) for start, end, _ in anchors])
    total, unlinked = _weight(text), _weight(rest)
    return [
        anchor
        for anchor in anchors
        if anchor.end - anchor.start <= MAX_HEADLINE
        and (unlinked * 5 < total or _weight(text[anchor.start : anchor.end]) * 2 > total)
        and not (unlinked and _is_in_prose(text, rest, anchor))
    ]


def _weight(text: str) -> int:
    return len(_NOT_LETTERS.sub("", text))


def _is_in_prose(text: str, rest: str, anchor: Anchor) -> bool:
    """A linked name can outweigh a short sentence around it, and the sentence is still the news."""
    words = text[anchor.start : anchor.end].split()
    if len(words) > _SHORT_WORDS:
        return False
    if all(word.istitle() for word in words):
        return True
    after = _WORD_AFTER.match(rest, anchor.end)
    before = _WORD_BEFORE.search(rest[max(anchor.start - 20, 0) : anchor.start])
    return bool((after and after[1].islower()) or (before and before[1][-1].islower()))
