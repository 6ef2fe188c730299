"""The model that every notation is read into, and a builder for it."""

from __future__ import annotations

from dataclasses import dataclass, field

from wmspider.errors import Message
from wmspider.fst.errors import ExpressionError, GraphError, Malformed

MAX_TRANSITIONS = 1_000_000


@dataclass(frozen=True, slots=True)
class Origin:
    """Where something was written: a line of a file, which may be a box, or a column of an expression."""

    path: str | None = None
    line: int | None = None
    expression: str | None = None
    column: int = 0
    box: int | None = None

    def error(self, cause: object) -> GraphError:
        if self.expression is not None:
            return ExpressionError(str(cause), self.expression, self.column)
        return GraphError(str(cause), path=self.path, line=self.line)


NOWHERE = Origin()


@dataclass(frozen=True, slots=True)
class Label:
    """`text` is spelt as in an .fst2 file. `exact` turns the case rule off."""

    text: str
    output: str = ""
    exact: bool = False
    origin: Origin = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Call:
    graph: int  # an index into Grammar.graphs


@dataclass(frozen=True, slots=True)
class State:
    final: bool
    transitions: tuple[tuple[Label | Call, int], ...]  # with the index of the target state


@dataclass(frozen=True, slots=True)
class Graph:
    name: str
    states: tuple[State, ...]  # the first is the initial one
    origin: Origin = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Grammar:
    graphs: tuple[Graph, ...]  # the first is the main one


EMPTY = Label("<E>")
BOX_MARK = Label("<E>", exact=True)  # matches as EMPTY does, but a builder keeps it


class GraphBuilder:
    """Collects transitions, then removes the empty ones and the states that lead nowhere."""

    START, END = 0, 1

    def __init__(self) -> None:
        self._labelled: list[list[tuple[Label | Call, int]]] = [[], []]
        self._empty: list[list[int]] = [[], []]
        self._size = 0

    def state(self) -> int:
        self._labelled.append([])
        self._empty.append([])
        return len(self._empty) - 1

    def link(self, source: int, target: int, label: Label | Call = EMPTY) -> None:
        self._grow(1)
        if label == EMPTY:
            self._empty[source].append(target)
        else:
            self._labelled[source].append((label, target))

    def chain(self, source: int, target: int, labels: list[Label] | list[Label | Call]) -> None:
        for label in labels[:-1]:
            following = self.state()
            self.link(source, following, label)
            source = following
        self.link(source, target, labels[-1])

    def build(self, name: str, origin: Origin) -> Graph:
        useful = self._reaching_end()
        order, numbers, states = [self.START], {self.START: 0}, []
        for old in order:
            closure = self._closure(old)
            transitions: dict[tuple[Label | Call, int], None] = {}
            for label, written in (pair for member in closure for pair in self._labelled[member]):
                if written in useful:
                    target = self._past_junctions(written)
                    if target not in numbers:
                        numbers[target] = len(order)
                        order.append(target)
                    transitions[label, numbers[target]] = None
            self._grow(len(closure) + len(transitions))
            states.append(State(self.END in closure, tuple(transitions)))
        return Graph(name, tuple(states), origin)

    def _grow(self, amount: int) -> None:
        self._size += amount
        if self._size > MAX_TRANSITIONS:
            raise Malformed(
                Message("the graph is too large: it needs over {most:,} transitions", most=MAX_TRANSITIONS)
            )

    def _past_junctions(self, state: int) -> int:
        """Skip states whose only way out is one empty transition. `state` must lead to the end."""
        while state != self.END and not self._labelled[state] and len(self._empty[state]) == 1:
            self._grow(1)
            state = self._empty[state][0]
        return state

    def _closure(self, state: int) -> dict[int, None]:
        found, waiting = {state: None}, [state]
        for member in waiting:
            for target in self._empty[member]:
                if target not in found:
                    found[target] = None
                    waiting.append(target)
        return found

    def _reaching_end(self) -> set[int]:
        sources: list[list[int]] = [[] for _ in self._empty]
        for source, targets in enumerate(self._empty):
            for target in (*targets, *(target for _, target in self._labelled[source])):
                sources[target].append(source)
        found, waiting = {self.END}, [self.END]
        while waiting:
            new = set(sources[waiting.pop()]) - found
            found |= new
            waiting += new
        return found
