"""The reference matcher, made to remember how each path came about and where it was stopped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wmspider.fst import interrupt
from wmspider.fst.engine.outputs import OutputState
from wmspider.fst.engine.program import Arc, GraphState, Kind
from wmspider.fst.engine.search import (
    _CONTROLS,
    MAX_NESTING,
    STEPS_PER_START,
    Candidate,
    Frame,
    Path,
    Search,
    _heaviest,
)
from wmspider.fst.engine.transitions import character_moves, token_moves
from wmspider.fst.errors import Exhausted
from wmspider.fst.notation.grf_file import END

_DEEPEST = 50  # calls inside calls whose boxes are listed


@dataclass(slots=True, eq=False, repr=False)
class Step:
    """The last step of a way through one graph. `inner` is the way through a subgraph or a context."""

    before: Step | None
    arc: Arc
    start: int
    end: int
    inner: Step | None = None


@dataclass(slots=True)
class Visit:
    """A way enters a box of the graph at `path` from the box `before`, and reads `start` to `end` there."""

    path: str
    box: int
    before: int | None
    start: int = 0
    end: int = 0


class _Caller(NamedTuple):
    arc: Arc
    path: Path
    way: Step | None


class _Run(Frame):
    __slots__ = ("called_by", "ends")

    def __init__(self) -> None:
        self.called_by: list[_Caller] = []
        self.ends: list[tuple[Path, Step | None]] = []


@dataclass(slots=True)
class Trace:
    """All that happened from one start. `blocked` are the arcs that read nothing and let no path on."""

    ways: dict[Path, Step | None] = field(default_factory=dict)
    blocked: list[tuple[Arc, Path]] = field(default_factory=list)
    matches: dict[Candidate, Path] = field(default_factory=dict)

    def visits(self, path: Path, *, is_finished: bool) -> list[Visit]:
        """The boxes on the way to `path`, if the grammar marks its boxes."""
        levels, frame = [self.ways[path]], path.frame
        while isinstance(frame, _Run):
            levels.append(frame.called_by[0].way)
            frame = frame.called_by[0].path.frame
        found: list[Visit] = []
        for way in reversed(levels):
            last = _follow(way, None, found, 0)
        if is_finished and last:
            found.append(Visit(last.path, END, last.box))
        return found


def _follow(way: Step | None, visit: Visit | None, found: list[Visit], depth: int) -> Visit | None:
    """Add the boxes of a way that starts in the box of `visit`. Returns the box in which it ends."""
    steps = []
    while way and depth < _DEEPEST:
        steps.append(way)
        way = way.before
    for step in reversed(steps):
        arc = step.arc
        if is_box_mark(arc):
            visit = Visit(arc.origin.path or "", arc.origin.box or 0, visit.box if visit else None)
            found.append(visit)
        elif arc.kind is Kind.CONTEXT:
            visit = _follow(step.inner, visit, found, depth + 1)
        elif arc.callee and (last := _follow(step.inner, None, found, depth + 1)):
            found.append(Visit(last.path, END, last.box))
        if visit and step.end > step.start and (arc.kind <= Kind.MASK or arc.callee):
            visit.start, visit.end = visit.start if visit.end else step.start, step.end
    return visit


def is_box_mark(arc: Arc) -> bool:
    return arc.kind is Kind.EMPTY and arc.exact


class Tracer(Search):
    """Every rule is that of `Search`. Only the walk and the calls are its own, to keep the ways."""

    def trace(self, start: int, *, enters_all: bool = False) -> Trace:
        """With `enters_all`, a subgraph is entered even if it cannot read the next word. Raises Exhausted."""
        self._frames, self._nesting, self._enters_all = {}, 0, enters_all
        self._floor = max(self._budget.steps - STEPS_PER_START, 0)
        if not (enters_all or self._opens(self._program.start, start)):
            return Trace()
        trace = self._walk(
            Path(self._program.start, start, None, False, OutputState(start, "", -1, self._variables))
        )
        ends = [
            path for path in trace.ways if not path.frame and path.node.final and path.at > path.written.start
        ]
        for end in _heaviest(ends):
            trace.matches.setdefault(
                (end.written.start, end.at, end.written.result if self._writes else None), end
            )
        return trace

    def _explore(self, first: Path) -> Iterator[Path]:
        """For the contexts and the weighted subgraphs, which `Search` explores apart."""
        self._apart = self._walk(first)
        return (path for path in self._apart.ways if not path.frame)

    def _walk(self, first: Path) -> Trace:
        if self._nesting > MAX_NESTING:
            raise Exhausted
        trace, waiting = Trace({first: None}), [first]
        for path in waiting:
            interrupt.check()
            following = list(self._steps(path, trace))
            self._budget.steps -= 1 + len(following) * (1 + len(path.written.result) // 128)
            if self._budget.steps < self._floor:
                raise Exhausted
            for new, way in following:
                if new not in trace.ways:
                    trace.ways[new] = way
                    waiting.append(new)
        return trace

    def _steps(self, path: Path, trace: Trace) -> Iterator[tuple[Path, Step | None]]:
        node, at, frame, inside, _ = path
        way, start = trace.ways[path], at if inside else self._text.skip_space(at)
        if node.reads:
            for arc, end, entry in (character_moves if inside else token_moves)(node, start, self._entries):
                yield from (
                    (new, Step(way, arc, start, end)) for new in self._take(arc, path, start, end, entry)
                )
        for arc in node.controls:
            if arc.callee and not arc.callee.weighted and self._enters(arc.callee, path):
                yield from self._enter(arc.callee, _Caller(arc, path, way))
                continue
            following = _CONTROLS[arc.kind](self, arc, path)
            yield from ((new, Step(way, arc, start, new.at, self._inner(arc, new))) for new in following)
            if not following:
                trace.blocked.append((arc, path))
        if isinstance(frame, _Run) and node.final:
            frame.ends.append((path, way))
            yield from (self._return(path, way, caller) for caller in frame.called_by)

    def _enters(self, callee: GraphState, path: Path) -> bool:
        return self._enters_all or path.inside or self._opens(callee, self._text.skip_space(path.at))

    def _enter(self, callee: GraphState, caller: _Caller) -> list[tuple[Path, Step | None]]:
        _, at, _, inside, written = caller.path
        run = self._frames.setdefault((callee, at, inside, written), _Run())
        assert isinstance(run, _Run)
        run.called_by.append(caller)
        if len(run.called_by) == 1:
            return [(Path(callee, at, run, inside, written), None)]
        return [self._return(*end, caller) for end in run.ends]

    def _return(self, end: Path, way: Step | None, caller: _Caller) -> tuple[Path, Step]:
        step = Step(caller.way, caller.arc, self._text.skip_space(caller.path.at), end.at, way)
        return end._replace(node=caller.arc.target, frame=caller.path.frame), step

    def _inner(self, arc: Arc, new: Path) -> Step | None:
        """The way through the context or the weighted subgraph that `arc` has just passed."""
        if not (arc.callee or arc.kind is Kind.CONTEXT) or arc.negated:
            return None
        ends = [path for path in self._apart.ways if not path.frame]
        if arc.callee:
            ends = [end for end in _heaviest([end for end in ends if end.node.final]) if end.at == new.at]
        else:
            ends = [end for end in ends if any(out.kind is Kind.CONTEXT_END for out in end.node.controls)]
        return self._apart.ways[ends[0]]
