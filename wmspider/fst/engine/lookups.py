"""The labels of a grammar that need a dictionary, tested against a word all at once."""

from __future__ import annotations

from typing import Final

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.automata import NOWHERE
from wmspider.fst.dela.lexicon import Cursors, DelaLexicon, Gate, Lexicon
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.engine.entries import Lexicons, may_have_code
from wmspider.fst.engine.program import Arc
from wmspider.fst.engine.text import tag_entry

Move = tuple[int, int]  # a label, and the number of tokens that it reads
Compounds = tuple[tuple[int, Cursors], ...]  # the forms under way, by an index into `Lookups.dela`
_NO_MOVES: Final[frozenset[Move]] = frozenset()
_MAX_CODES: Final = 20_000


class _Line:
    """What the entries of one line of a dictionary fit by their codes alone."""

    def __init__(self, moves: frozenset[Move], longest_cut: int) -> None:
        self.moves = moves
        self.longest_cut = longest_cut


class Gates:
    """For each dictionary, its quick tests for some masks. They are made when first needed."""

    def __init__(self, arcs: list[Arc], lexicons: list[Lexicon]) -> None:
        self._masks = [arc.mask or Mask() for arc in arcs]
        self._lexicons = lexicons
        self._gates: list[Gate | None] = [None] * (2 * len(lexicons))

    def passes(self, index: int, token: str, *, spaced: bool = False) -> bool:
        """If not, no mask fits a form that starts with `token` or, with `spaced`, one that has a space."""
        if not self._masks:
            return False
        gate = self._gates[2 * index + spaced]
        if gate is None:
            gate = self._gates[2 * index + spaced] = self._lexicons[index].gate(self._masks, spaced=spaced)
        return gate(token)


class Lookups:
    """`first` holds the labels that can read the first token of a match."""

    def __init__(self, arcs: list[Arc], first: set[int], lexicons: Lexicons, alphabet: Alphabet) -> None:
        self.arcs = arcs
        self._alphabet = alphabet
        fixed = [each for each in lexicons.ranked if each.found is None]
        self.dela: list[DelaLexicon] = [each.lexicon for each in fixed] if arcs else []
        self._built_in = lexicons.built_in if arcs else []  # single words only
        self._lexicons: list[Lexicon] = [*self.dela, *self._built_in]
        self.levels = [each.level for each in fixed]
        self._has_levels = len({each.level for each in lexicons.ranked}) > 1
        self._with_codes = lexicons.for_tokens + lexicons.morphological
        self.first = [arc for arc in arcs if arc.label in first]
        self.gates = Gates(arcs, self._lexicons)
        self.first_gates = self.gates if self.first == arcs else Gates(self.first, self._lexicons)
        self._negated = [arc for arc in arcs if arc.negated and (arc.mask or arc.name == "DIC")]
        self._starts_negated = any(arc.label in first for arc in self._negated)
        self._filtered = [arc for arc in arcs if arc.filter]
        self._plain_masks = {arc.label for arc in arcs if arc.mask and not (arc.negated or arc.filter)}
        self._not_for_words = {
            (arc.label, 1) for arc in arcs if not arc.mask and arc.name in ("CDIC", "TDIC")
        }
        self._bare = {arc.mask.lemma for arc in arcs if arc.mask and arc.mask.bare}
        self._by_lemma: dict[str | None, list[Arc]] = {}
        for arc in arcs:
            self._by_lemma.setdefault(arc.mask.lemma if arc.mask else None, []).append(arc)
        self._by_code = self._by_lemma.pop(None, [])
        self._initials = {lemma[0] for lemma in self._by_lemma if lemma}
        self._lines: list[dict[int, _Line]] = [{} for _ in self.dela]
        self._known_codes: dict[tuple[tuple[str, ...], tuple[str, ...]], frozenset[Move]] = {}

    def may_start(self, word: str) -> bool:
        """A test that looks nothing up. If it fails, no first label reads `word` or a compound from it."""
        for index in range(len(self._lexicons) if self.first else 0):
            if self.first_gates.passes(index, word):
                return True
        return self._starts_negated

    def look_up(
        self, token: str, is_word: bool
    ) -> tuple[frozenset[Move], tuple[Entry, ...], Compounds, bool]:
        """The moves of some entries, the other entries, the forms that go on, and if priorities decide."""
        if token[0] == "{":
            return _NO_MOVES, tuple(filter(None, [tag_entry(token)])), (), False
        moves = _NO_MOVES
        entries: tuple[Entry, ...] = ()
        compounds: Compounds = ()
        owners: dict[str, int] = {}  # the first level that has each form
        is_contested = False
        for index, dela in enumerate(self.dela):
            if not (self._has_levels or self.gates.passes(index, token)):  # any entry hides lower ones
                continue
            cursors = dela.walk(dela.start, token)
            if cursors and not (is_word and dela.ends_with_word(cursors)):
                compounds += ((index, cursors),)
            for state, form in cursors:
                fitting = self._fitting_line(index, state, form) if is_word and not self._has_levels else None
                if fitting is not None:
                    moves = moves | fitting if moves else fitting
                elif found := dela.automaton.entries(state, form):
                    level = self.levels[index]
                    if owners.setdefault(form, level) == level:  # or else it is hidden in every spelling
                        is_contested |= self._has_levels and min(owners.values()) < level
                        entries += found
        for index, lexicon in enumerate(self._built_in):
            if self.gates.passes(len(self.dela) + index, token):
                entries += lexicon.read(token)[0]
        return moves, entries, compounds, is_contested and any(self.fitting(entry) for entry in entries)

    def _fitting_line(self, index: int, state: int, form: str) -> frozenset[Move] | None:
        """What the entries of a word fit, without making them. None if their lemmas may matter."""
        automaton = self.dela[index].automaton
        number = automaton.line(state)
        if number == NOWHERE or (self._initials and self._alphabet.fold(form[0])[0] in self._initials):
            return None
        line = self._lines[index].get(number)
        if line is None:
            moves = _NO_MOVES.union(*[self._by_codes(entry) for entry in automaton.entries(state, form)])
            line = self._lines[index][number] = _Line(moves, automaton.longest_cut(number))
        return line.moves if len(form) > line.longest_cut else None

    def has_bare_lemma(self, entries: tuple[Entry, ...]) -> bool:
        return bool(self._bare) and any(self._alphabet.fold(entry.lemma) in self._bare for entry in entries)

    def may_be_code(self, entries: tuple[Entry, ...]) -> bool:
        """Whether a dictionary has a code that is spelt like a bare name and the lemma of an entry."""
        names = {self._alphabet.fold(entry.lemma) for entry in entries}
        return any(name in self._bare and may_have_code(self._with_codes, name) for name in names)

    def moves(self, word: str, moves: frozenset[Move], entries: tuple[Entry, ...]) -> frozenset[Move] | None:
        """The labels that read a word, given `look_up`. None if that takes the whole text to tell."""
        for entry in entries:
            fitting = self.fitting(entry)
            moves = moves | fitting if moves else fitting
        if self._not_for_words:
            moves -= self._not_for_words
        for arc in self._negated:
            if arc.mask is None and (arc.label, 1) not in moves:
                return None  # the word is unknown, unless it is a part of a compound somewhere
            moves ^= {(arc.label, 1)}
        for arc in self._filtered:
            if (arc.label, 1) in moves and arc.filter and not arc.filter.accepts(word):
                moves -= {(arc.label, 1)}
        return moves

    def reading_compound(self, entry: Entry) -> list[int] | None:
        """The labels that can read a compound. None if more than its entry decides that."""
        labels = [label for label, _ in self.fitting(entry)]
        if self.has_bare_lemma((entry,)) or not self._plain_masks.issuperset(labels):
            return None
        return labels

    def fitting(self, entry: Entry) -> frozenset[Move]:
        """The labels that `entry` fits, whatever their negation and filter. A bare name may be a lemma."""
        moves = self._by_codes(entry)
        if self._by_lemma and (arcs := self._by_lemma.get(self._alphabet.fold(entry.lemma))):
            fold = self._alphabet.fold
            return moves.union([(arc.label, 1) for arc in arcs if arc.mask and arc.mask.fits(entry, fold)])
        return moves

    def _by_codes(self, entry: Entry) -> frozenset[Move]:
        key = entry.codes, entry.inflections
        moves = self._known_codes.get(key)
        if moves is None:
            if len(self._known_codes) > _MAX_CODES:
                self._known_codes.clear()
            moves = self._known_codes[key] = self._fitting_codes(entry)
        return moves

    def _fitting_codes(self, entry: Entry) -> frozenset[Move]:
        arcs = [
            arc
            for arc in self._by_code
            if (arc.mask.fits_codes(entry.codes, entry.inflections) if arc.mask else entry.codes)
        ]
        for code in entry.codes:
            arcs += [arc for arc in self._by_lemma.get(code, []) if arc.mask and arc.mask.bare]
        return frozenset([(arc.label, 1) for arc in arcs])
