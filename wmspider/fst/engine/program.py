"""A grammar made ready to run: labels parsed, and each state's transitions indexed by word and lemma."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, auto

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.masks import Mask, parse_mask
from wmspider.fst.engine.filters import Filter
from wmspider.fst.engine.outputs import Output, parse_output
from wmspider.fst.errors import Malformed
from wmspider.fst.notation.grammar import NOWHERE, Call, Grammar, Graph, Label, Origin
from wmspider.text.normalize import normalize_text


class Kind(IntEnum):
    # These read tokens, or characters in the morphological mode.
    WORD = auto()
    CLASS = auto()
    NUMBER = auto()
    DICTIONARY = auto()
    MASK = auto()
    # These do not.
    SPACE = auto()
    EMPTY = auto()
    NO_SPACE = auto()
    TEXT_START = auto()
    TEXT_END = auto()
    CALL = auto()
    OPEN_INPUT = auto()
    CLOSE_INPUT = auto()
    OPEN_OUTPUT = auto()
    CLOSE_OUTPUT = auto()
    CONTEXT = auto()
    CONTEXT_END = auto()
    LEFT_CONTEXT = auto()
    ENTER_MORPHOLOGY = auto()
    LEAVE_MORPHOLOGY = auto()


_SPELT = {
    "<E>": Kind.EMPTY,
    " ": Kind.SPACE,
    "{^}": Kind.TEXT_START,
    "{$}": Kind.TEXT_END,
    "$]": Kind.CONTEXT_END,
    "$*": Kind.LEFT_CONTEXT,
    "$<": Kind.ENTER_MORPHOLOGY,
    "$>": Kind.LEAVE_MORPHOLOGY,
}
_VARIABLES = {"(": Kind.OPEN_INPUT, ")": Kind.CLOSE_INPUT, "|(": Kind.OPEN_OUTPUT, "|)": Kind.CLOSE_OUTPUT}
_OLD_NAMES = {"MOT": "WORD", "MIN": "LOWER", "MAJ": "UPPER", "PRE": "FIRST"}
METAS = {
    **dict.fromkeys(["TOKEN", "WORD", "LOWER", "UPPER", "FIRST", "LETTER"], Kind.CLASS),
    **dict.fromkeys(["DIC", "SDIC", "CDIC", "TDIC"], Kind.DICTIONARY),
    "NB": Kind.NUMBER,
}
_LARGEST_OPENING = 5000  # arcs
_VARIABLE = re.compile(r"\$(\|?)(\w+)([()])", re.ASCII)
_CONTEXT = re.compile(r"\$(!?)\[[0-9]*")
_ANGLED = re.compile(r"(?:<(?!<)(!?)((?>(?:\\.|[^>\\])*))>)?(?:<<(.*)>>(?:_([a-zA-Z]*)_)?)?", re.DOTALL)


@dataclass(slots=True, eq=False)
class Arc:
    kind: Kind
    target: GraphState
    name: str = ""  # the word, the meta-symbol or the variable
    spelling: str = ""
    exact: bool = False
    negated: bool = False
    mask: Mask | None = None
    filter: Filter | None = None
    output: Output = ()
    origin: Origin = NOWHERE
    label: int = -1  # the same for the arcs that read the same: an index into `Program.labels`
    callee: GraphState | None = None
    exits: tuple[GraphState, ...] = ()  # where a context goes on: the states after its $]

    @property
    def looks_up(self) -> bool:
        return self.kind in (Kind.MASK, Kind.DICTIONARY)


@dataclass(slots=True, eq=False)
class GraphState:
    graph: Graph = field(repr=False)
    final: bool
    arcs: list[Arc] = field(default_factory=list, repr=False)
    # The same arcs, each in one of four places.
    words: dict[str, list[Arc]] = field(default_factory=dict, repr=False)  # by Alphabet.key
    named: dict[str, list[Arc]] = field(default_factory=dict, repr=False)  # masks, by lemma or bare name
    tests: list[Arc] = field(default_factory=list, repr=False)  # all else that reads
    controls: list[Arc] = field(default_factory=list, repr=False)
    initials: dict[str, list[Arc]] = field(default_factory=dict, repr=False)  # `words`, by first letter
    reads: bool = False  # some arc is no control
    weighted: bool = False  # on an initial state: the graph sets weights


class Program:
    """With `outputs` false, outputs are not even parsed: their tests and weights have no effect."""

    def __init__(self, grammar: Grammar, alphabet: Alphabet, *, outputs: bool) -> None:
        self.alphabet = alphabet
        self._outputs = outputs
        self._filters: dict[tuple[str, str], Filter] = {}
        self.graphs = [[GraphState(graph, state.final) for state in graph.states] for graph in grammar.graphs]
        self.start = self.graphs[0][0]
        self.arcs: list[Arc] = []
        self._openings: dict[GraphState, GraphState | None] = {}
        for graph, nodes in zip(grammar.graphs, self.graphs, strict=True):
            for state, node in zip(graph.states, nodes, strict=True):
                for label, target in state.transitions:
                    arc = self._arc(label, nodes[target])
                    self.arcs.append(arc)
                    self._add(node, arc)
                    if arc.output and any(isinstance(piece, int) for piece in arc.output):
                        nodes[0].weighted = True
        self.labels: list[Arc] = []
        numbers: dict[tuple[str, bool], int] = {}
        for arc in self.arcs:
            if arc.kind <= Kind.MASK:
                arc.label = numbers.setdefault((arc.spelling, arc.exact), len(numbers))
                if arc.label == len(self.labels):
                    self.labels.append(arc)
            elif arc.kind is Kind.CONTEXT:
                arc.exits = _exits(arc)
        self.captures = sorted({arc.name for arc in self.arcs if arc.kind is Kind.OPEN_OUTPUT})

    def merge(self, arcs: Iterable[Arc]) -> GraphState:
        """A state that has all of `arcs`."""
        node = GraphState(self.start.graph, False)
        for arc in arcs:
            self._add(node, arc)
        return node

    def opening(self, start: GraphState) -> GraphState | None:
        """One state with every arc that can read a graph's first token; None if no token is ruled out."""
        if start not in self._openings:
            self._openings[start] = self._gather_opening(start)
        return self._openings[start]

    def _gather_opening(self, start: GraphState) -> GraphState | None:
        opening = GraphState(start.graph, False)
        waiting, seen = [start], {start}
        for node in waiting:
            # A final state means that some graph matches nothing; what follows it is not worked out.
            if node.final or len(opening.arcs) > _LARGEST_OPENING:
                return None
            for arc in node.arcs:
                if arc.kind is Kind.ENTER_MORPHOLOGY:
                    return None
                if arc.kind <= Kind.MASK:
                    self._add(opening, arc)
                elif new := set(arc.exits or [arc.callee or arc.target]) - seen:
                    seen |= new
                    waiting += new
        return opening

    def _add(self, node: GraphState, arc: Arc) -> None:
        node.arcs.append(arc)
        node.reads |= arc.kind <= Kind.MASK
        if arc.kind is Kind.WORD:
            key = self.alphabet.key(arc.name)
            node.words.setdefault(key, []).append(arc)
            node.initials.setdefault(key[0], []).append(arc)
        elif arc.mask and arc.mask.lemma and not arc.negated:
            node.named.setdefault(arc.mask.lemma, []).append(arc)
        else:
            (node.tests if arc.kind <= Kind.MASK else node.controls).append(arc)

    def _arc(self, label: Label | Call, target: GraphState) -> Arc:
        if isinstance(label, Call):
            return Arc(Kind.CALL, target, callee=self.graphs[label.graph][0])
        text = (self.alphabet.tolerant and normalize_text(label.text)) or label.text
        arc = Arc(Kind.WORD, target, text, text, label.exact, origin=label.origin)
        try:
            if text[0] in "<${# ":
                self._read_symbol(arc, text)
            if self._outputs and label.output:
                arc.output = parse_output(label.output)
        except Malformed as cause:
            raise label.origin.error(cause) from None
        return arc

    def _read_symbol(self, arc: Arc, text: str) -> None:
        if text in _SPELT:
            arc.kind = _SPELT[text]
        elif text == "#" and not arc.exact:
            arc.kind = Kind.NO_SPACE
        elif text == "{STOP}":
            raise Malformed(Message("nothing can match {{STOP}}"))
        elif found := _VARIABLE.fullmatch(text):
            arc.kind, arc.name = _VARIABLES[found[1] + found[3]], found[2]
        elif found := _CONTEXT.fullmatch(text):
            arc.kind, arc.negated = Kind.CONTEXT, bool(found[1])
        elif text[0] == "<" and len(text) > 1:
            self._read_angled(arc, text)

    def _read_angled(self, arc: Arc, text: str) -> None:
        found = _ANGLED.fullmatch(text)
        if not found:
            raise Malformed(Message("{text} is not a mask, a meta-symbol or a filter", text=text[:60]))
        name = "TOKEN" if found[2] is None else found[2].strip()
        arc.name, arc.negated = _OLD_NAMES.get(name, name), bool(found[1])
        arc.kind = METAS.get(arc.name, Kind.MASK)
        if arc.kind is Kind.MASK:
            arc.mask = parse_mask(name, self.alphabet.fold)
        if found[3] is not None:
            key = found[3], found[4] or ""
            if key not in self._filters:
                self._filters[key] = Filter(*key, self.alphabet)
            arc.filter = self._filters[key]


def _exits(context: Arc) -> tuple[GraphState, ...]:
    exits: dict[GraphState, None] = {}
    waiting, seen = [(context.target, 0)], {context.target}
    for node, depth in waiting:
        for arc in node.arcs:
            if arc.kind is Kind.CONTEXT_END and not depth:
                exits[arc.target] = None
            elif arc.target not in seen:
                seen.add(arc.target)
                waiting.append(
                    (arc.target, depth + (arc.kind is Kind.CONTEXT) - (arc.kind is Kind.CONTEXT_END))
                )
    if not exits:
        raise context.origin.error(Message("this context is never closed by a $] box"))
    return tuple(exits)
