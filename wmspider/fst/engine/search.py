"""The reference matcher: every path from one token, on an explicit stack, within a step budget.

It defines what a grammar matches. The scanner must give the same, and asks it where its automaton gives up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wmspider.fst import interrupt
from wmspider.fst.dela.lines import Entry, escape
from wmspider.fst.engine.entries import TextEntries
from wmspider.fst.engine.outputs import Capture, Command, OutputState, Span, apply_output
from wmspider.fst.engine.program import Arc, GraphState, Kind, Program
from wmspider.fst.engine.transitions import character_moves, token_moves
from wmspider.fst.errors import Exhausted

STEPS_PER_SEARCH = 500_000  # shared by the texts of one search
STEPS_PER_CHARACTER = 50
STEPS_PER_START = 200_000  # this one bounds the memory
MATCHES_PER_TEXT = 500_000  # and one more for each character
MAX_NESTING = 100  # contexts and weighted subgraphs, inside each other
_PENALTY = 20_000  # for giving up on a start, so that slow filters use the budget up as well

Candidate = tuple[int, int, str | None]  # start, end, output


class Budget:
    """The steps and matches that a search may still use. `cuts` counts the starts given up in this text."""

    __slots__ = ("_matches", "cuts", "matches_left", "steps")

    def __init__(self, *, steps: int = STEPS_PER_SEARCH, matches: int = MATCHES_PER_TEXT) -> None:
        self.steps = steps
        self.matches_left = self._matches = matches
        self.cuts = 0

    def grant(self, characters: int) -> None:
        self.steps = max(self.steps, 0) + STEPS_PER_CHARACTER * (characters + 20)
        self.matches_left = self._matches + characters
        self.cuts = 0


class Frame:
    """One run of a subgraph, shared by all who call it at the same place with the same outputs."""

    __slots__ = ("callers", "results")

    def __init__(self) -> None:
        self.callers: list[tuple[GraphState, Frame | None]] = []  # where each goes on, and in which frame
        self.results: list[Path] = []


class Path(NamedTuple):
    node: GraphState
    at: int
    frame: Frame | None  # the innermost call
    inside: bool  # in the morphological mode
    written: OutputState


class Search:
    """`outputs` is "ignore", "merge" or "replace". `protect` escapes merged text for a DELA line."""

    def __init__(
        self, program: Program, entries: TextEntries, outputs: str, budget: Budget, *, protect: bool = False
    ) -> None:
        self._program = program
        self._entries = entries
        self._text = entries.text
        self._outputs = outputs
        self._writes = outputs != "ignore"
        self._budget = budget
        self._protect = protect
        self._variables = tuple((name, Capture()) for name in program.captures) if self._writes else ()
        self._frames: dict[tuple[GraphState, int, bool, OutputState], Frame] = {}
        self._openings: dict[tuple[GraphState, int], bool] = {}
        self._floor = self._nesting = 0

    def matches_from(self, start: int) -> list[Candidate]:
        """Every match that a search from the token at `start` finds, before any policy."""
        self._begin(start)
        ends = []
        try:
            for path in self._explore(Path(self._program.start, start, None, False, self._blank(start))):
                if path.node.final:
                    ends.append(path)
        except Exhausted:
            self._budget.cuts += 1
            self._budget.steps -= _PENALTY
        return self.matches(ends)

    def matches(self, ends: list[Path]) -> list[Candidate]:
        """The matches of the paths from one start that reached the end of the grammar."""
        ends = [end for end in ends if end.at > end.written.start]
        if not self._writes:
            return [(end.written.start, end.at, None) for end in ends]
        return [(end.written.start, end.at, end.written.result) for end in _heaviest(ends)]

    def replay(self, start: int, steps: list[tuple[Arc, int, int]], end: int) -> list[Path]:
        """Follow a path that is known to fit the text, given only its arcs that have effects or may fail.

        Each of `steps` has the position before its arc and, if that reads tokens, the position after it.
        """
        self._begin(start)
        node, paths = self._program.start, {(start, self._blank(start))}
        for arc, before, after in steps:
            if arc.callee:
                raise Exhausted  # a weighted subgraph compares all of its paths
            following: list[Path] = []
            for at, written in paths:
                path = Path(node, before, None, False, self._copy(written, at, before))
                if arc.kind <= Kind.MASK:
                    following += self._take(arc, path, self._text.skip_space(before), after)
                else:
                    following += _CONTROLS[arc.kind](self, arc, path)
            paths = {(path.at, path.written) for path in following}
        return [Path(node, end, None, False, self._copy(written, at, end)) for at, written in paths]

    def _begin(self, start: int) -> None:
        self._entries.begin(start)
        self._frames, self._openings = {}, {}
        self._floor, self._nesting = max(self._budget.steps - STEPS_PER_START, 0), 0

    def _blank(self, start: int) -> OutputState:
        return OutputState(start, "", -1, self._variables)

    def _opens(self, graph: GraphState, at: int) -> bool:
        """Whether a graph can read the token at `at`. It spares large grammars most of their calls."""
        if (graph, at) not in self._openings:
            opening = self._program.opening(graph)
            self._entries.look_at(at)
            self._openings[graph, at] = opening is None or any(token_moves(opening, at, self._entries))
        return self._openings[graph, at]

    def _explore(self, first: Path) -> Iterator[Path]:
        """Every path that `first` leads to, outside the calls that it makes on the way."""
        if self._nesting > MAX_NESTING:
            raise Exhausted
        budget, entries, skip_space = self._budget, self._entries, self._text.skip_space
        stack, seen = [first], {first}
        while stack:
            interrupt.check()
            node, at, frame, inside, written = path = stack.pop()
            if not frame:
                yield path
            start = skip_space(at) if node.reads and not inside else at
            entries.look_at(start)
            following = self._reads(path, start) if node.reads else []
            for arc in node.controls:
                following += _CONTROLS[arc.kind](self, arc, path)
            if frame and node.final:
                frame.results.append(path)
                following += [_returned(path, *caller) for caller in frame.callers]
            budget.steps -= 1 + len(following) * (1 + _size(written) // 128 if self._writes else 1)
            if budget.steps < self._floor:
                raise Exhausted
            for new in following:
                if new not in seen:
                    seen.add(new)
                    stack.append(new)

    def _explore_apart(self, first: Path) -> list[Path]:
        # The frames outside are still running, so their results cannot be used here.
        frames, self._frames, self._nesting = self._frames, {}, self._nesting + 1
        paths = list(self._explore(first))
        self._frames, self._nesting = frames, self._nesting - 1
        return paths

    def _reads(self, path: Path, start: int) -> list[Path]:
        node, _, frame, inside, written = path
        self._budget.steps -= len(node.tests) // 4
        moves = (character_moves if inside else token_moves)(node, start, self._entries)
        if not self._writes:
            return [Path(arc.target, end, frame, inside, written) for arc, end, _ in moves]
        return [new for arc, end, entry in moves for new in self._take(arc, path, start, end, entry)]

    def _take(self, arc: Arc, path: Path, start: int, end: int, entry: Entry | None = None) -> list[Path]:
        """Follow `arc`, which skips the text up to `start` and consumes it up to `end`."""
        written: OutputState | None = path.written
        if self._writes:
            written = self._copy(path.written, path.at, start)
            only = arc.output[0] if len(arc.output) == 1 else None
            if entry and isinstance(only, Command) and not only.action:
                written = written.set(only.variable, entry)
            else:
                written = apply_output(arc.output, written, self._text.chars)
            written = written and self._copy(written, start, end)
        return [Path(arc.target, end, path.frame, path.inside, written)] if written else []

    def _copy(self, written: OutputState, start: int, end: int) -> OutputState:
        if self._outputs != "merge" or start == end:
            return written
        text = self._text.chars[start:end]
        return written.copy(escape(text, ",.") if self._protect else text)

    def _pass_if(self, holds: bool, arc: Arc, path: Path) -> list[Path]:
        return self._take(arc, path, path.at, path.at) if holds else []

    def _empty(self, arc: Arc, path: Path) -> list[Path]:
        return self._pass_if(True, arc, path)

    def _space(self, arc: Arc, path: Path) -> list[Path]:
        after = self._text.skip_space(path.at)
        return self._take(arc, path, path.at, after) if after > path.at else []

    def _no_space(self, arc: Arc, path: Path) -> list[Path]:
        return self._pass_if(self._text.skip_space(path.at) == path.at, arc, path)

    def _text_start(self, arc: Arc, path: Path) -> list[Path]:
        self._entries.used_whole_text = True
        return self._pass_if(path.at <= self._text.skip_space(0), arc, path)

    def _text_end(self, arc: Arc, path: Path) -> list[Path]:
        self._entries.look_at(self._text.skip_space(path.at))
        return self._pass_if(self._text.skip_space(path.at) == len(self._text.chars), arc, path)

    def _call(self, arc: Arc, path: Path) -> list[Path]:
        assert arc.callee
        if not path.inside and not self._opens(arc.callee, self._text.skip_space(path.at)):
            return []
        if arc.callee.weighted:
            return self._weighted_call(arc, arc.callee, path)
        if path.frame and arc.target.final and not arc.target.arcs:
            # A tail call. With a frame of its own, right recursion would take quadratic time.
            return [path._replace(node=arc.callee)]
        key = arc.callee, path.at, path.inside, path.written
        known = self._frames.get(key)
        frame = self._frames[key] = known or Frame()
        frame.callers.append((arc.target, path.frame))
        if known:
            return [_returned(result, arc.target, path.frame) for result in known.results]
        return [Path(arc.callee, path.at, frame, path.inside, path.written)]

    def _weighted_call(self, arc: Arc, callee: GraphState, path: Path) -> list[Path]:
        """Only the heaviest results return, and their weight is forgotten."""
        first = Path(callee, path.at, None, path.inside, path.written._replace(weight=-1))
        return [
            Path(arc.target, end.at, path.frame, end.inside, end.written._replace(weight=path.written.weight))
            for end in _heaviest([end for end in self._explore_apart(first) if end.node.final])
        ]

    def _assign(self, arc: Arc, path: Path, value: Span | Capture) -> list[Path]:
        written = path.written.set(arc.name, value) if self._writes else path.written
        return [Path(arc.target, path.at, path.frame, path.inside, written)]

    def _open_input(self, arc: Arc, path: Path) -> list[Path]:
        start = path.at if path.inside else self._text.skip_space(path.at)
        self._entries.look_at(start)
        if start == len(self._text.chars):
            return []
        old = path.written.get(arc.name)
        return self._assign(arc, path, Span(start, old.end if isinstance(old, Span) else -1))

    def _close_input(self, arc: Arc, path: Path) -> list[Path]:
        old = path.written.get(arc.name)
        return self._assign(arc, path, Span(old.start if isinstance(old, Span) else -1, path.at))

    def _open_output(self, arc: Arc, path: Path) -> list[Path]:
        return self._assign(arc, path, Capture("", True))

    def _close_output(self, arc: Arc, path: Path) -> list[Path]:
        old = path.written.get(arc.name)
        return self._assign(arc, path, Capture(old.text if isinstance(old, Capture) else ""))

    def _context(self, arc: Arc, path: Path) -> list[Path]:
        paths = self._explore_apart(Path(arc.target, path.at, None, path.inside, path.written))
        ends = [end for end in paths if any(out.kind is Kind.CONTEXT_END for out in end.node.controls)]
        if arc.negated:
            outcomes = set() if ends else {path.written}
        else:
            outcomes = {_with_inputs(path.written, end.written) for end in ends}
        return [
            Path(node, path.at, path.frame, path.inside, written)
            for node in arc.exits
            for written in outcomes
        ]

    def _context_end(self, arc: Arc, path: Path) -> list[Path]:
        return []

    def _left_context(self, arc: Arc, path: Path) -> list[Path]:
        start = self._text.skip_space(path.at)
        written = path.written._replace(start=start, result="")
        return [Path(arc.target, start, path.frame, path.inside, written)]

    def _enter_morphology(self, arc: Arc, path: Path) -> list[Path]:
        start = self._text.skip_space(path.at)
        return [Path(arc.target, start, path.frame, True, self._copy(path.written, path.at, start))]

    def _leave_morphology(self, arc: Arc, path: Path) -> list[Path]:
        at_boundary = path.inside and self._text.is_boundary(path.at)
        return [Path(arc.target, path.at, path.frame, False, path.written)] if at_boundary else []


_CONTROLS: dict[Kind, Callable[[Search, Arc, Path], list[Path]]] = {
    Kind.SPACE: Search._space,
    Kind.EMPTY: Search._empty,
    Kind.NO_SPACE: Search._no_space,
    Kind.TEXT_START: Search._text_start,
    Kind.TEXT_END: Search._text_end,
    Kind.CALL: Search._call,
    Kind.OPEN_INPUT: Search._open_input,
    Kind.CLOSE_INPUT: Search._close_input,
    Kind.OPEN_OUTPUT: Search._open_output,
    Kind.CLOSE_OUTPUT: Search._close_output,
    Kind.CONTEXT: Search._context,
    Kind.CONTEXT_END: Search._context_end,
    Kind.LEFT_CONTEXT: Search._left_context,
    Kind.ENTER_MORPHOLOGY: Search._enter_morphology,
    Kind.LEAVE_MORPHOLOGY: Search._leave_morphology,
}


def _returned(result: Path, node: GraphState, frame: Frame | None) -> Path:
    return Path(node, result.at, frame, result.inside, result.written)


def _size(written: OutputState) -> int:
    """Roughly the bytes that a copy of `written` takes. Long outputs cost more steps, which bounds memory."""
    size = len(written.result)
    for _, value in written.variables:
        size += len(value.text) if type(value) is Capture else 16
    return size


def _heaviest(paths: list[Path]) -> list[Path]:
    best = max((path.written.weight for path in paths), default=-1)
    return [path for path in paths if path.written.weight == best]


def _with_inputs(written: OutputState, context: OutputState) -> OutputState:
    for name, value in context.variables:
        if not isinstance(value, Capture):
            written = written.set(name, value)
    return written


def select(candidates: Iterable[Candidate], policy: str) -> list[Candidate]:
    """Apply a match policy to the candidates of one text, and put them in text order."""
    ordered = sorted(dict.fromkeys(candidates))  # they come nearly in order, which a set would undo
    if policy == "all" or len(ordered) < 2:
        return ordered
    if policy == "longest":
        kept, reach = {}, -1
        for start, end in {start: end for start, end, _ in ordered}.items():
            if end > reach:
                kept[start] = reach = end
    else:
        kept, reach = {}, 1 << 62
        for start, end in {start: end for start, end, _ in reversed(ordered)}.items():
            if end < reach:
                kept[start] = reach = end
    return [candidate for candidate in ordered if kept.get(candidate[0]) == candidate[1]]
