"""The words in which two sentences differ."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import Literal

Piece = tuple[Literal["=", "-", "+"], str]
_WORD = re.compile(r"\s*(?:\w+(?:[.,]\d+)*|\S)")


def word_diff(old: str, new: str) -> list[Piece]:
    """Text that is kept, removed or added, in order. A piece begins with the space before its first word."""
    ours, theirs = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(None, [*map(str.strip, ours)], [*map(str.strip, theirs)], autojunk=False)
    pieces: list[Piece] = []
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(ours[start:end]), "".join(theirs[new_start:new_end])
        pieces += [("=", added)] if tag == "equal" else [("-", removed), ("+", added)]
    return [piece for piece in pieces if piece[1]]


def marked_diff(old: str, new: str) -> str:
    """In plain text, as wdiff writes it: `was [-removed-] {+added+}`."""
    forms = {"=": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
    return (
        "".join(
            " " * text[0].isspace() + forms[sign].format(text.strip()) for sign, text in word_diff(old, new)
        )
        .strip()
        .replace("-]{+", "-] {+")
    )
