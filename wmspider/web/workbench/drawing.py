"""A grammar laid out as Unitex draws one: boxes of alternatives, read from left to right.

Labels in a row become one line, and lines that lead from the same states to the same state one box.
Boxes go into columns by their longest path from the start, and an edge that passes a column gets a slot
there, so it crosses no box.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Literal, NamedTuple

from wmspider.fst.notation.grammar import Call, Grammar, Graph, Label, State

MOST_GRAPHS = 40
MOST_BOXES = 120
_MOST_PHRASE_BOXES = 24
LINE = 20
_MOST_EDGES = 400
_MOST_LINES = 12
_LONGEST_LABEL = 36
_CHARACTER = 7.9  # the width of one in the stylesheet's monospace font
_COLUMN_GAP, _ROW_GAP, _MARGIN = 46, 14, 24


class Line(NamedTuple):
    """`graph` is the index of the subgraph that the line calls."""

    text: str
    graph: int | None = None


@dataclass(slots=True, eq=False)
class Node:
    """`x` is its left edge and `y` the height at which lines meet it."""

    kind: Literal["start", "end", "box", "slot"]
    lines: tuple[Line, ...] = ()
    output: str = ""
    column: int = 0
    x: float = 0
    y: float = 0
    neighbours: list[Node] = field(default_factory=list, repr=False)

    @property
    def width(self) -> float:
        if self.kind != "box":
            return 0 if self.kind == "slot" else 22
        return round(max(_columns(line.text) for line in self.lines) * _CHARACTER + 26)

    @property
    def height(self) -> float:
        return 0 if self.kind == "slot" else LINE * max(1, len(self.lines)) + 6

    @property
    def room(self) -> float:
        """How far it reaches below `y`; the output is written under the box."""
        return self.height / 2 + (LINE if self.output else 0)


@dataclass(frozen=True, slots=True)
class Drawing:
    """`paths` are SVG path data. A drawing that is not `whole` shows only the first paths."""

    name: str
    width: int
    height: int
    nodes: list[Node]
    paths: list[str]
    whole: bool


Edge = tuple[Node, Node]


def draw(grammar: Grammar, *, phrases: bool = False) -> tuple[list[Drawing], int]:
    """Drawings of the first `MOST_GRAPHS` graphs, and how many graphs there are.

    A list of `phrases` is all alike, so a few do; what it allows between words is left out.
    """
    tidy, most = (without_gaps, _MOST_PHRASE_BOXES) if phrases else (_with_sequences, MOST_BOXES)
    drawings = [_drawing(tidy(graph), grammar, most) for graph in grammar.graphs[:MOST_GRAPHS]]
    return drawings, len(grammar.graphs)


def without_gaps(graph: Graph) -> Graph:
    """A graph of phrases without the quotation marks and hyphens that they allow between words."""

    def is_word(label: Label | Call, target: int) -> bool:
        if label == Label("#"):
            return any(is_word(*each) for each in graph.states[target].transitions)
        return isinstance(label, Call) or not label.text.startswith("<TOKEN>")

    states = (State(each.final, tuple(t for t in each.transitions if is_word(*t))) for each in graph.states)
    return Graph(graph.name, tuple(states))


def _spelt(label: Label) -> str:
    return f'"{label.text}"' if label.text.isspace() or (label.exact and label.text.isalpha()) else label.text


def _with_sequences(graph: Graph) -> Graph:
    """A label takes in those that follow it with no branching, while they fit on a line."""
    arrivals = {transition for state in graph.states for transition in state.transitions}
    ways_in = Counter([0, *(target for _label, target in arrivals)])

    def extended(label: Label | Call, target: int) -> tuple[Label | Call, int]:
        while isinstance(label, Label) and ways_in[target] == 1:
            state = graph.states[target]
            if state.final or len(state.transitions) != 1:
                break
            following, beyond = state.transitions[0]
            if isinstance(following, Call) or following.output:
                break
            if len(text := f"{_spelt(label)} {_spelt(following)}") > _LONGEST_LABEL:
                break
            label, target = Label(text, label.output), beyond
        return label, target

    states = (State(each.final, tuple(extended(*t) for t in each.transitions)) for each in graph.states)
    return Graph(graph.name, tuple(states))


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _box(labels: tuple[Label | Call, ...], output: str, grammar: Grammar) -> Node:
    lines = [
        Line(_short(grammar.graphs[label.graph].name), label.graph)
        if isinstance(label, Call)
        else Line(_short(_spelt(label)))
        for label in labels[:_MOST_LINES]
    ]
    if len(labels) > _MOST_LINES:
        lines[-1] = Line(f"… +{len(labels) - _MOST_LINES + 1}")
    return Node("box", tuple(lines), _short(output))


def _boxes(graph: Graph, grammar: Grammar, most: int) -> tuple[list[Node], list[Edge], bool]:
    """Depth first, so that the part drawn of a large graph has paths that reach the end."""
    start, end = Node("start"), Node("end")
    boxes: dict[object, Node] = {}
    edges: list[Edge] = []
    sources: dict[tuple[Label | Call, int], list[int]] = {}
    for number, state in enumerate(graph.states):
        for transition in state.transitions:
            sources.setdefault(transition, []).append(number)

    def ways_on(number: int) -> Iterator[tuple[int, str, tuple[Label | Call, ...]]]:
        groups: dict[tuple[int, str, tuple[int, ...]], list[Label | Call]] = {}
        for label, target in graph.states[number].transitions:
            output = "" if isinstance(label, Call) else label.output
            groups.setdefault((target, output, tuple(sources[label, target])), []).append(label)
        return ((target, output, tuple(labels)) for (target, output, _from), labels in groups.items())

    def follow(node: Node, number: int) -> bool:
        if graph.states[number].final:
            edges.append((node, end))
        whole = True
        for key in ways_on(number):
            target, output, labels = key
            if len(edges) >= _MOST_EDGES or (key not in boxes and len(boxes) >= most):
                whole = False
            elif key in boxes:
                edges.append((node, boxes[key]))
            else:
                boxes[key] = _box(labels, output, grammar)
                edges.append((node, boxes[key]))
                whole &= follow(boxes[key], target)
        return whole

    whole = follow(start, 0)
    return [start, *boxes.values(), end], edges, whole


def _assign_columns(nodes: list[Node], edges: list[Edge]) -> None:
    """An edge that closes a loop is left out of the count, and so comes to point backwards."""
    targets: dict[Node, list[Node]] = {node: [] for node in nodes}
    for source, target in edges:
        targets[source].append(target)
    seen: set[Node] = set()
    finished: dict[Node, int] = {}

    def visit(node: Node) -> None:
        seen.add(node)
        for target in targets[node]:
            if target not in seen:
                visit(target)
        finished[node] = len(finished)

    visit(nodes[0])
    for node in reversed(finished):
        for target in targets[node]:
            if finished[target] < finished[node]:
                target.column = max(target.column, node.column + 1)
    nodes[-1].column = max(node.column for node in nodes[:-1]) + 1


def _route(source: Node, target: Node, slots: dict[tuple[Node, int, bool], Node]) -> list[Node]:
    """Lines to one target share their slots."""
    forward = source.column < target.column
    passed = (
        range(source.column + 1, target.column) if forward else range(source.column, target.column - 1, -1)
    )
    route = [
        source,
        *(slots.setdefault((target, at, forward), Node("slot", column=at)) for at in passed),
        target,
    ]
    for one, other in pairwise(route):
        one.neighbours.append(other)
        other.neighbours.append(one)
    return route


def _settle(column: list[Node], wished: dict[Node, float]) -> None:
    """Put the nodes in the order of their wished heights, as near to those as their sizes allow."""
    column.sort(key=wished.__getitem__)
    steps = (above.room + _ROW_GAP + below.height / 2 for above, below in pairwise(column))
    offsets = list(accumulate(steps, initial=0))
    # Nodes that would overlap move as one group, to the mean of their wishes.
    groups: list[list[float]] = []
    for node, offset in zip(column, offsets, strict=True):
        groups.append([wished[node] - offset])
        while len(groups) > 1 and fmean(groups[-2]) > fmean(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    shifts = [shift for group in groups for shift in [fmean(group)] * len(group)]
    for node, offset, shift in zip(column, offsets, shifts, strict=True):
        node.y = offset + shift


def _arrange(columns: list[list[Node]]) -> None:
    for side in (-1, 1, -1, 1, -1, 0, 0):
        for column in columns[:: -1 if side > 0 else 1]:
            wished = {}
            for node in column:
                near = [each.y for each in node.neighbours if side in (0, each.column - node.column)]
                wished[node] = fmean(near) if near else node.y
            _settle(column, wished)


def _path(route: list[Node], spans: list[tuple[float, float]]) -> str:
    source, target = route[0], route[-1]
    forward = source.column < target.column
    x, y, heading = spans[source.column][1], source.y, 1
    parts = [f"M{source.x + source.width:.0f} {y:.0f}H{x:.0f}"]
    for node in route[1:]:
        left, right = spans[node.column]
        onward = 1 if forward or node.kind != "slot" else -1
        entry, leave = (left, right) if onward > 0 else (right, left)
        bend = _COLUMN_GAP / 2
        curve = x + heading * bend, y, entry - onward * bend, node.y, entry, node.y
        parts.append("C" + " ".join(f"{number:.0f}" for number in curve))
        x, y, heading = leave if node.kind == "slot" else node.x, node.y, onward
        parts.append(f"H{x:.0f}")
    return "".join(parts)


def _drawing(graph: Graph, grammar: Grammar, most: int) -> Drawing:
    return lay_out(graph.name, *_boxes(graph, grammar, most))


def lay_out(name: str, nodes: list[Node], edges: list[Edge], whole: bool = True) -> Drawing:
    """Give the nodes their places. The first is the start, and the last the end."""
    _assign_columns(nodes, edges)
    slots: dict[tuple[Node, int, bool], Node] = {}
    routes = [_route(*edge, slots) for edge in edges]
    placed = [*nodes, *slots.values()]
    columns = [[node for node in placed if node.column == at] for at in range(nodes[-1].column + 1)]
    _arrange(columns)
    top = min(node.y - node.height / 2 for node in placed) - _MARGIN / 2
    spans, x = [], float(_MARGIN)
    for column in columns:
        width = max(max(node.width, _columns(node.output) * _CHARACTER) for node in column)
        for node in column:
            node.x, node.y, node.neighbours = round(x + (width - node.width) / 2), round(node.y - top), []
        spans.append((x, x + width))
        x += width + _COLUMN_GAP
    height = max(node.y + node.room for node in placed) + _MARGIN / 2
    paths = [_path(route, spans) for route in routes]
    return Drawing(name, round(x - _COLUMN_GAP + _MARGIN), round(height), nodes, paths, whole)
