"""Word keys: what indexes hold of a word. All ways to write it, in any case and script, have one key.

The archive's index stores them, so a change to these rules needs a migration that empties it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

import regex

from wmspider.text.folding import fold

KEY_LENGTH = 8  # letters. The forms of a long word mostly share them
PREFIX = "*"  # ends a key that stands for all that begin so
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_DJ = re.compile("dj+")  # đ is typed as dj, and as d
_REMEMBERED = 200_000


def word_key(word: str) -> str:
    """Empty if `word` has no letter. The key of a word's beginning is the beginning of its key."""
    plain = word.lower() if word.isascii() and word.isalpha() else fold(word).replace(" ", "")
    return (_DJ.sub("d", plain) if "dj" in plain else plain)[:KEY_LENGTH]


def prefix_key(beginning: str) -> str:
    key = word_key(beginning)
    return key + PREFIX if 0 < len(key) < KEY_LENGTH else key


class _Keys(dict[str, tuple[str, ...]]):
    """The keys of what stands between two spaces."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        words = [chunk] if chunk.isalpha() else _WORD.findall(chunk)
        keys = tuple(filter(None, map(word_key, words)))
        if len(chunk) < 100:
            if len(self) >= _REMEMBERED:
                self.clear()
            self[chunk] = keys
        return keys


_KEYS = _Keys()


def text_keys(text: str) -> set[str]:
    """The keys of the words of a normalized text."""
    return set[str]().union(*map(_KEYS.__getitem__, text.split()))


class KeySet:
    """The keys of a text, to be asked for keys and prefixes."""

    def __init__(self, keys: set[str]) -> None:
        self.keys = keys
        self._prefixes: dict[int, set[str]] = {}

    def prefixes(self, length: int) -> set[str]:
        """The prefix keys, of so many characters, that the text has."""
        if length not in self._prefixes:
            self._prefixes[length] = {key[: length - 1] + PREFIX for key in self.keys}
        return self._prefixes[length]

    def has_any(self, wanted: Iterable[str]) -> bool:
        keys = self.keys
        return any(key in (self.prefixes(len(key)) if key[-1] == PREFIX else keys) for key in wanted)
