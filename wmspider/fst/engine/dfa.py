"""A deterministic automaton over symbols. Its states are made when a text first needs them.

A state is a set of paths through the grammar. What a symbol cannot settle, such as an output, a variable
or a long context, each path lists as its events, and the scanner replays them for the paths that end.
In the morphological mode, or when the paths grow too many, the automaton gives up.
"""

from __future__ import annotations

from typing import Final

from wmspider.fst import interrupt
from wmspider.fst.engine.openings import Openings
from wmspider.fst.engine.outputs import Command, Output
from wmspider.fst.engine.program import Arc, GraphState, Kind, Program
from wmspider.fst.engine.symbols import END, UNDECIDED, Symbol
from wmspider.fst.errors import Exhausted

MAX_PATHS: Final = 3000  # in one step
MAX_CALL_DEPTH: Final = 40
MAX_EVENT_TOKENS: Final = 64  # read by a path with events, any of which may turn out to have ended it
_VARIABLES: Final = (Kind.OPEN_INPUT, Kind.CLOSE_INPUT, Kind.OPEN_OUTPUT, Kind.CLOSE_OUTPUT)


class Stack:
    """The states that a path's calls return to. Equal stacks are one object, so paths compare quickly."""

    def __init__(self, top: GraphState, rest: Stack | None) -> None:
        self.top = top
        self.rest = rest
        self.depth: int = rest.depth + 1 if rest else 1


class Events:
    """The events of a path, shared like stacks: `arc` is the last, and lies between two places.

    A place counts from the start of the match: 2n is the end of its nth token, 2n + 1 is past a space there.
    """

    def __init__(self, earlier: Events | None, arc: Arc, before: int, after: int) -> None:
        self.earlier = earlier
        self.arc = arc
        self.before = before
        self.after = after
        self.count: int = earlier.count + 1 if earlier else 1
        self.are_simple: bool = (earlier is None or earlier.are_simple) and _is_simple(arc)


def _is_simple(arc: Arc) -> bool:
    """Whether an event cannot fail, and writes only fixed texts and variables."""
    if arc.kind in _VARIABLES or arc.kind is Kind.LEFT_CONTEXT:
        return True
    return arc.kind <= Kind.TEXT_END and all(
        isinstance(piece, str) or (isinstance(piece, Command) and not piece.action) for piece in arc.output
    )


Path = tuple[GraphState, Stack | None, Events | None, bool]  # and whether it is past the space
Waiting = tuple[GraphState, Stack | None, Events | None, int]  # and how many more tokens its label reads
Ending = tuple[Events | None, bool]  # of a match, and whether past the space


class State:
    """`endings` are the matches that end before the symbol that led here: a context may depend on it."""

    def __init__(
        self, paths: frozenset[Waiting], endings: frozenset[Ending], depth: int, spaced: bool
    ) -> None:
        self.paths = paths
        self.endings = list(endings)
        self.depth = depth  # tokens read, if the grammar has events
        self.spaced = spaced
        self.is_live = bool(paths)
        self.has_endings = bool(endings)
        self.is_plain = self.endings == [(None, False)]  # one match ends, with nothing to replay
        self.next: dict[Symbol, State] = {}


GIVEN_UP: Final = State(frozenset(), frozenset(), 0, False)


class Dfa:
    """It forgets its states when they take about `limit` bytes. `work` counts the paths followed so far."""

    def __init__(self, program: Program, *, writes: bool, limit: int) -> None:
        self.openings = Openings(program)
        self.work = 0
        pieces = [piece for arc in program.arcs for piece in arc.output] if writes else []
        commands = [piece for piece in pieces if isinstance(piece, Command)]
        # An input variable that no output reads has no effect. An output variable still takes outputs away.
        self._variables = {name for each in commands for name in (each.variable, each.argument)}
        self._variables.update(program.captures if writes else ())
        self._limit = limit
        self._size = 0
        kinds = {arc.kind for arc in program.arcs}
        self._has_variables = writes and not kinds.isdisjoint([*_VARIABLES, Kind.ENTER_MORPHOLOGY])
        self._has_events = (
            self._has_variables
            or not kinds.isdisjoint([Kind.CONTEXT, Kind.LEFT_CONTEXT])
            or any(arc.output for arc in program.arcs)
        )
        self.is_plain = not (self._has_events or Kind.SPACE in kinds)  # so is every state with endings
        first: frozenset[Waiting] = frozenset([(program.start, None, None, 0)])
        self.start = State(first, frozenset(), 0, False)
        self.text_start = State(first, frozenset(), 0, False) if Kind.TEXT_START in kinds else self.start
        self._states: dict[tuple[frozenset[Waiting], frozenset[Ending], int, bool], State] = {}
        self._opened: dict[Symbol, set[GraphState]] = {}
        self._arcs: dict[GraphState, dict[int, list[Arc]]] = {}
        self._alike = _alike(program.arcs)
        self._stacks: dict[tuple[GraphState, Stack | None], Stack] = {}
        self._events: dict[tuple[Events | None, Arc, int, int], Events] = {}
        self._ceiling = 0

    def can_start(self, symbol: Symbol) -> bool:
        return self._leads_on(self.start, symbol) or self._leads_on(self.text_start, symbol)

    def _leads_on(self, start: State, symbol: Symbol) -> bool:
        state = start.next.get(symbol) or self.step(start, symbol)
        return state.is_live or state is GIVEN_UP

    def step(self, state: State, symbol: Symbol) -> State:
        """Work out the state after `symbol`, and remember it in `state.next`."""
        interrupt.check()
        if self._size > self._limit:
            self._forget()
        self._ceiling = self.work + MAX_PATHS
        try:
            following = GIVEN_UP if symbol is UNDECIDED else self._after(state, symbol)
        except Exhausted:
            following = GIVEN_UP
        self._size += 150
        state.next[symbol] = following
        return following

    def _forget(self) -> None:
        for state in [self.start, self.text_start, *self._states.values()]:
            state.next.clear()  # their cycles would wait for the garbage collector
        self._states, self._opened, self._stacks, self._events, self._size = {}, {}, {}, {}, 0

    def _after(self, state: State, symbol: Symbol) -> State:
        ready = [(node, stack, events, False) for node, stack, events, left in state.paths if not left]
        paths = self._closure(ready, state, symbol, in_context=False)
        endings = frozenset(
            [(events, past) for node, stack, events, past in paths if node.final and not stack]
        )
        waiting = self._read(paths, state, symbol)
        waiting += [(node, stack, events, left - 1) for node, stack, events, left in state.paths if left]
        if state.depth == MAX_EVENT_TOKENS and (
            any(path[2] for path in paths) or any(path[2] for path in waiting)
        ):
            raise Exhausted
        depth = min(state.depth + 1, MAX_EVENT_TOKENS) if self._has_events and waiting else 0
        key = frozenset(waiting), endings, depth, symbol.spaced and bool(waiting)
        following = self._states.get(key)
        if following is None:
            self._size += 1000 + 150 * len(waiting)
            following = self._states[key] = State(*key)
        return following

    def _read(self, paths: list[Path], state: State, symbol: Symbol) -> list[Waiting]:
        found: list[Waiting] = []
        for node, stack, events, past in paths:
            if not node.reads:
                continue
            arcs = self._arcs.get(node) or self._index(node)
            for label, count in symbol.moves:
                for arc in arcs.get(label, ()):
                    after = self._with(events, arc, 2 * state.depth + past, count) if arc.output else events
                    found.append((arc.target, stack, after, count - 1))
        self._count(len(found))
        return found

    def _index(self, node: GraphState) -> dict[int, list[Arc]]:
        arcs: dict[int, list[Arc]] = {}
        for arc in node.arcs:
            if arc.kind <= Kind.MASK:
                arcs.setdefault(arc.label, []).append(arc)
        self._arcs[node] = arcs
        return arcs

    def _with(self, events: Events | None, arc: Arc, place: int, tokens: int) -> Events:
        arc = self._alike.get(arc, arc)
        key = events, arc, place, (place // 2 + tokens) * 2
        longer = self._events.get(key)
        if longer is None:
            self._size += 300
            longer = self._events[key] = Events(events, arc, place, key[3])
        if longer.count > 4 * MAX_EVENT_TOKENS:
            raise Exhausted
        return longer

    def _pushed(self, stack: Stack | None, top: GraphState) -> Stack:
        deeper = self._stacks.get((top, stack))
        if deeper is None:
            self._size += 250
            deeper = self._stacks[top, stack] = Stack(top, stack)
        if deeper.depth > MAX_CALL_DEPTH:
            raise Exhausted
        return deeper

    def _count(self, paths: int) -> None:
        self.work += paths
        if self.work > self._ceiling:
            raise Exhausted

    def _closure(self, first: list[Path], state: State, symbol: Symbol, *, in_context: bool) -> list[Path]:
        """`first`, and the paths that they lead to before `symbol` is read."""
        opened, seen, wave = self._opened_by(symbol), set(first), first
        while wave:
            following: list[Path] = []
            for node, stack, events, past in wave:
                known = len(following)
                if node.final and stack:
                    following.append((stack.top, stack.rest, events, past))
                for arc in node.controls:
                    path = node, stack, events, past
                    if arc.callee:
                        if arc.callee in opened:
                            following.append(self._call(arc, arc.callee, path))
                    elif arc.exits:
                        following += self._context(arc, path, state, symbol, is_nested=in_context)
                    elif self._passes(arc, past, state, symbol):
                        following.append(self._pass(arc, path, state))
                self._count(1 + len(following) - known)
            new = set(following) - seen
            seen |= new
            wave = list(new)
        return list(seen)

    def _pass(self, arc: Arc, path: Path, state: State) -> Path:
        _, stack, events, past = path
        is_variable = arc.kind in _VARIABLES and arc.name in self._variables
        if arc.output or is_variable or arc.kind is Kind.LEFT_CONTEXT:
            events = self._with(events, arc, 2 * state.depth + past, 0)
        return arc.target, stack, events, past or arc.kind is Kind.SPACE or arc.kind is Kind.LEFT_CONTEXT

    def _passes(self, arc: Arc, past: bool, state: State, symbol: Symbol) -> bool:
        kind = arc.kind
        if kind is Kind.SPACE or kind is Kind.NO_SPACE:
            return (state.spaced and not past) == (kind is Kind.SPACE)
        if kind is Kind.TEXT_END or kind is Kind.OPEN_INPUT:
            return (symbol is END) == (kind is Kind.TEXT_END)
        if kind is Kind.TEXT_START:
            return state is self.text_start
        if kind is Kind.ENTER_MORPHOLOGY:
            raise Exhausted
        return kind is not Kind.CONTEXT_END and kind is not Kind.LEAVE_MORPHOLOGY

    def _opened_by(self, symbol: Symbol) -> set[GraphState]:
        """The graphs that are worth calling before `symbol`."""
        opened = self._opened.get(symbol)
        if opened is None:
            opened = self.openings.graphs([label for label, _ in symbol.moves]) | self.openings.skippable
            self._opened[symbol] = opened
            self._size += 300 + 60 * len(opened)
        return opened

    def _call(self, arc: Arc, callee: GraphState, path: Path) -> Path:
        _, stack, events, past = path
        is_tail = stack is not None and arc.target.final and not arc.target.arcs
        after = self._with(events, arc, 0, 0) if callee.weighted else events
        return callee, stack if is_tail else self._pushed(stack, arc.target), after, past

    def _context(self, arc: Arc, path: Path, state: State, symbol: Symbol, *, is_nested: bool) -> list[Path]:
        _, stack, events, past = path
        holds = None if is_nested else self._holds(arc, past, state, symbol)
        if holds is None:
            events = self._with(events, arc, 2 * state.depth + past, 0)
        elif holds == arc.negated:
            return []
        return [(target, stack, events, past) for target in arc.exits]

    def _holds(self, context: Arc, past: bool, state: State, symbol: Symbol) -> bool | None:
        """Whether some path gets through a context. None if the next symbol does not settle it."""
        paths = self._closure([(context.target, None, None, past)], state, symbol, in_context=True)
        waiting = self._read(paths, state, symbol)
        ends = [events for node, stack, events, _ in paths if _ends_context(node, stack)]
        ends += [events for node, stack, events, _ in waiting if _ends_context(node, stack)]
        if None in ends and (context.negated or not self._has_variables):
            return True
        return None if ends or waiting else False


def _alike(arcs: list[Arc]) -> dict[Arc, Arc]:
    """One arc for all those that are the same as events, so that their paths merge."""
    first: dict[tuple[Kind, str, Output], Arc] = {}
    found: dict[Arc, Arc] = {}
    for arc in arcs:
        if arc.kind > Kind.MASK and not (arc.exits or arc.callee):
            found[arc] = first.setdefault((arc.kind, arc.name, arc.output), arc)
        elif arc.kind <= Kind.MASK and arc.output:
            found[arc] = first.setdefault((Kind.WORD, "", arc.output), arc)
    return found


def _ends_context(node: GraphState, stack: Stack | None) -> bool:
    while node.final and stack:
        node, stack = stack.top, stack.rest
    return not stack and any(arc.kind is Kind.CONTEXT_END for arc in node.controls)
