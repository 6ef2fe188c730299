"""Change what the labels of a grammar match, and keep its shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from wmspider.fst.notation.grammar import Call, Grammar, Graph, Label, State

# What may stand for a label: any number of alternatives, each a sequence of labels. None keeps the label.
Rule = Callable[[Label], list[list[Label]] | None]


def labels(grammar: Grammar) -> Iterator[Label]:
    for graph in grammar.graphs:
        for state in graph.states:
            yield from (label for label, _ in state.transitions if isinstance(label, Label))


def spelt(label: Label, *texts: str) -> list[list[Label]]:
    """`label`, with its output, in each of these spellings."""
    return [[replace(label, text=text)] for text in texts]


def relabel(grammar: Grammar, rule: Rule) -> Grammar:
    if all(rule(label) is None for label in labels(grammar)):
        return grammar
    return Grammar(tuple(_relabelled(graph, rule) for graph in grammar.graphs))


def _relabelled(graph: Graph, rule: Rule) -> Graph:
    states, added = [], []
    for state in graph.states:
        transitions: list[tuple[Label | Call, int]] = []
        for label, target in state.transitions:
            sequences = rule(label) if isinstance(label, Label) else None
            if sequences is None:
                transitions.append((label, target))
            for first, *rest in sequences or ():
                following = target
                for later in reversed(rest):
                    added.append(State(False, ((later, following),)))
                    following = len(graph.states) + len(added) - 1
                transitions.append((first, following))
        states.append(State(state.final, tuple(dict.fromkeys(transitions))))
    return Graph(graph.name, (*states, *added), graph.origin)
