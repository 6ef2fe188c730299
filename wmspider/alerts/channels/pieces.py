"""Cutting a notification into pieces that a service takes whole.

Apprise counts characters where many services count bytes, and drops the lines that a service cannot show.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_BREAKS = ("\n\n", "\n", " ", "")
_TITLE_MARKUP = 16  # what Apprise may add to a title that shares the body's room


@dataclass(frozen=True, slots=True)
class Capacity:
    """What one request may hold: `size` in bytes of UTF-8, and `escaped` in bytes of JSON. 0 is no limit."""

    size: int = 0
    lines: int = 0
    escaped: int = 0
    title_in_size: bool = False
    title_in_lines: bool = False

    def holds(self, title: str, body: str) -> bool:
        whole = f"{title}{' ' * _TITLE_MARKUP}{body}" if title and self.title_in_size else body
        lines = body.count("\n") + 1 + bool(title and self.title_in_lines)
        used = ((self.size, _size(whole)), (self.lines, lines), (self.escaped, len(json.dumps(whole))))
        return all(amount <= limit for limit, amount in used if limit)


def split(title: str, body: str, capacity: Capacity) -> list[tuple[str, str]]:
    """Titles and bodies, cut between pages where possible, else between lines, words or letters."""
    if capacity.holds(title, body):
        return [(title, body)]
    crowds = capacity.title_in_size and 0 < capacity.size < 4 * (_size(title) + _TITLE_MARKUP)
    if crowds or (capacity.title_in_lines and capacity.lines):
        title, body = "", f"{title}\n{body}"
    pieces = _cut(body, lambda text: capacity.holds(title, text), _BREAKS)
    return [(title, piece.strip()) for piece in pieces if piece.strip()]


def _cut(text: str, fits: Callable[[str], bool], breaks: Sequence[str]) -> Iterator[str]:
    piece = ""
    for part in text.split(breaks[0]) if breaks[0] else text:
        joined = f"{piece}{breaks[0]}{part}" if piece else part
        if fits(joined):
            piece = joined
        elif fits(part) or not breaks[0]:
            yield piece
            piece = part
        else:
            *whole, last = _cut(part, fits, breaks[1:])
            yield from (piece, *whole)
            piece = last
    yield piece


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
