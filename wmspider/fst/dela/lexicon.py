"""Dictionaries as the matcher reads them: token by token, by the case rule."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, Protocol

from wmspider.fst import interrupt
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.automata import NOWHERE, Automaton
from wmspider.fst.dela.lines import Entry, parse_codes
from wmspider.fst.dela.masks import Mask
from wmspider.fst.dela.recipes import Recipe

_CACHE_BYTES: Final = 50_000_000
Cursors = tuple[tuple[int, str], ...]  # states of an automaton, each with the form read so far
Reading = tuple[tuple[Entry, ...], Cursors]  # the entries that end here, and how longer ones may go on
_HEAD: Final = 4  # characters by which a gate tells tokens apart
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
        self.automaton = automaton
        self._alphabet = alphabet
        self.start: Cursors = ((automaton.root, ""),)
        # With a language, a character that is no letter may still stand for one.
        self._has_small_ascii = alphabet.usual_ascii and not alphabet.tolerant
        self._index: _Index | None = None

    def read(self, token: str) -> Reading:
        return self.read_on(self.start, token)

    def read_on(self, cursors: Cursors, token: str) -> Reading:
        cursors = self.walk(cursors, token)
        entries: tuple[Entry, ...] = ()
        for state, form in cursors:
            entries += self.automaton.entries(state, form)
        return entries, cursors

    def walk(self, cursors: Cursors, token: str) -> Cursors:
        if token == " " or self._alphabet.is_plain(token):
            return self._follow(cursors, token)
        for spellings in self._alphabet.spellings(token):
            found: Cursors = ()
            for spelling in spellings:
                found += self._follow(cursors, spelling)
            if not (cursors := found):
                break
        return cursors

    def next_characters(self, cursors: Cursors) -> str:
        return "".join([chr(char) for state, _ in cursors for char in self.automaton.characters(state)])

    def compound_starts(self, tokens: list[str]) -> list[int]:
        """The indexes at which a form of several tokens starts."""
        found: list[int] = []
        for first, token in enumerate(tokens):
            if not first % 256:
                interrupt.check()
            cursors, index = () if token == " " else self.walk(self.start, token), first + 1
            while cursors and index < len(tokens):
                entries, cursors = self.read_on(cursors, tokens[index])
                index += 1
                if entries:
                    found.append(first)
                    break
        return found

    def ends_with_word(self, cursors: Cursors) -> bool:
        """A quick test. If it passes, the forms under way go on only with letters, so none is a compound."""
        for state, _ in cursors:
            for char in self.automaton.characters(state):
                if not (97 <= char <= 122 and self._has_small_ascii):
                    return False
        return True

    def _follow(self, cursors: Cursors, spelling: str) -> Cursors:
        found: Cursors = ()
        for first, form in cursors:
            state = self.automaton.follow(first, spelling)
            if state != NOWHERE:
                found += ((state, form + spelling),)
        return found

    @property
    def codes(self) -> frozenset[str] | None:
        return self._indexed().codes

    def _indexed(self) -> _Index:
        if self._index is None:
            self._index = _Index(self.automaton.items(), self._alphabet)
        return self._index

    def gate(self, masks: list[Mask], *, spaced: bool) -> Gate:
        """The recipes tell how the forms of a lemma can start, or else how long they can be."""
        common = _Index(self.automaton.items(sample=True), self._alphabet).codes or frozenset()
        if any(mask.lemma is None or (mask.bare and mask.lemma in common) for mask in masks):
            return lambda token: True  # without the index, which takes long to make
        for mask in masks:
            if (codes := self.codes) is None or (mask.bare and mask.lemma in codes):
                return lambda token: True
        gate = _FormStarts(self._alphabet)
        for mask in masks:
            for kept, removed in self._indexed().stems(mask, spaced):
                gate.allow(kept, removed)
        return gate.passes


class _Index:
    """What the items of a dictionary tell about all of its entries."""

    def __init__(self, items: set[tuple[str, str]] | None, alphabet: Alphabet) -> None:
        self._items = items or set()
        self._alphabet = alphabet
        written = {codes for _, codes in self._items}
        listed = {codes if "\\" in codes else codes.partition(":")[0] for codes in written}
        self.codes = (
            None if items is None else frozenset([c for each in listed for c in parse_codes(each)[0]])
        )
        self._endings: dict[tuple[bool, str], list[tuple[Recipe, list[str]]]] = {}

    def stems(self, mask: Mask, spaced: bool) -> list[tuple[str, int]]:
        """Each start of the mask's lemma that a form may share with it, and how many characters follow."""
        lemma, endings = mask.lemma or "", self._endings or self._read_endings()
        found = [(lemma, 0)] if " " in lemma or not spaced else []
        first_word = re.split("[ -]", lemma)[0]
        for whole, word in [(True, lemma)] + [(False, first_word)] * (first_word != lemma):
            for kept in range(len(word) + 1):
                for recipe, written in endings.get((whole, word[kept:].lower()), []):
                    if (recipe.allows_space or not spaced) and _any_fits(mask, written):
                        found.append((word[:kept], max(recipe.first.removed, 1)))
        return found

    def _read_endings(self) -> dict[tuple[bool, str], list[tuple[Recipe, list[str]]]]:
        """The recipes and their codes, by whether they cut the whole form and by the text that they add."""
        by_recipe: dict[str, list[str]] = {}
        for written, codes in self._items:
            by_recipe.setdefault(written, []).append(codes)
        for written, all_codes in by_recipe.items():
            recipe = Recipe(written)
            key = not recipe.first.separator, self._alphabet.fold(recipe.first.added).lower()
            self._endings.setdefault(key, []).append((recipe, all_codes))
        return self._endings


def _any_fits(mask: Mask, written: list[str]) -> bool:
    return any(mask.fits_codes(*parse_codes(codes)) for codes in written)


class _FormStarts:
    """Passes the tokens that start like some form, and the short ones, which a recipe may replace whole."""

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._heads: dict[str, bool] = {}  # true for the start of a form, false for a part of one
        self._initials: dict[str, bool] = {}  # whether a head can start like each character met
        self._longest = 0

    def allow(self, kept: str, removed: int) -> None:
        if not kept:
            self._longest = max([self._longest, *self._alphabet.lengths("-" * removed)])
            return
        head = self._alphabet.key(self._alphabet.split(kept)[0])[:_HEAD]
        for length in range(1, len(head)):
            self._heads.setdefault(head[:length], False)
        self._heads[head] = True

    def passes(self, token: str) -> bool:
        if len(token) <= self._longest or not self._heads:
            return len(token) <= self._longest
        may_start = self._initials.get(token[0])
        if may_start is None:
            may_start = self._initials[token[0]] = self._alphabet.key(token[0])[0] in self._heads
        key = self._alphabet.key(token[:_HEAD]) if may_start else ""
        for length in range(1, _HEAD + 1):
            is_head = self._heads.get(key[:length])
            if is_head is not False:
                return bool(is_head)
        return False
