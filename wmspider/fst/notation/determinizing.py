"""Deterministic graphs. Of two calls to one subgraph from one state, Unitex follows only the first."""

from __future__ import annotations

from dataclasses import replace

from wmspider.errors import Message
from wmspider.fst.notation.grammar import MAX_TRANSITIONS, Call, Grammar, Graph, Label, State


def determinize(grammar: Grammar) -> Grammar:
    """The same paths, with no label or call twice on one state. Raises `GraphError` if that is too large.

    Contexts stay apart, since the label that opens each has a serial number.
    """
    return Grammar(tuple(map(_deterministic, grammar.graphs)))


def _deterministic(graph: Graph) -> Graph:
    order = [frozenset({0})]
    numbers, states, work = {order[0]: 0}, [], 0
    for members in order:
        targets: dict[Label | Call, set[int]] = {}
        for member in sorted(members):
            work += len(graph.states[member].transitions)
            for label, target in graph.states[member].transitions:
                targets.setdefault(label, set()).add(target)
        if work > MAX_TRANSITIONS:
            cause = Message(
                "{name} is too large to compile: it needs over {most:,} transitions; "
                "move a repeated part into a subgraph",
                name=graph.name,
                most=MAX_TRANSITIONS,
            )
            raise graph.origin.error(cause)
        transitions = []
        for label, found in targets.items():
            if (key := frozenset(found)) not in numbers:
                numbers[key] = len(order)
                order.append(key)
            transitions.append((label, numbers[key]))
        states.append(State(any(graph.states[member].final for member in members), tuple(transitions)))
    return replace(graph, states=tuple(states))
