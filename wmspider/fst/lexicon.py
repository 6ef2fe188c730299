"""The dictionary seam: whatever can say, token by token, which entries a text spells."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from typing import Protocol

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.automata import Automaton, spaced_ending
from wmspider.fst.dela import Entry, parse_codes
from wmspider.fst.masks import Mask

CACHED_TOKENS = 50_000
LONGEST_CACHED = 64  # characters
Cursors = tuple[tuple[Hashable, str], ...]  # states of an automaton, each with the form read so far
Reading = tuple[tuple[Entry, ...], Cursors]  # the entries that end here, and how longer ones may go on
NOTHING: Reading = ((), ())


class Lexicon(Protocol):
    name: str

    def read(self, token: str) -> Reading:
        """Read the first token of a form."""

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        """Read one more token, which may be a space."""

    def next_characters(self, cursors: Cursors) -> str:
        """The characters with which the forms under way can go on."""

    @property
    def codes(self) -> frozenset[str] | None:
        """Every code of every entry, or None if that is not known."""

    def heads(self, mask: Mask) -> set[str]:
        """Each form with a space that fits `mask` starts, once folded, with one of these strings."""


def cached(read: Callable[[str], Reading]) -> Callable[[str], Reading]:
    """`read` with a bounded memory of its answers."""
    remembered = lru_cache(maxsize=CACHED_TOKENS)(read)
    return lambda token: remembered(token) if len(token) <= LONGEST_CACHED else read(token)


class DelaLexicon:
    """A DELA dictionary, read by the alphabet's case rule."""

    def __init__(self, name: str, automaton: Automaton, alphabet: Alphabet) -> None:
        self.name = name
        self._automaton = automaton
        self._alphabet = alphabet
        self._read = cached(lambda token: self.read_on(((automaton.root, ""),), token))

    def read(self, token: str) -> Reading:
        return self._read(token)

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        if self._alphabet.is_plain(token):
            found = self._follow(cursors, (token,))
        else:
            found = list(cursors)
            for spellings in self._alphabet.spellings(token):
                if not (found := self._follow(found, spellings)):
                    break
        if not found:
            return NOTHING
        states, entries = self._automaton.states, []
        for state, form in found:
            if "" in (arcs := states[state]):
                entries += self._automaton.entries(arcs[""], form)
        return tuple(entries), tuple(found)

    def next_characters(self, cursors: Cursors) -> str:
        states = self._automaton.states
        return "".join([char for state, _ in cursors for char in states[state]])

    def _follow(
        self, cursors: Iterable[tuple[Hashable, str]], spellings: Iterable[str]
    ) -> list[tuple[Hashable, str]]:
        states, found = self._automaton.states, []
        for first, form in cursors:
            for spelling in spellings:
                state = first
                for char in spelling:
                    if (state := states[state].get(char)) is None:
                        break
                else:
                    found.append((state, form + spelling))
        return found

    @cached_property
    def codes(self) -> frozenset[str] | None:
        items = self._automaton.items
        if items is None:
            return None
        return frozenset(code for codes in {codes for _, codes in items} for code in parse_codes(codes)[0])

    @cached_property
    def _spaced(self) -> dict[tuple[bool, str], set[str]]:
        """The codes of the items that a form with a space can have, by what their recipe appends."""
        found: dict[tuple[bool, str], set[str]] = {}
        for recipe, codes in self._automaton.items or ():
            if recipe and (ending := spaced_ending(recipe)):
                found.setdefault((ending[0], self._alphabet.fold(ending[1]).casefold()), set()).add(codes)
        return found

    def heads(self, mask: Mask) -> set[str]:
        if mask.lemma is None or self.codes is None or (mask.bare and mask.lemma in self.codes):
            return {""}
        lemma = mask.lemma.casefold()
        found = {lemma} if " " in lemma else set()
        first_word = re.split("[ -]", lemma)[0]
        for whole, word in [(True, lemma)] + [(False, first_word)] * (first_word != lemma):
            for kept in range(len(word) + 1):
                written = self._spaced.get((whole, word[kept:]), ())
                if any(mask.fits_codes(*parse_codes(codes)) for codes in written):
                    found.add(word[:kept])
        return found
