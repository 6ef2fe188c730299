"""A text that graphs have rewritten, and the way back to the offsets of the original."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from wmspider.fst.dela.lines import escape
from wmspider.fst.notation.boxes import unescape

Edit = tuple[int, int, str]  # what replaces text[start:end]

_PIECE = re.compile(r"\w+|\\[,{}\\]|.", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TAG = re.compile(r"\{(.+)(,(?:\\.|[^,\\])*\.[^.,{}]+\})", re.DOTALL)  # its form ends at the last comma
_MOST_COMPARISONS = 1_000_000  # of pieces: a longer match is replaced whole


class Rewritten:
    """`text` is `source` with `edits`, which are in order and do not overlap."""

    def __init__(self, source: str, edits: Iterable[Edit]) -> None:
        self._starts: list[int] = []  # of each edit in `text`
        self._edits: list[tuple[int, int, int]] = []  # its end there; its start and end in the source
        parts: list[str] = []
        done = shift = 0
        for start, end, new in edits:
            parts += source[done:start], new
            done = end
            self._starts.append(start + shift)
            self._edits.append((start + shift + len(new), start, end))
            shift += len(new) - (end - start)
        self.text = "".join([*parts, source[done:]])

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """A span that begins or ends inside an edit takes in all that the edit replaced."""
        if index := bisect_right(self._starts, start):
            after, first, last = self._edits[index - 1]
            start = first if start < after else last + start - after
        if index := bisect_left(self._starts, end):
            after, _, last = self._edits[index - 1]
            end = last + max(end - after, 0)
        return start, end


def aligned(text: str, start: int, end: int, output: str) -> Iterator[Edit]:
    """The least edits that put `output` in the place of a match, so that its words keep their own places."""
    old = list(_pieces(text[start:end], flatten=False))
    new = list(_pieces(output, flatten=True))
    if len(old) * len(new) > _MOST_COMPARISONS:
        yield start, end, "".join(piece.written for piece in new)
        return
    offsets = list(accumulate((len(piece.written) for piece in old), initial=start))
    keys = [piece.key for piece in old], [piece.key for piece in new]
    blocks = SequenceMatcher(str.isspace, *keys, autojunk=False)
    for kind, first, last, begin, stop in blocks.get_opcodes():
        if kind != "equal":
            yield offsets[first], offsets[last], "".join(piece.written for piece in new[begin:stop])
            continue
        for at, piece in enumerate(new[begin:stop], first):
            if piece.written != old[at].written:
                yield offsets[at], offsets[at + 1], piece.written


class _Piece(NamedTuple):
    key: str  # by which it is aligned
    written: str


def _pieces(text: str, *, flatten: bool) -> Iterator[_Piece]:
    """Words and other characters. The opening and the codes of a tag are a piece each.

    With `flatten`, each outermost tag is made valid: a graph copies commas and earlier tags into it.
    """
    done = 0
    for start, end in _outermost_braces(text):
        yield from (_Piece(found, found) for found in _PIECE.findall(text, done, start))
        done = end
        if not (tag := _TAG.fullmatch(text, start, end)):
            yield _Piece(text[start:end], text[start:end])
            continue
        yield _Piece("{", "{")
        for found in _PIECE.findall(_without_tags(tag[1]) if flatten else tag[1]):
            key = unescape(found)
            yield _Piece(key, escape(key, ",{}") if flatten else found)
        yield _Piece(tag[2], tag[2])
    yield from (_Piece(found, found) for found in _PIECE.findall(text, done))


def _outermost_braces(text: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for found in _BRACE.finditer(text):
        if found[0] == "{":
            start = start if depth else found.start()
            depth += 1
        elif found[0] == "}" and depth:
            depth -= 1
            if not depth:
                yield start, found.end()


def _without_tags(text: str) -> str:
    """Each tag is replaced by its form, and {S} by nothing."""
    parts: list[str] = []
    done = 0
    for start, end in _outermost_braces(text):
        tag = _TAG.fullmatch(text, start, end)
        parts += text[done:start], _without_tags(tag[1]) if tag else ""
        done = end
    return "".join([*parts, text[done:]])
