"""A lazy deterministic automaton over tokens. Its states are made when a text first needs them.

It accepts more than the grammar does: it ignores spaces, contexts, tests and priorities, and answers
"maybe" at the morphological mode or when calls nest deeply. For a plain grammar it is exact, apart from
the steps that it marks as doubtful.
"""

from __future__ import annotations

from collections.abc import Iterable

from wmspider.fst import interrupt
from wmspider.fst.dela.lexicon import Cursors, Gate, Lexicon
from wmspider.fst.dela.lines import Entry
from wmspider.fst.dela.masks import Mask
from wmspider.fst.engine.program import Arc, GraphState, Kind, Program
from wmspider.fst.engine.transitions import in_class, named_arcs, word_arcs
from wmspider.fst.errors import Exhausted

MAX_CALL_DEPTH = 12
MAX_ITEMS = 2000
_PLAIN = (Kind.WORD, Kind.CLASS, Kind.MASK, Kind.CALL, Kind.EMPTY)

Item = tuple[GraphState, tuple[GraphState, ...]]  # a state, and the states that its calls return to


class Front:
    """A set of items as one state of the grammar. `targets` says where each of its arcs leads."""

    __slots__ = ("final", "gates", "items", "looks_up", "node", "reads_unlisted", "targets")

    def __init__(self, program: Program, items: frozenset[Item], lexicons: list[Lexicon] | None) -> None:
        self.items = items
        self.final = any(node.final and not stack for node, stack in items)
        self.targets: dict[Arc, list[Item]] = {}
        for node, stack in items:
            for arc in node.arcs:
                if arc.kind <= Kind.MASK:
                    self.targets.setdefault(arc, []).append((arc.target, stack))
                if arc.kind is Kind.NUMBER:
                    self.targets[arc].append((node, stack))
        self.node = program.merge(self.targets)
        masks = [arc.mask or Mask() for arc in self.targets if arc.looks_up]
        self.looks_up = bool(masks)
        self.reads_unlisted = any(arc.negated or not arc.looks_up for arc in self.node.tests)
        # For each dictionary: whether a token is worth looking up, and worth following past a space.
        self.gates = [
            (lexicon, lexicon.gate(masks, spaced=False), lexicon.gate(masks, spaced=True))
            for lexicon in (lexicons if lexicons and masks else ())
        ]


# A compound under way, where in the grammar it began, and whether it is worth following past a space.
Compound = tuple[Lexicon, Cursors, Front, bool]


class State:
    """`tokens`, and `words` for the prefilter, remember the next state: None if no match is possible."""

    __slots__ = ("compounds", "final", "front", "plain", "tokens", "words")

    def __init__(self, front: Front, compounds: frozenset[Compound]) -> None:
        self.front = front
        self.final = front.final  # a match may end here
        self.compounds = compounds
        self.plain: State | None = None  # the same without the compounds
        self.words: dict[str, State | None] = {}
        self.tokens: dict[str, State | None] = {}


class Dfa:
    """`lexicons` is None if entries cannot be foreseen. With `ranked`, a text may hide some of them.

    `size` estimates the bytes held. Whoever caches more along with the automaton adds to it.
    """

    def __init__(self, program: Program, lexicons: list[Lexicon] | None, *, ranked: bool, limit: int) -> None:
        self._limit = limit
        self._program = program
        self.alphabet = program.alphabet
        self._lexicons = lexicons
        self._ranked = ranked
        self.is_plain = not ranked and all(
            arc.kind in _PLAIN and not (arc.negated and arc.mask) for arc in program.arcs
        )
        self.maybe = State(Front(program, frozenset(), None), frozenset())
        self.maybe.final = True
        self._states: dict[tuple[Front, frozenset[Compound]], State] = {}
        self._reset()

    def _reset(self) -> None:
        for state in self._states.values():  # their cycles would wait for the garbage collector
            state.words.clear()
            state.tokens.clear()
        self.size = 0
        self._states = {}
        self._fronts: dict[frozenset[Item], Front | None] = {}
        self._doubtful: set[tuple[State, str]] = set()
        self.start = self._state({(self._program.start, ())}, ())

    def trim(self) -> bool:
        """Forget everything if the bound is passed, and say so."""
        full = self.size > self._limit
        if full:
            self._reset()
        return full

    @property
    def is_full(self) -> bool:
        """Whether to remember nothing more, so that the bound holds within one huge text too."""
        return self.size > 2 * self._limit

    def ends(self, chars: str, start: int) -> tuple[list[int], int] | None:
        """Where a plain grammar's matches from `start` end, and the last position read; None if in doubt."""
        state, maybe, doubtful, ends = self.start, self.maybe, self._doubtful, []
        if state is None or state is maybe:
            return None if state else ([], start)
        for found in self.alphabet.token.finditer(chars, start):
            token, last = found[0], state
            state = self.step(last, token)
            if state is maybe or (last, token) in doubtful:
                return None
            if state and state.final and token != " ":
                ends.append(found.end())
            if not (state and (state.front.targets or state.compounds)):
                return ends, found.start()
        return ends, len(chars)

    def step(self, state: State, token: str) -> State | None:
        if token not in state.tokens:
            interrupt.check()
            self.size += 120 + 2 * len(token)
            state.tokens[token] = self._after_token(state, token)
        return state.tokens[token]

    def union(self, one: State, other: State) -> State | None:
        return self._state(one.front.items | other.front.items, one.compounds | other.compounds)

    def _after_token(self, state: State, token: str) -> State | None:
        front = state.front
        items, compounds = self._go_on(state.compounds, token) if state.compounds else (set(), [])
        if items:  # only the longest compound counts, and a longer one may follow
            self._doubtful.add((state, token))
        if token == " ":
            return self._state(items | front.items, compounds)
        entries: tuple[Entry, ...] = ()
        if front.looks_up and self._lexicons is None:
            return self.maybe
        for lexicon, may_start, may_span in front.gates:
            if may_start(token):
                found, cursors = lexicon.read(token)
                entries += found
                if cursors and self._goes_on(token, lexicon.next_characters(cursors), may_span):
                    compounds.append((lexicon, cursors, front, may_span(token)))
        if not (entries or compounds or items or front.node.words or front.reads_unlisted):
            return None
        try:
            arcs = self._arcs(front.node, token, entries)
        except Exhausted:
            return self.maybe
        for arc in arcs:
            items.update(front.targets[arc])
            if arc.mask and arc.mask.bare and self._may_be_code(arc.mask, entries):
                self._doubtful.add((state, token))
        return self._state(items, compounds) if items or compounds else None

    def _may_be_code(self, mask: Mask, entries: tuple[Entry, ...]) -> bool:
        """Whether a bare name fits only as a lemma, although some text may make it a code."""
        if any(mask.lemma in entry.codes for entry in entries):
            return False
        return any(each.codes is None or mask.lemma in each.codes for each in self._lexicons or ())

    def _go_on(self, compounds: Iterable[Compound], token: str) -> tuple[set[Item], list[Compound]]:
        """The items after the compounds that end with `token`, and the compounds that may be longer."""
        items: set[Item] = set()
        longer = []
        for lexicon, cursors, origin, spans in compounds:
            if token == " " and not spans:
                continue
            entries, cursors = lexicon.read_on(cursors, token)
            if entries:
                for arc in origin.node.tests + named_arcs(origin.node, entries, self.alphabet):
                    if arc.looks_up and self._fits(arc, entries):
                        items.update(origin.targets[arc])
            if cursors:
                longer.append((lexicon, cursors, origin, spans))
        return items, longer

    def _arcs(self, node: GraphState, token: str, entries: tuple[Entry, ...]) -> list[Arc]:
        found = word_arcs(node, token, self.alphabet) if node.words else []
        for arc in node.tests + named_arcs(node, entries, self.alphabet) if node.named else node.tests:
            if arc.kind is Kind.NUMBER:
                fits = token[0] in "0123456789"
            elif arc.kind is Kind.CLASS:
                fits = in_class(arc, token, self.alphabet)
            else:
                fits = self._fits_word(arc, entries)
            if fits and (arc.filter is None or arc.kind is Kind.NUMBER or arc.filter.accepts(token)):
                found.append(arc)
        return found

    def _fits_word(self, arc: Arc, entries: tuple[Entry, ...]) -> bool:
        if not arc.negated or (arc.mask is None and arc.name != "DIC"):
            return self._fits(arc, entries)
        return self._ranked or bool(arc.mask and arc.mask.bare) or not self._fits(arc, entries)

    def _fits(self, arc: Arc, entries: tuple[Entry, ...]) -> bool:
        mask, fold = arc.mask, self.alphabet.fold
        if mask is None:
            return any(entry.codes for entry in entries)
        for entry in entries:  # noqa: SIM110 (a generator would double the cost)
            if (mask.bare and mask.lemma in entry.codes) or mask.fits(entry, fold):
                return True
        return False

    def _goes_on(self, token: str, following: str, may_span: Gate) -> bool:
        """Whether a longer form can be of use. After a word, the next token never starts with a letter."""
        others = following.replace(" ", "")
        if others and not self.alphabet.is_word(token + others):
            return True
        return " " in following and may_span(token)

    def _state(self, items: set[Item] | frozenset[Item], compounds: Iterable[Compound]) -> State | None:
        if not items and not compounds:
            return None
        front = self._front(frozenset(items))
        if front is None or self.is_full:
            return self.maybe
        key = front, frozenset(compounds)
        state = self._states.get(key)
        if state is None:
            state = self._states[key] = State(*key)
            state.plain = self._state(items, ()) if key[1] else None
            self.size += 900
        return state

    def _front(self, seeds: frozenset[Item]) -> Front | None:
        if seeds not in self._fronts:
            closure = _closure(seeds, past_ends=self.is_plain)
            front = None if closure is None else self._fronts.get(closure)
            if closure is not None and front is None:
                front = Front(self._program, closure, self._lexicons)
                self._fronts.setdefault(closure, front)
                self.size += 400 * len(front.targets) if self._states else 0
            self._fronts[seeds] = front
            self.size += 1000 + 100 * len(seeds)
        return self._fronts[seeds]


def _closure(seeds: frozenset[Item], *, past_ends: bool) -> frozenset[Item] | None:
    """The items that read next or end a match. None if there is no telling, or no need to go past an end."""
    waiting, seen = list(seeds), set(seeds)
    for node, stack in waiting:
        if (node.final and not (stack or past_ends)) or len(stack) > MAX_CALL_DEPTH or len(seen) > MAX_ITEMS:
            return None
        following = [(stack[-1], stack[:-1])] if node.final and stack else []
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
    return frozenset((node, stack) for node, stack in seen if node.reads or (node.final and not stack))
