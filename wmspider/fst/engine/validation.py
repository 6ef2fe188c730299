"""Refuse grammars that cannot run: empty matches, left recursion, endless output, misplaced marks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from wmspider.errors import Message
from wmspider.fst.engine.program import Arc, GraphState, Kind, Program


def validate(program: Program) -> None:
    main = program.start.graph
    nullable = _nullable(program)
    if program.start in nullable:
        raise main.origin.error(Message("the query can match an empty text, so it would match everywhere"))
    if not program.start.arcs:
        raise main.origin.error(Message("no path leads from the start of the graph to its end"))
    _refuse_left_recursion(program, nullable)
    _refuse_endless_output(program, nullable)
    for arc, morphological in arcs_by_mode(program):
        _refuse_misplaced(arc, morphological)


def _free_targets(arc: Arc, nullable: set[GraphState]) -> tuple[GraphState, ...]:
    """The states that `arc` leads to without consuming anything."""
    if arc.kind is Kind.CONTEXT:
        return arc.exits
    if arc.kind in (Kind.SPACE, Kind.CONTEXT_END) or (arc.callee and arc.callee not in nullable):
        return ()
    return (arc.target,)


def _reach(start: GraphState, following: Callable[[Arc], Iterable[GraphState]]) -> list[GraphState]:
    order, seen = [start], {start}
    for node in order:
        new = {target for arc in node.controls for target in following(arc)} - seen
        seen |= new
        order += new
    return order


def _nullable(program: Program) -> set[GraphState]:
    """The initial states of the graphs that can match the empty string."""
    found: set[GraphState] = set()
    while True:
        before = len(found)
        for start, *_ in reversed(program.graphs):
            if any(node.final for node in _reach(start, lambda arc: _free_targets(arc, found))):
                found.add(start)
        if len(found) == before:
            return found


def _refuse_left_recursion(program: Program, nullable: set[GraphState]) -> None:
    def following(arc: Arc) -> tuple[GraphState, ...]:
        return (*_free_targets(arc, nullable), *([arc.target] if arc.kind is Kind.CONTEXT else []))

    first_calls = {
        start: [arc.callee for node in _reach(start, following) for arc in node.controls if arc.callee]
        for start, *_ in program.graphs
    }
    try:
        TopologicalSorter(first_calls).prepare()
    except CycleError as error:
        graphs = [node.graph for node in reversed(error.args[1])]
        names = " calls ".join(graph.name for graph in graphs)
        raise graphs[0].origin.error(
            Message("left recursion: {names} before anything is matched", names=names)
        ) from None


def _refuse_endless_output(program: Program, nullable: set[GraphState]) -> None:
    writers = _empty_writers(program, nullable)
    for node in (node for nodes in program.graphs for node in nodes):
        for arc in node.controls:
            if (arc.output or arc.callee in writers) and _free_targets(arc, nullable):  # noqa: SIM102
                if node in _reach(arc.target, lambda arc: _free_targets(arc, nullable)):
                    cause = Message(
                        "an empty loop in {name} writes output without matching anything",
                        name=node.graph.name,
                    )
                    raise (node.graph.origin if arc.callee else arc.origin).error(cause)


def _empty_writers(program: Program, nullable: set[GraphState]) -> set[GraphState]:
    """The initial states of the graphs that can write something while they match the empty string."""

    def free(arc: Arc) -> tuple[GraphState, ...]:
        return _free_targets(arc, nullable)

    found: set[GraphState] = set()
    while True:
        before = len(found)
        for start, *_ in reversed(program.graphs):
            arcs = [arc for node in _reach(start, free) for arc in node.controls] if start in nullable else []
            for arc in arcs:
                writes = arc.callee in found or any(isinstance(piece, str) for piece in arc.output)
                if writes and free(arc) and any(node.final for node in _reach(arc.target, free)):
                    found.add(start)
        if len(found) == before:
            return found


def arcs_by_mode(program: Program) -> Iterator[tuple[Arc, bool]]:
    """Each arc that can be reached, and whether in the morphological mode. An arc may come twice."""
    waiting = [(program.start, False)]
    seen = set(waiting)
    for node, inside in waiting:
        for arc in node.arcs:
            yield arc, inside
            after = arc.kind is Kind.ENTER_MORPHOLOGY or (inside and arc.kind is not Kind.LEAVE_MORPHOLOGY)
            for step in ((arc.target, after), (arc.callee or arc.target, after)):
                if step not in seen:
                    seen.add(step)
                    waiting.append(step)
        if node.final and inside and node.graph is program.start.graph and not _is_called(program):
            raise node.graph.origin.error(Message("a $< box is never closed by a $> box"))


def _is_called(program: Program) -> bool:
    return any(arc.callee is program.start for arc in program.arcs)


def _refuse_misplaced(arc: Arc, morphological: bool) -> None:
    unusable = arc.kind in (Kind.NUMBER, Kind.CONTEXT, Kind.LEFT_CONTEXT, Kind.ENTER_MORPHOLOGY)
    if morphological and (unusable or (arc.kind is Kind.CLASS and arc.name == "FIRST")):
        raise arc.origin.error(
            Message("{box} cannot be used between $< and $>", box=arc.spelling.rstrip("0123456789"))
        )
