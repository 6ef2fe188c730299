"""The labels of a grammar that need a dictionary, tested against a word all at once."""

from __future__ import annotations

from typing import Final

from wmspider.fst.alphabet import Alphabet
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
        self._levels = [each.level for each in fixed]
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
        self._known_codes: dict[tuple[tuple[str, ...], tuple[str, ...]], frozenset[Move]] = {}

    def may_start(self, word: str) -> bool:
        """A test that looks nothing up. If it fails, no first label reads `word` or a compound from it."""
        return self._starts_negated or any(
            self.first_gates.passes(index, word) for index in range(len(self._lexicons))
        )

    def look_up(self, token: str) -> tuple[tuple[Entry, ...], Compounds, bool]:
        """The entries that matter, the forms that may go on, and whether priorities must decide."""
        if token[0] == "{":
            return tuple(filter(None, [tag_entry(token)])), (), False
        entries: tuple[Entry, ...] = ()
        compounds: Compounds = ()
        owner, is_contested = -1, False
        for index, dela in enumerate(self.dela):
            if self._has_levels or self.gates.passes(index, token):  # any entry hides those of lower levels
                found, cursors = dela.read(token)
                if cursors:
                    compounds += ((index, cursors),)
                if found:
                    is_contested |= 0 <= owner < self._levels[index]
                    owner = self._levels[index]
                    entries += found
        for index, lexicon in enumerate(self._built_in):
            if self.gates.passes(len(self.dela) + index, token):
                entries += lexicon.read(token)[0]
        return entries, compounds, is_contested and any(self.fitting(entry) for entry in entries)

    def has_bare_lemma(self, entries: tuple[Entry, ...]) -> bool:
        return bool(self._bare) and any(self._alphabet.fold(entry.lemma) in self._bare for entry in entries)

    def may_be_code(self, entries: tuple[Entry, ...]) -> bool:
        """Whether a dictionary has a code that is spelt like a bare name and the lemma of an entry."""
        names = {self._alphabet.fold(entry.lemma) for entry in entries}
        return any(name in self._bare and may_have_code(self._with_codes, name) for name in names)

    def moves(self, word: str, entries: tuple[Entry, ...]) -> frozenset[Move] | None:
        """The labels that read a word with these entries. None if that takes the whole text to tell."""
        moves = _NO_MOVES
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
        if self._has_levels or self.has_bare_lemma((entry,)) or not self._plain_masks.issuperset(labels):
            return None
        return labels

    def fitting(self, entry: Entry) -> frozenset[Move]:
        """The labels that `entry` fits, whatever their negation and filter. A bare name may be a lemma."""
        key = entry.codes, entry.inflections
        moves = self._known_codes.get(key)
        if moves is None:
            if len(self._known_codes) > _MAX_CODES:
                self._known_codes.clear()
            moves = self._known_codes[key] = self._fitting_codes(entry)
        if self._by_lemma and (arcs := self._by_lemma.get(self._alphabet.fold(entry.lemma))):
            fold = self._alphabet.fold
            return moves.union([(arc.label, 1) for arc in arcs if arc.mask and arc.mask.fits(entry, fold)])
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
