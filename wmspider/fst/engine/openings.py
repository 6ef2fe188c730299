"""Which labels can read the first token of each graph, so that hopeless calls are never made."""

from __future__ import annotations

from collections.abc import Iterable

from wmspider.fst.engine.program import Arc, GraphState, Kind, Program

ANY = -1  # stands for the label of the morphological mode, which may start with any token


class WordStarts:
    """The tokens at which the morphological mode can begin, for the `arcs` among the first that enter it."""

    def __init__(self, program: Program, arcs: list[Arc]) -> None:
        self._alphabet = program.alphabet
        states = [program.opening(arc.target) for arc in arcs if arc.kind is Kind.ENTER_MORPHOLOGY]
        self.is_any = any(state is None or state.tests or state.named for state in states)
        self._keys = tuple({key for state in states if state for key in state.words})
        self._parts = {key[:length] for key in self._keys for length in range(1, len(key))}

    def holds_for(self, token: str) -> bool:
        if self.is_any or not self._keys:
            return self.is_any
        key = self._alphabet.key(token)
        return key.startswith(self._keys) or key in self._parts or token[0] == "{"


class Openings:
    """A graph is named by its initial state. `skippable` holds those that may end before any token."""

    def __init__(self, program: Program) -> None:
        self.skippable: set[GraphState] = set()
        starts = [states[0] for states in reversed(program.graphs)]
        known = -1
        while known < len(self.skippable):
            known = len(self.skippable)
            for start in starts:
                if any(state.final for state in self._before_tokens(start)):
                    self.skippable.add(start)
        self._arcs: dict[GraphState, list[Arc]] = {}
        self._opened_by: dict[int | GraphState, set[GraphState]] = {}  # by label, and by callee
        for start in starts:
            self._arcs[start] = [arc for state in self._before_tokens(start) for arc in state.arcs]
            for arc in self._arcs[start]:
                if arc.callee or arc.kind <= Kind.MASK or arc.kind is Kind.ENTER_MORPHOLOGY:
                    self._opened_by.setdefault(arc.callee or arc.label, set()).add(start)

    def graphs(self, labels: Iterable[int]) -> set[GraphState]:
        """The graphs that can start with a token that has one of `labels`."""
        found: set[GraphState] = set()
        waiting: list[int | GraphState] = [ANY, *labels]
        while waiting:
            for start in self._opened_by.get(waiting.pop(), ()):
                if start not in found:
                    found.add(start)
                    waiting.append(start)
        return found

    def first_arcs(self, start: GraphState) -> list[Arc]:
        """The arcs that can read the first token of a graph, or enter the morphological mode before it."""
        found: list[Arc] = []
        waiting, seen = [start], {start}
        while waiting:
            for arc in self._arcs[waiting.pop()]:
                if arc.kind <= Kind.MASK or arc.kind is Kind.ENTER_MORPHOLOGY:
                    found.append(arc)
                elif arc.callee and arc.callee not in seen:
                    seen.add(arc.callee)
                    waiting.append(arc.callee)
        return found

    def _before_tokens(self, start: GraphState) -> set[GraphState]:
        """The states that a graph can reach before it reads a token."""
        waiting, seen = [start], {start}
        while waiting:
            for arc in waiting.pop().controls:
                if arc.kind is Kind.ENTER_MORPHOLOGY or (arc.callee and arc.callee not in self.skippable):
                    continue
                for target in arc.exits or (arc.target,):
                    if target not in seen:
                        seen.add(target)
                        waiting.append(target)
        return seen
