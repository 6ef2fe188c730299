"""Keyword-in-context lines, aligned on the match."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from rich.cells import cell_len

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"match": "1;31", "output": "32", "source": "2"}
_PIPED_WIDTH = 120


class Order(StrEnum):
    TEXT = "text"
    MATCH = "match"
    LEFT = "left"
    RIGHT = "right"


class Line(NamedTuple):
    """`start` and `end` count code points of the source's texts, joined by line breaks."""

    source: str
    left: str
    match: str
    right: str
    output: str | None = None
    start: int = 0
    end: int = 0


def in_order(lines: Iterable[Line], order: Order) -> Iterable[Line]:
    """A context sorts by its word nearest to the match, then the next."""
    if order is Order.TEXT:
        return lines
    from wmspider.text.folding import fold

    def words(text: str) -> list[str]:
        return [fold(word) for word in re.findall(r"\w+", text)]

    def key(line: Line) -> tuple[list[str], ...]:
        if order is Order.LEFT:
            return words(line.left)[::-1], words(line.match)
        if order is Order.RIGHT:
            return words(line.right), words(line.match)
        return words(line.match), words(line.right)

    return sorted(lines, key=key)


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return _CONTROLS.sub("\ufffd", re.sub(r"\s+", " ", text))


def _styled(text: str, style: str) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def _last_cells(text: str, cells: int) -> str:
    text = text[-cells:]
    while cell_len(text) > cells:
        text = text[1:]
    return " " * (cells - cell_len(text)) + text


def default_context() -> int:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    return max(20, min(60, (columns - 32) // 2))


def rendered(lines: Iterable[Line], context: int, *, sources: str = "") -> Iterator[str]:
    """`sources` is "above" for a heading over each source's lines, or "beside" to end each line with it."""
    heading = None
    for line in lines:
        if sources == "above" and line.source != heading:
            heading = line.source
            yield _styled(printable(heading), "source")
        left = _last_cells(printable(line.left), context)
        text = f"{left}{_styled(f'[{printable(line.match)}]', 'match')}{printable(line.right)[:context]}"
        if line.output is not None:
            text += f"\t{_styled(printable(line.output), 'output')}"
        if sources == "beside":
            text += f"\t{_styled(printable(line.source), 'source')}"
        yield text


def frequencies(lines: Iterable[Line]) -> Iterator[str]:
    """How often each spelling, or each output, occurs, and last the total."""
    counts = Counter(printable(line.match if line.output is None else line.output) for line in lines)
    for text, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        yield f"{count:7}  {text}"
    yield f"{counts.total():7}  in all"
