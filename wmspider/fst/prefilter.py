"""A lazy deterministic automaton over whitespace-separated words, which says where a match may start.

It accepts more than the grammar does: it ignores spaces, contexts, tests and priorities, and answers
"maybe" at the morphological mode or when calls nest deeply. A known word costs one dictionary lookup.
It loses where nearly every word can start a match; the general matcher then does the work.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from wmspider.fst.dela import Entry
from wmspider.fst.dictionaries import Dictionaries
from wmspider.fst.errors import Exhausted
from wmspider.fst.lexicon import Cursors, Lexicon
from wmspider.fst.program import Arc, Kind, Node, Program
from wmspider.fst.reading import in_class, named_arcs, word_arcs
from wmspider.fst.text import Text

MAX_CALL_DEPTH = 12
MAX_ITEMS = 2000

Item = tuple[Node, tuple[Node, ...]]  # a state of the grammar, and the states that its calls return to
Compound = tuple[Lexicon, Cursors, "State"]  # a compound under way, and the state in which it began
T = TypeVar("T")


class Lazy(dict[str, T]):
    """A table that fills itself, and stays as fast as a dict for what it already holds."""

    __slots__ = ("_compute",)

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> T:
        self[key] = value = self._compute(key)
        return value


class State:
    """`words` and `tokens` give the next state, or None when no match is possible any more."""

    __slots__ = ("compounds", "heads", "items", "looks_up", "tokens", "words")

    def __init__(self, owner: Prefilter, items: frozenset[Item], compounds: frozenset[Compound]) -> None:
        self.items = items
        self.compounds = compounds
        self.looks_up = any(node.named or any(map(_needs_entries, node.tests)) for node, _ in items)
        self.heads: dict[Lexicon, tuple[str, ...]] = {}
        self.words: Lazy[State | None] = Lazy(lambda word: owner.after_word(self, word))
        self.tokens: Lazy[State | None] = Lazy(lambda token: owner.after_token(self, token))


def _needs_entries(arc: Arc) -> bool:
    return arc.kind in (Kind.MASK, Kind.DICTIONARY)


class Prefilter:
    """`first[word]` is the state after the matches that start inside `word`. `size` is roughly in bytes."""

    def __init__(self, program: Program, dictionaries: Dictionaries) -> None:
        self.size = 0
        self._alphabet = program.alphabet
        self._dictionaries = dictionaries
        self._states: dict[tuple[frozenset[Item], frozenset[Compound]], State] = {}
        self._closures: dict[frozenset[Item], frozenset[Item] | None] = {}
        self.maybe = State(self, frozenset(), frozenset())
        self._start = self._state({(program.start, ())}, ())
        self.first: Lazy[State | None] = Lazy(self._first)

    def release(self) -> None:
        """Free the tables now: their cycles would otherwise wait for the garbage collector."""
        self.first.clear()
        for state in self._states.values():
            state.words.clear()
            state.tokens.clear()
        self._states.clear()

    def _tokens(self, word: str) -> list[str]:
        self.size += 120 + 2 * len(word)
        if not (word.isascii() and word.isalpha()):
            word = Text(word, self._alphabet, keep_bom=True).chars.strip(" ")
        return self._alphabet.token.findall(word)

    def _first(self, word: str) -> State | None:
        start, maybe = self._start, self.maybe
        if start is None:
            return None
        state = None
        for token in self._tokens(word):
            if start is maybe:
                return maybe
            new = None if token == " " else start.tokens[token]
            state = state and state.tokens[token]
            if state is maybe or new is maybe:
                return maybe
            if state and new:
                state = self._state(state.items | new.items, state.compounds | new.compounds)
                if state is maybe:
                    return maybe
            state = state or new
        return state and state.tokens[" "]

    def after_word(self, state: State, word: str) -> State | None:
        tokens = self._tokens(word)
        for token in [*tokens, " "] if tokens else ():
            following = state.tokens[token]
            if following is None or following is self.maybe:
                return following
            state = following
        return state

    def after_token(self, state: State, token: str) -> State | None:
        self.size += 120 + 2 * len(token)
        items: set[Item] = set()
        compounds: list[Compound] = []
        for lexicon, cursors, origin in state.compounds:
            entries, cursors = lexicon.read_on(cursors, token)
            if entries:
                items.update(self._after_compound(origin, entries))
            if cursors and (token != " " or self._may_fit(origin, lexicon, cursors)):
                compounds.append((lexicon, cursors, origin))
        if token == " ":
            return self._state(items | state.items, compounds)
        entries = ()
        if state.looks_up:
            if self._dictionaries.graphs:
                return self.maybe
            for lexicon in self._dictionaries.lexicons:
                found, cursors = lexicon.read(token)
                entries += found
                if cursors:
                    compounds.append((lexicon, cursors, state))
        try:
            for node, stack in state.items:
                for arc in self._arcs(node, token, entries):
                    items.add((arc.target, stack))
                    if arc.kind is Kind.NUMBER:
                        items.add((node, stack))
        except Exhausted:
            return self.maybe
        return self._state(items, compounds)

    def _arcs(self, node: Node, token: str, entries: tuple[Entry, ...]) -> list[Arc]:
        found = word_arcs(node, token, self._alphabet)
        for arc in node.tests + named_arcs(node, entries, self._alphabet) if node.named else node.tests:
            if arc.kind is Kind.NUMBER:
                fits = token[0] in "0123456789"
            elif arc.kind is Kind.CLASS:
                fits = in_class(arc, token, self._alphabet)
            else:
                fits = self._fits_word(arc, entries)
            if fits and (arc.filter is None or arc.kind is Kind.NUMBER or arc.filter.accepts(token)):
                found.append(arc)
        return found

    def _fits_word(self, arc: Arc, entries: tuple[Entry, ...]) -> bool:
        if not arc.negated or arc.name in ("SDIC", "CDIC", "TDIC"):
            return self._fits(arc, entries)
        if arc.mask is None:
            return not any(entry.codes for entry in entries)
        return arc.mask.bare or not self._dictionaries.is_local or not self._fits(arc, entries)

    def _fits(self, arc: Arc, entries: tuple[Entry, ...]) -> bool:
        mask, fold = arc.mask, self._alphabet.fold
        if mask is None:
            return any(entry.codes for entry in entries)
        return any((mask.bare and mask.lemma in entry.codes) or mask.fits(entry, fold) for entry in entries)

    def _after_compound(self, origin: State, entries: tuple[Entry, ...]) -> Iterable[Item]:
        for node, stack in origin.items:
            for arc in node.tests + named_arcs(node, entries, self._alphabet):
                if _needs_entries(arc) and self._fits(arc, entries):
                    yield arc.target, stack

    def _may_fit(self, origin: State, lexicon: Lexicon, cursors: Cursors) -> bool:
        """Most common words start some compound. This keeps them from starting a search for a lemma."""
        if lexicon not in origin.heads:
            arcs = [arc for node, _ in origin.items for arc in node.arcs if _needs_entries(arc)]
            heads = {head for arc in arcs for head in (lexicon.heads(arc.mask) if arc.mask else [""])}
            origin.heads[lexicon] = tuple({head.partition(" ")[0] for head in heads})
        return any(self._alphabet.fold(form).lower().startswith(origin.heads[lexicon]) for _, form in cursors)

    def _state(self, items: set[Item] | frozenset[Item], compounds: Iterable[Compound]) -> State | None:
        if not items and not compounds:
            return None
        seeds = frozenset(items)
        if seeds not in self._closures:
            self._closures[seeds] = _closure(seeds)
            self.size += 500 + 200 * len(self._closures[seeds] or seeds)
        closure = self._closures[seeds]
        if closure is None:
            return self.maybe
        key = closure, frozenset(compounds)
        if key not in self._states:
            self._states[key] = State(self, *key)
            self.size += 1500
        return self._states[key]


def _closure(seeds: frozenset[Item]) -> frozenset[Item] | None:
    """The items that can read next, or None if a match may be complete."""
    waiting, seen = list(seeds), set(seeds)
    for node, stack in waiting:
        if (node.final and not stack) or len(stack) > MAX_CALL_DEPTH or len(seen) > MAX_ITEMS:
            return None
        following = [(stack[-1], stack[:-1])] if node.final else []
        for arc in node.controls:
            if arc.kind is Kind.ENTER_MORPHOLOGY:
                return None
            if arc.callee:
                following.append((arc.callee, (*stack, arc.target)))
            else:
                following += [(target, stack) for target in arc.exits or (arc.target,)]
        new = set(following) - seen
        seen |= new
        waiting += new
    return frozenset(item for item in seen if len(item[0].controls) < len(item[0].arcs))
