"""A text as the matcher reads it, and the way back to the offsets of the original."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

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


def has_tags(text: str) -> bool:
    return "{" in text and any(map(_is_tag, _BRACES.findall(text)))


class Text:
    """`chars` has single plain spaces, and braces only around tags. Positions count its characters."""

    __slots__ = ("_edits", "_starts", "alphabet", "chars")

    def __init__(self, source: str, alphabet: Alphabet, *, keep_bom: bool = False) -> None:
        self.alphabet = alphabet
        self._starts: list[int] = []  # where each change of length starts in `chars`
        self._edits: list[tuple[int, int, int]] = []  # its end there; its start and end in the source
        if "{" in source or "}" in source:
            source = _BRACES.sub(lambda m: m[0] if _is_tag(m[0]) else m[0].translate(_BRACKETS), source)
        clean = "  " not in source and source.isprintable()
        if not alphabet.tolerant:
            self.chars = source if clean else self._rewrite(source, _STRICT, keep_bom)
        elif clean and (source.isascii() or ("\u034f" not in source and _is_nfc(source))):
            self.chars = source
        else:
            composed = _is_nfc(_INVISIBLE.sub("", source))
            self.chars = self._rewrite(source, _TOLERANT if composed else _DECOMPOSED, False)

    def _rewrite(self, source: str, irregular: regex.Pattern[str], keep_bom: bool) -> str:
        parts: list[str] = []
        done = shift = 0
        for found in irregular.finditer(source):
            start, end = found.span()
            visible = found[0] if keep_bom else _INVISIBLE.sub("", found[0])
            new = " " if visible.isspace() else compose(visible)
            parts += source[done:start], new
            done = end
            if len(new) != end - start:
                self._starts.append(start + shift)
                self._edits.append((start + shift + len(new), start, end))
                shift += len(new) - (end - start)
        return "".join([*parts, source[done:]])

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

    def first_starts(self, length: int) -> list[int]:
        """The same, for the tokens that start in the first `length` characters of the source."""
        if not self._starts:
            return [
                found.start()
                for found in self.alphabet.token.finditer(self.chars, 0, length)
                if found[0] != " "
            ]
        return list(takewhile(lambda at: self.source_start(at) < length, self.token_starts()))

    def is_boundary(self, at: int) -> bool:
        return not (0 < at < len(self.chars) and self.alphabet.is_word(self.chars[at - 1 : at + 1]))


def _is_nfc(text: str) -> bool:
    return unicodedata.is_normalized("NFC", text)
