"""A lazy deterministic automaton over whitespace-separated words, which says where a match may start.

It accepts more than the grammar does: it ignores spaces, contexts, tests and priorities, and answers
"maybe" at the morphological mode or when calls nest deeply. A known word costs one dictionary lookup.
It loses where nearly every word can start a match; the general matcher then does the work.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from operator import length_hint

from wmspider.fst.dela import Entry
from wmspider.fst.errors import Exhausted
from wmspider.fst.lexicon import Cursors, Gate, Lexicon
from wmspider.fst.masks import Mask
from wmspider.fst.program import Arc, Kind, Node, Program
from wmspider.fst.reading import in_class, named_arcs, word_arcs
from wmspider.fst.text import Text

CACHE_BYTES = 40_000_000
MAX_CALL_DEPTH = 12
MAX_ITEMS = 2000
LOOKAHEAD = 16  # words read before the answer is "maybe"

_ASCII = re.compile(r"([A-Za-z]+)([!-@]*)")  # most words: letters, then perhaps punctuation

Item = tuple[Node, tuple[Node, ...]]  # a state of the grammar, and the states that its calls return to


class Front:
    """A set of items as one state of the grammar. `targets` says where each of its arcs leads."""

    __slots__ = ("gates", "items", "looks_up", "node", "reads_unlisted", "targets")

    def __init__(self, program: Program, items: frozenset[Item], lexicons: list[Lexicon] | None) -> None:
        self.items = items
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
    """`words` and `tokens` remember the next state, or None when no match is possible any more."""

    __slots__ = ("compounds", "front", "plain", "tokens", "words")

    def __init__(self, front: Front, compounds: frozenset[Compound]) -> None:
        self.front = front
        self.compounds = compounds
        self.plain: State | None = None  # the same without the compounds
        self.words: dict[str, State | None] = {}
        self.tokens: dict[str, State | None] = {}


class Prefilter:
    """`lexicons` is None if entries cannot be foreseen. With `ranked`, a text may hide some of them.

    `size` estimates the bytes held. Whoever caches more along with the prefilter adds to it.
    """

    def __init__(self, program: Program, lexicons: list[Lexicon] | None, *, ranked: bool) -> None:
        self._program = program
        self._alphabet = program.alphabet
        self._lexicons = lexicons
        self._ranked = ranked
        self._maybe = State(Front(program, frozenset(), None), frozenset())
        self._unmet = State(self._maybe.front, frozenset())
        self._states: dict[tuple[Front, frozenset[Compound]], State] = {}
        self._reset()

    def _reset(self) -> None:
        for state in self._states.values():  # their cycles would wait for the garbage collector
            state.words.clear()
            state.tokens.clear()
        self.size = 0
        self._states = {}
        self._fronts: dict[frozenset[Item], Front | None] = {}
        self._start = self._state({(self._program.start, ())}, ())
        self._dull: set[str] = set()  # the words in which no match can start
        self._first: dict[str, State] = {}  # the state after each of the others

    def trim(self) -> bool:
        """Forget everything if the bound is passed, and say so. Indexes handed out earlier still work."""
        full = self.size > CACHE_BYTES
        if full:
            self._reset()
        return full

    def classify(self, words: list[str]) -> list[int]:
        """The indexes of the words inside which a match may start."""
        dull, first, rest, last = self._dull, self._first, iter(words), len(words) - 1
        found = []
        # Half of the cost of a page. `issuperset` stops at the first other word, and `rest` goes on from it.
        while not dull.issuperset(rest):
            index = last - length_hint(rest)
            if words[index] in first or self._meet(words[index]):
                found.append(index)
        return found

    def starts(self, text: str, words: list[str], indexes: list[int]) -> Iterator[tuple[int, int]]:
        """Those of `indexes` that the next words do not rule out, with their offsets in `text`."""
        first, maybe, unmet = self._first, self._maybe, self._unmet
        padded, offset = f" {text} ", -1
        for index in indexes:
            state: State | None = first.get(words[index], maybe)
            phrase = words[index]
            if state is not maybe:
                end = index + 1
                for word in words[end : end + LOOKAHEAD]:
                    end += 1
                    following = state.words.get(word, unmet)
                    state = self._after_word(state, word) if following is unmet else following
                    if state is None or state is maybe:
                        break
                if state is None or (state is not maybe and end - index <= LOOKAHEAD):
                    continue
                phrase = " ".join(words[index:end])
            # The same words further left would have been a start too, so the next such place is this one.
            offset = padded.find(f" {phrase} ", offset + 1)
            yield index, offset

    def _meet(self, word: str) -> bool:
        state = self._after_first(word)
        word = f"{word} "[:-1]  # a copy: the text's own words lie far apart in memory, which slows lookups
        if state:
            self._first[word] = state
        else:
            self._dull.add(word)
        return state is not None

    def _tokens(self, word: str) -> list[str]:
        self.size += 120 + 2 * len(word)
        if word.isascii() and self._alphabet.has_ascii:
            if word.isalpha():
                return [word]
            if parts := _ASCII.fullmatch(word):
                return [parts[1], *parts[2]]
        if not word.isalpha() or self._alphabet.tolerant:
            word = Text(word, self._alphabet, keep_bom=True).chars.strip(" ")
        return self._alphabet.token.findall(word)

    def _after_first(self, word: str) -> State | None:
        start, maybe, state = self._start, self._maybe, None
        for token in self._tokens(word):
            if start is maybe or start is None:
                return start
            new = None if token == " " else self._step(start, token)
            state = state and self._step(state, token)
            if state is maybe or new is maybe:
                return maybe
            if state and new:
                new = self._state(state.front.items | new.front.items, state.compounds | new.compounds)
            if (state := new or state) is maybe:
                return maybe
        return state and self._step(state, " ")

    def _after_word(self, first: State, word: str, tokens: list[str] | None = None) -> State | None:
        state: State | None = first
        tokens = tokens or self._tokens(word)
        if first.compounds and tokens and not self._continues(first.compounds, tokens[0]):
            # The usual case, and the state without compounds has probably met this word.
            if (state := first.plain) and state is not self._maybe:
                state = state.words[word] if word in state.words else self._after_word(state, word, tokens)
        elif tokens:
            for token in [*tokens, " "]:
                if state is None or state is self._maybe:
                    break
                state = self._step(state, token)
        first.words[word] = state
        return state

    def _step(self, state: State, token: str) -> State | None:
        if token not in state.tokens:
            self.size += 120 + 2 * len(token)
            state.tokens[token] = self._after_token(state, token)
        return state.tokens[token]

    def _after_token(self, state: State, token: str) -> State | None:
        front = state.front
        items, compounds = self._go_on(state.compounds, token) if state.compounds else (set(), [])
        if token == " ":
            return self._state(items | front.items, compounds)
        entries: tuple[Entry, ...] = ()
        if front.looks_up and self._lexicons is None:
            return self._maybe
        for lexicon, may_start, may_span in front.gates:
            if may_start(token):
                found, cursors = lexicon.read(token)
                entries += found
                if cursors and self._goes_on(token, lexicon.next_characters(cursors), may_span):
                    compounds.append((lexicon, cursors, front, may_span(token)))
        if not (entries or compounds or items or front.node.words or front.reads_unlisted):
            return None
        try:
            for arc in self._arcs(front.node, token, entries):
                items.update(front.targets[arc])
        except Exhausted:
            return self._maybe
        return self._state(items, compounds) if items or compounds else None

    def _continues(self, compounds: Iterable[Compound], token: str) -> bool:
        for lexicon, cursors, _, _ in compounds:  # noqa: SIM110 (a generator would double the cost)
            if lexicon.read_on(cursors, token)[1]:
                return True
        return False

    def _go_on(self, compounds: Iterable[Compound], token: str) -> tuple[set[Item], list[Compound]]:
        """The items after the compounds that end with `token`, and the compounds that may be longer."""
        items: set[Item] = set()
        longer = []
        for lexicon, cursors, origin, spans in compounds:
            if token == " " and not spans:
                continue
            entries, cursors = lexicon.read_on(cursors, token)
            if entries:
                for arc in origin.node.tests + named_arcs(origin.node, entries, self._alphabet):
                    if arc.looks_up and self._fits(arc, entries):
                        items.update(origin.targets[arc])
            if cursors:
                longer.append((lexicon, cursors, origin, spans))
        return items, longer

    def _arcs(self, node: Node, token: str, entries: tuple[Entry, ...]) -> list[Arc]:
        found = word_arcs(node, token, self._alphabet) if node.words else []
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
        if not arc.negated or (arc.mask is None and arc.name != "DIC"):
            return self._fits(arc, entries)
        return self._ranked or bool(arc.mask and arc.mask.bare) or not self._fits(arc, entries)

    def _fits(self, arc: Arc, entries: tuple[Entry, ...]) -> bool:
        mask, fold = arc.mask, self._alphabet.fold
        if mask is None:
            return any(entry.codes for entry in entries)
        for entry in entries:  # noqa: SIM110 (as above)
            if (mask.bare and mask.lemma in entry.codes) or mask.fits(entry, fold):
                return True
        return False

    def _goes_on(self, token: str, following: str, may_span: Gate) -> bool:
        """Whether a longer form can be of use. After a word, the next token never starts with a letter."""
        others = following.replace(" ", "")
        if others and not self._alphabet.is_word(token + others):
            return True
        return " " in following and may_span(token)

    def _state(self, items: set[Item] | frozenset[Item], compounds: Iterable[Compound]) -> State | None:
        if not items and not compounds:
            return None
        front = self._front(frozenset(items))
        if front is None or self.size > 2 * CACHE_BYTES:  # the bound holds within one huge text too
            return self._maybe
        key = front, frozenset(compounds)
        state = self._states.get(key)
        if state is None:
            state = self._states[key] = State(*key)
            state.plain = self._state(items, ()) if key[1] else None
            self.size += 1500
        return state

    def _front(self, seeds: frozenset[Item]) -> Front | None:
        if seeds not in self._fronts:
            closure = _closure(seeds)
            front = None if closure is None else self._fronts.get(closure)
            if closure is not None and front is None:
                front = Front(self._program, closure, self._lexicons)
                self._fronts.setdefault(closure, front)
                self.size += 400 * len(front.targets) if self._states else 0
            self._fronts[seeds] = front
            self.size += 1000 + 100 * len(seeds)
        return self._fronts[seeds]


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
    return frozenset(item for item in seen if item[0].reads)
