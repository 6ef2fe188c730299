"""Dictionaries as the matcher reads them: token by token, by the case rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, partial
from itertools import accumulate
from typing import Protocol

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.automata import Automaton, Ending, read_ending
from wmspider.fst.dela.lines import Entry, parse_codes
from wmspider.fst.dela.masks import Mask

_CACHE_BYTES = 50_000_000
_MAX_ONWARD = 20_000
Cursors = tuple[tuple[Hashable, str], ...]  # states of an automaton, each with the form read so far
Reading = tuple[tuple[Entry, ...], Cursors]  # the entries that end here, and how longer ones may go on
_HEAD = 4  # characters by which a gate tells tokens apart
Gate = Callable[[str], bool]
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

    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        """A quick test of a token. If it fails, no form that starts with the token fits one of `masks`.

        With `spaced`, only the forms that have a space count.
        """


def cached(read: Callable[[str], Reading]) -> Callable[[str], Reading]:
    """`read` with a bounded memory of its answers."""
    known: dict[str, Reading] = {}
    size = 0

    def remembering(token: str) -> Reading:
        nonlocal size
        reading = known.get(token)
        if reading is None:
            if size > _CACHE_BYTES:
                known.clear()
                size = 0
            reading = known[token] = read(token)
            size += 150 + (160 + 2 * len(token)) * (1 + len(reading[0]) + len(reading[1]))
        return reading

    return remembering


class DelaLexicon:
    """A DELA dictionary, read by the alphabet's case rule."""

    def __init__(self, name: str, automaton: Automaton, alphabet: Alphabet) -> None:
        self.name = name
        self._automaton = automaton
        self._alphabet = alphabet
        self._read = cached(partial(self._walk, ((automaton.root, ""),)))
        self._onward: dict[tuple[Cursors, str], Reading] = {}

    def read(self, token: str) -> Reading:
        return self._read(token)

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        if len(token) > 1:
            return self._walk(cursors, token)
        # Nearly always a space: it follows the same few words again and again.
        reading = self._onward.get((cursors, token))
        if reading is None:
            if len(self._onward) >= _MAX_ONWARD:
                self._onward.clear()
            reading = self._onward[cursors, token] = self._walk(cursors, token)
        return reading

    def _walk(self, cursors: Cursors, token: str) -> Reading:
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
        found = ""
        for state, _ in cursors:
            found += "".join(self._automaton.states[state])
        return found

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
    def _endings(self) -> dict[tuple[bool, str], list[tuple[Ending, list[str]]]]:
        """The recipes and the codes that go with each, by the text that the recipe adds."""
        by_recipe: dict[str, list[str]] = {}
        for recipe, codes in self._automaton.items or ():
            by_recipe.setdefault(recipe, []).append(codes)
        found: dict[tuple[bool, str], list[tuple[Ending, list[str]]]] = {}
        for recipe, written in by_recipe.items():
            ending = read_ending(recipe)
            found.setdefault((ending.whole, self._alphabet.fold(ending.added).lower()), []).append(
                (ending, written)
            )
        return found

    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        """The recipes tell how the forms of a lemma can start, or else how long they can be."""
        key, heads, longest = self._alphabet.key, set(), 0
        for mask in masks:
            if mask.lemma is None or self.codes is None or (mask.bare and mask.lemma in self.codes):
                return lambda token: True
            for kept, removed in self._stems(mask, mask.lemma, spaced):
                if first := self._alphabet.token.match(kept):
                    heads.add(key(first[0])[:_HEAD])
                else:
                    longest = max(longest, *self._alphabet.lengths("-" * removed))
        initials = {head[0] for head in heads}

        def passes(token: str) -> bool:
            if len(token) <= longest or not heads:
                return len(token) <= longest
            start = key(token)
            return start[0] in initials and not heads.isdisjoint(accumulate(start[:_HEAD]))

        return passes

    def _stems(self, mask: Mask, lemma: str, spaced: bool) -> Iterator[tuple[str, int]]:
        """Each start of `lemma` that a form may share with it, and how many characters then follow."""
        if " " in lemma or not spaced:
            yield lemma, 0
        first_word = re.split("[ -]", lemma)[0]
        for whole, word in [(True, lemma)] + [(False, first_word)] * (first_word != lemma):
            for kept in range(len(word) + 1):
                for ending, written in self._endings.get((whole, word[kept:].lower()), ()):
                    if (ending.spaced or not spaced) and any(
                        mask.fits_codes(*parse_codes(c)) for c in written
                    ):
                        yield word[:kept], max(ending.removed, 1)
