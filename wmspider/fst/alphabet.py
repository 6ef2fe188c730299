"""What a letter is, and which spellings in a text a query or a dictionary form accepts.

The case rule: a character accepts itself and its capitals, never the other way round.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterable
from pathlib import Path

import regex

from wmspider.fst.errors import DictionaryError
from wmspider.fst.files import Files

Pairs = frozenset[tuple[str, str]]  # (capital, small letter)
TAG = r"\{(?:\\.|[^{}\\\n])*+\}"


class Alphabet:
    """The letters of an Alphabet.txt, or Unicode's when `pairs` is None.

    `tolerant` is set with a language: texts are then read in NFC, without invisible characters.
    """

    def __init__(self, pairs: Pairs | None = None, *, tolerant: bool = False) -> None:
        self.pairs = pairs
        self.tolerant = tolerant
        self._capitals: dict[str, str] = {}
        self._smalls: dict[str, str] = {}
        for capital, small in sorted(pairs or ()):
            self._capitals[small] = self._capitals.get(small, "") + capital
            self._smalls[capital] = self._smalls.get(capital, "") + small
        self._keys = _case_classes(pairs or ())
        if pairs is not None:
            letter = "[" + re.escape("".join(sorted({*self._capitals, *self._smalls}))) + "]"
        else:
            letter = r"[\p{L}\p{M}]" if tolerant else r"\p{L}"
        library = regex if pairs is None else re  # `re` is quicker, but has no Unicode properties
        self.word = library.compile(f"{letter}+")
        self.token = library.compile(f"(?s){letter}+|{TAG}|.")
        # Whether the letters among the ASCII characters are the usual ones.
        self.has_ascii = "".join(self.word.findall(string.printable)) == string.ascii_letters

    def is_word(self, text: str) -> bool:
        return self.word.fullmatch(text) is not None

    def is_upper(self, char: str) -> bool:
        return char.isupper() if self.pairs is None else char in self._smalls

    def is_lower(self, char: str) -> bool:
        return char.islower() if self.pairs is None else char in self._capitals

    def has_case(self, char: str) -> bool:
        return self.is_lower(char) or self.is_upper(char)

    def capitals(self, char: str) -> str:
        if self.pairs is not None:
            return self._capitals.get(char, "")
        if char == "i" and self.tolerant:
            return "Iİ"
        capital = char.upper()
        return capital if len(capital) == 1 and capital != char else ""

    def smalls(self, char: str) -> str:
        if self.pairs is not None:
            return self._smalls.get(char, "")
        candidates = char.lower()[0] + {"Σ": "ς", "I": "ı"}.get(char, "")
        return "".join(small for small in candidates if char in self.capitals(small))

    def fold(self, text: str) -> str:
        """`text` in the script in which lemmas and filters are compared."""
        return text

    def key(self, word: str) -> str:
        """The same for a query word and for every token that it accepts."""
        return word.upper().replace("İ", "I") if self.pairs is None else word.translate(self._keys)

    def accepts(self, word: str, token: str, exact: bool = False) -> bool:
        if word == token:
            return True
        if exact or len(word) != len(token):
            return False
        return all(w == t or t in self.capitals(w) for w, t in zip(word, token, strict=True))

    def lengths(self, word: str) -> Iterable[int]:
        """How long a text that `word` accepts can be."""
        return (len(word),)

    def is_plain(self, token: str) -> bool:
        """Whether only the form spelt exactly like `token` accepts it."""
        return token.islower() if self.pairs is None else self._smalls.keys().isdisjoint(token)

    def spellings(self, token: str) -> list[Iterable[str]]:
        """For each part of `token` in turn, how a dictionary form that accepts the token may spell it."""
        # Only the first letter of most words is a capital, and one long step is quicker than many.
        parts = (token[0], token[1:]) if len(token) > 1 and self.is_plain(token[1:]) else token
        return [(part,) if len(part) > 1 else dict.fromkeys(part + self.smalls(part)) for part in parts]

    def is_unaccented(self, token: str) -> bool:
        """Whether `token` may have been typed without its diacritics."""
        return False


def _case_classes(pairs: Iterable[tuple[str, str]]) -> dict[int, str]:
    """Map each letter to one member of its class. `Ee`, `Eé` and `Éé` put four letters in one class."""
    parent: dict[str, str] = {}

    def root(char: str) -> str:
        while char in parent:
            char = parent[char]
        return char

    for capital, small in pairs:
        low, high = sorted((root(capital), root(small)))
        if low != high:
            parent[high] = low
    return {ord(char): root(char) for char in parent}


def read_pairs(path: Path, files: Files) -> Pairs:
    """The declarations of an Alphabet.txt."""
    pairs: set[tuple[str, str]] = set()
    for number, written in enumerate(files.read_lines(path, DictionaryError), 1):
        line = written.strip()
        if len(line) == 3 and line[0] == "#" and line[1] <= line[2]:
            pairs.update((chr(code), chr(code)) for code in range(ord(line[1]), ord(line[2]) + 1))
        elif len(line) in (1, 2):
            pairs.add((line[0], line[-1]))
        elif line:
            cause = "expected a capital and its small letter (Aa), one letter, or a range (#az)"
            raise DictionaryError(cause, path=path, line=number)
    if not pairs:
        raise DictionaryError("the alphabet declares no letter", path=path)
    return frozenset(pairs)
