"""Tokens as symbols. Tokens that fit the same labels of a grammar are one symbol to its automaton."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from wmspider.fst.engine.entries import Lexicons, TextEntries
from wmspider.fst.engine.lookups import Compounds, Lookups, Move
from wmspider.fst.engine.program import Arc, Kind, Program
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.transitions import in_class, token_moves, word_arcs
from wmspider.fst.engine.validation import arcs_by_mode
from wmspider.fst.errors import Exhausted

_MAX_KNOWN: Final = 20_000


class Symbol:
    """What the labels read from a token on. `spaced` says that a space follows the token."""

    def __init__(self, moves: frozenset[Move], spaced: bool) -> None:
        self.moves = moves
        self.spaced = spaced


END: Final = Symbol(frozenset(), False)  # of the text
UNDECIDED: Final = Symbol(frozenset(), False)  # a filter took too long, or a number is very long


class Reading:
    """What holds for a spelling wherever it stands. `moves` is None if that takes the whole text to tell.

    `is_named` says that one of its lemmas is a bare name of the grammar, which a text can turn into a code.
    Without `may_start`, no match starts with the token, unless as a part of a compound or a number.
    """

    def __init__(self, moves: frozenset[Move] | None, is_named: bool, may_start: bool) -> None:
        self.moves = moves
        self.may_start = may_start
        self.is_named = is_named
        self.spaced = None if moves is None else Symbol(moves, True)
        self.unspaced = None if moves is None else Symbol(moves, False)


class Labels:
    """The labels of a grammar, arranged to test a spelling against all of them at once.

    `first` holds those that can read the first token of a match. It spares most words the costly tests.
    """

    def __init__(self, program: Program, first: set[int], lexicons: Lexicons) -> None:
        used = {arc.label for arc, inside in arcs_by_mode(program) if not inside}
        arcs = [arc for arc in program.labels if arc.label in used]
        self._alphabet = program.alphabet
        self._state = program.merge(arcs)
        self._first = frozenset([(label, 1) for label in first])
        self._classes = [arc for arc in arcs if arc.kind is Kind.CLASS and not arc.filter]
        filters = [arc for arc in arcs if arc.kind is Kind.CLASS and arc.filter]
        self._first_filters = [arc for arc in filters if arc.label in first]
        self._later_filters = [arc for arc in filters if arc.label not in first]
        self.numbers = [arc for arc in arcs if arc.kind is Kind.NUMBER]
        self.lookups = Lookups([arc for arc in arcs if arc.looks_up], first, lexicons, program.alphabet)
        self.may_be_slow = bool(lexicons.built_in) or any(arc.filter for arc in arcs)  # for a single word
        self._lexicons = lexicons
        self._by_case: dict[int, list[Move]] = {}
        self._readings: dict[tuple[frozenset[Move] | None, bool], Reading] = {}

    def read(self, token: str, *, if_first: bool) -> tuple[Reading, Compounds] | None:
        """With `if_first`, None for a token that no match starts with. A slow filter raises `Exhausted`."""
        lookups, is_word = self.lookups, self._alphabet.is_word(token)
        moves = self._by_spelling(token) if is_word else []
        if if_first and not self._may_start(token, moves if is_word else self._moves_alone(token)):
            return None
        fitting, entries, compounds, is_contested = lookups.look_up(token, is_word)
        is_named = lookups.has_bare_lemma(entries)
        found: frozenset[Move] | None = None
        if not (is_contested or (is_named and lookups.may_be_code(entries))):
            found = lookups.moves(token, fitting, entries) if is_word else self._moves_alone(token)
            if is_word and found is not None and (moves or self._later_filters):
                found = found.union(moves, self._filtered(self._later_filters, token))
        return self.reading(found, is_named), compounds

    def _may_start(self, token: str, moves: Iterable[Move] | None) -> bool:
        if moves is None or not self._first.isdisjoint(moves) or self.lookups.may_start(token):
            return True
        # A filter may refuse a digit alone, and accept the number that it starts.
        return token in "0123456789" and any(arc.filter for arc in self.numbers)

    def reading(self, moves: frozenset[Move] | None, is_named: bool) -> Reading:
        """Equal readings are one object, and so are their symbols."""
        reading = self._readings.get((moves, is_named))
        if reading is None:
            if len(self._readings) > _MAX_KNOWN:
                self._readings.clear()
            may_start = moves is None or is_named or not self._first.isdisjoint(moves)
            reading = self._readings[moves, is_named] = Reading(moves, is_named, may_start)
        return reading

    def moves_at(self, start: int, entries: TextEntries) -> frozenset[Move]:
        """The moves at one place of a text, as the reference matcher finds them."""
        chars, split = entries.text.chars, self._alphabet.split
        ends = [(arc.label, end) for arc, end, _ in token_moves(self._state, start, entries)]
        counts = {end: len([t for t in split(chars[start:end]) if t != " "]) for end in {e for _, e in ends}}
        # A form may end with a space, which no count of tokens can say.
        if any(chars[end - 1] == " " for end in counts):
            raise Exhausted
        return frozenset((label, counts[end]) for label, end in ends)

    def _by_spelling(self, word: str) -> list[Move]:
        """The moves of the words, the classes and the first filters."""
        moves = self._filtered(self._first_filters, word)
        if self._state.words:
            moves += [(arc.label, 1) for arc in word_arcs(self._state, word, self._alphabet)]
        return moves + self._by_class(word) if self._classes else moves

    def _by_class(self, word: str) -> list[Move]:
        alphabet = self._alphabet
        is_capitalized = alphabet.is_upper(word[0])
        case = is_capitalized + 2 * alphabet.is_lower(word) + 4 * (is_capitalized and alphabet.is_upper(word))
        if case not in self._by_case or not word.isalpha():
            moves = [(arc.label, 1) for arc in self._classes if in_class(arc, word, alphabet)]
            return self._by_case.setdefault(case, moves) if word.isalpha() else moves
        return self._by_case[case]

    def _filtered(self, arcs: list[Arc], word: str) -> list[Move]:
        return [
            (arc.label, 1)
            for arc in arcs
            if in_class(arc, word, self._alphabet) and arc.filter and arc.filter.accepts(word)
        ]

    def _moves_alone(self, token: str) -> frozenset[Move] | None:
        entries = TextEntries(Text(token, self._alphabet, is_clean=True), self._lexicons)
        moves = self.moves_at(0, entries)
        return None if entries.used_whole_text else moves
