"""What a letter is, and which spellings in a text a query or a dictionary form accepts.

The case rule: a character accepts itself and its capitals, never the other way round.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

import regex

from wmspider.errors import Message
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
        self._upper, self._lower = frozenset(self._smalls), frozenset(self._capitals)
        self._letters = self._upper | self._lower
        # With the usual ASCII letters, the tests of `str` hold for an ASCII word, and are much quicker.
        self.usual_ascii = pairs is None or (
            "".join(sorted(filter(str.isascii, self._upper))) == ascii_uppercase
            and "".join(sorted(filter(str.isascii, self._lower))) == ascii_lowercase
        )
        self._keys = _case_classes(pairs or ())
        if pairs is not None:
            letter = "[" + re.escape("".join(sorted({*self._capitals, *self._smalls}))) + "]"
        else:
            letter = r"[\p{L}\p{M}]" if tolerant else r"\p{L}"
        library = regex if pairs is None else re  # `re` is quicker, but has no Unicode properties
        self.word = library.compile(f"{letter}+")
        self.token = library.compile(f"(?s){letter}+|{TAG}|.")

    def split(self, text: str) -> list[str]:
        """The tokens of a text."""
        if self.is_word(text):
            return [text]
        if self.is_word(text[:-1]):
            return [text[:-1], text[-1]]  # most often a word and a comma
        tokens: list[str] = self.token.findall(text)
        return tokens

    def is_word(self, text: str) -> bool:
        if self.usual_ascii and text.isascii():
            return text.isalpha()
        if self.pairs is None:
            return self.word.fullmatch(text) is not None
        return self._letters.issuperset(text) and text != ""

    def is_upper(self, letters: str) -> bool:
        """Whether every character is a capital."""
        return all(map(str.isupper, letters)) if self.pairs is None else self._upper.issuperset(letters)

    def is_lower(self, letters: str) -> bool:
        return all(map(str.islower, letters)) if self.pairs is None else self._lower.issuperset(letters)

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
        if self.pairs is None:
            return token.islower()
        return (self.usual_ascii and token.isascii() and token.islower()) or self._upper.isdisjoint(token)

    def spellings(self, token: str) -> list[tuple[str, ...]]:
        """For each part of `token` in turn, how a dictionary form that accepts the token may spell it."""
        # Only the first letter of most words is a capital, and one long step is quicker than many.
        if len(token) > 1 and self.is_plain(token[1:]):
            return [self._cases(token[0]), (token[1:],)]
        return [self._cases(char) for char in token]

    def _cases(self, char: str) -> tuple[str, ...]:
        return tuple(char + self.smalls(char).replace(char, ""))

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
            cause = Message("expected a capital and its small letter (Aa), one letter, or a range (#az)")
            raise DictionaryError(cause, path=path, line=number)
    if not pairs:
        raise DictionaryError(Message("the alphabet declares no letter"), path=path)
    return frozenset(pairs)
