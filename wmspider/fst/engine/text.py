"""A text as the matcher reads it, and the way back to the offsets of the original."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache

import regex

from wmspider.fst.alphabet import TAG, Alphabet
from wmspider.fst.dela.lines import Entry, parse_line
from wmspider.fst.errors import Malformed
from wmspider.text.normalize import INVISIBLE, compose

_SEPARATORS = "\t\r\n\u00a0\u2000-\u2008"
_STRICT = regex.compile(f"^\ufeff|[ {_SEPARATORS}]{{2,}}|[{_SEPARATORS}]")
_GAP = rf"[\s{INVISIBLE}]{{2,}}|[^\S ]|[{INVISIBLE}]"
_TOLERANT = regex.compile(_GAP)
_DECOMPOSED = regex.compile(rf"[^\s{INVISIBLE}](?:[{INVISIBLE}]*+\p{{M}})++|{_GAP}|[^\0-\x7f]")
_INVISIBLE = regex.compile(f"[{INVISIBLE}]")
_BRACES = regex.compile(rf"(?<!\\){TAG}|[{{}}]")  # without the look-behind, `{\{\{\…` is quadratic
_BRACKETS = str.maketrans("{}", "[]")
MARKS = ("{S}", "{STOP}")


@lru_cache(maxsize=1000)
def tag_entry(token: str) -> Entry | None:
    """The entry that a lexical tag spells, or None if `token` is not one."""
    if token[0] != "{" or len(token) < 3:
        return None
    try:
        return parse_line(token[1:-1].replace("=", "\\=").replace("\\\\=", "\\="))[0]
    except Malformed:
        return None


def _is_tag(token: str) -> bool:
    return token in MARKS or tag_entry(token) is not None


def is_regular(source: str, alphabet: Alphabet) -> bool:
    """Whether `Text` would change nothing in `source`, apart from braces and repeated spaces."""
    if not alphabet.tolerant or source.isascii():
        return source.isprintable()
    return source.isprintable() and "\u034f" not in source and _is_nfc(source)


class Text:
    """`chars` has single plain spaces, and braces only around tags. Positions count its characters."""

    __slots__ = ("_edits", "_starts", "alphabet", "chars")

    def __init__(self, source: str, alphabet: Alphabet, *, is_clean: bool = False) -> None:
        self.alphabet = alphabet
        self._starts: list[int] = []  # where each change of length starts in `chars`
        self._edits: list[tuple[int, int, int]] = []  # its end there; its start and end in the source
        self.chars = source if is_clean else self._cleaned(source)

    def _cleaned(self, source: str) -> str:
        if "{" in source or "}" in source:
            source = _BRACES.sub(lambda m: m[0] if _is_tag(m[0]) else m[0].translate(_BRACKETS), source)
        source = source.replace("\n", " ")
        if "  " not in source and is_regular(source, self.alphabet):
            return source
        if not self.alphabet.tolerant:
            return self._rewrite(source, _STRICT)
        return self._rewrite(source, _TOLERANT if _is_nfc(_INVISIBLE.sub("", source)) else _DECOMPOSED)

    def _rewrite(self, source: str, irregular: regex.Pattern[str]) -> str:
        parts: list[str] = []
        done = shift = 0
        for found in irregular.finditer(source):
            start, end = found.span()
            visible = _INVISIBLE.sub("", found[0])
            new = " " if visible.isspace() else compose(visible)
            parts += source[done:start], new
            done = end
            if len(new) != end - start:
                self._starts.append(start + shift)
                self._edits.append((start + shift + len(new), start, end))
                shift += len(new) - (end - start)
        return "".join([*parts, source[done:]])

    def in_source(self, matches: list[tuple[int, int, str | None]]) -> list[tuple[int, int, str | None]]:
        """The same matches, with the positions of the source."""
        if not self._starts:
            return matches
        return [(self.source_start(start), self.source_end(end), output) for start, end, output in matches]

    def source_start(self, at: int) -> int:
        index = bisect_right(self._starts, at)
        if not index:
            return at
        after, start, end = self._edits[index - 1]
        return start if at < after else end + at - after

    def source_end(self, at: int) -> int:
        index = bisect_left(self._starts, at)
        if not index:
            return at
        after, _, end = self._edits[index - 1]
        return end + max(at - after, 0)

    def skip_space(self, at: int) -> int:
        return at + 1 if self.chars[at : at + 1] == " " else at

    def token(self, at: int) -> str:
        """The token that starts at `at`; "" at the end."""
        found = self.alphabet.token.match(self.chars, at)
        return found[0] if found else ""

    def token_starts(self) -> Iterator[int]:
        """The position of every token but the spaces."""
        return (found.start() for found in self.alphabet.token.finditer(self.chars) if found[0] != " ")

    def is_boundary(self, at: int) -> bool:
        return not (0 < at < len(self.chars) and self.alphabet.is_word(self.chars[at - 1 : at + 1]))


def _is_nfc(text: str) -> bool:
    return unicodedata.is_normalized("NFC", text)
