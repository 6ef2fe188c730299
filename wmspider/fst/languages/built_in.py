"""What the built-in dictionaries of all languages share. They hold single words only."""

from __future__ import annotations

from abc import ABC, abstractmethod

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.lexicon import NOTHING, Cursors, Gate, Lexicon, Reading, cached
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask

_LONGEST_WORD = 64  # characters


class BuiltIn(ABC):
    """A `Lexicon` whose data is loaded when the first word is looked up."""

    codes: frozenset[str] = frozenset()

    def __init__(self, name: str, alphabet: Alphabet) -> None:
        self.name = name
        self.alphabet = alphabet
        self._read = cached(self._look_up)

    def read(self, token: str) -> Reading:
        return self._read(token)

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        return NOTHING

    def next_characters(self, cursors: Cursors) -> str:
        return ""

    def _look_up(self, token: str) -> Reading:
        if len(token) > _LONGEST_WORD or not self.alphabet.is_word(token):
            return NOTHING
        return tuple(self._entries(token)), ()

    @abstractmethod
    def _entries(self, token: str) -> list[Entry]:
        """The readings of a word."""

    @abstractmethod
    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        """As `Lexicon.gate`."""

    @abstractmethod
    def version(self) -> str:
        """That of the packages that hold the data."""

    @abstractmethod
    def is_listed(self, word: str) -> bool:
        """Whether the word list has `word`, as a common word or as a name."""

    @abstractmethod
    def likeliest_lemma(self, word: str) -> str:
        """One lemma for `word`, or the word itself."""

    @abstractmethod
    def forms(self, lemma: str) -> list[str]:
        """Words that may have `lemma`. `read` decides."""


class ForUnknownWords:
    """A built-in grammar beside the user's dictionaries: a word that one of them has gets only lemmas."""

    def __init__(self, grammar: BuiltIn, dictionaries: list[Lexicon]) -> None:
        self.name, self.codes, self.gate = grammar.name, grammar.codes, grammar.gate
        self.read_on, self.next_characters = grammar.read_on, grammar.next_characters
        self._grammar = grammar
        self._dictionaries = dictionaries

    def read(self, token: str) -> Reading:
        reading = self._grammar.read(token)
        if not any(dictionary.read(token)[0] for dictionary in self._dictionaries):
            return reading
        return tuple(dict.fromkeys(Entry(entry.form, entry.lemma) for entry in reading[0])), ()
