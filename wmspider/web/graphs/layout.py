"""Places for boxes that have none, and the graph that phrases or an expression make."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wmspider.errors import Message, WmspiderError
from wmspider.fst import Matcher
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import Malformed
from wmspider.fst.notation.boxes import read_box
from wmspider.fst.notation.grammar import NOWHERE, Call
from wmspider.fst.notation.grf_file import END, START, DrawnBox
from wmspider.fst.redrawing import boxes_of
from wmspider.web.workbench.drawing import Line, Node, lay_out, without_gaps

MOST_BOXES = 800
_STRETCH = 1.3  # for the counts and the words that are shown above the boxes


def laid_out(boxes: Sequence[DrawnBox]) -> list[DrawnBox]:
    """From left to right. Boxes that the start does not lead to are put in a row underneath."""
    if len(boxes) > MOST_BOXES:
        raise WmspiderError(Message("at most {n} boxes can be laid out", n=MOST_BOXES))
    nodes = [Node("start"), Node("end"), *(_node(box.content) for box in boxes[END + 1 :])]
    reached = [START]
    for number in reached:
        reached += [link for link in dict.fromkeys(boxes[number].links) if link not in (*reached, END)]
    edges = [(nodes[number], nodes[link]) for number in reached for link in boxes[number].links]
    drawing = lay_out("", [nodes[number] for number in (*reached, END)], edges)
    x = 24.0
    for node in (nodes[number] for number in sorted(set(range(END + 1, len(boxes))) - set(reached))):
        node.x, node.y, x = x, drawing.height + 24 + node.height / 2, x + node.width + 24
    return [
        box._replace(x=round(node.x) + 20, y=round(node.y * _STRETCH) + 20)
        for box, node in zip(boxes, nodes, strict=True)
    ]


def _node(content: str) -> Node:
    try:
        box = read_box(content, Alphabet(), NOWHERE)
    except Malformed:
        return Node("box", tuple(map(Line, content.split("+"))))
    lines = [" ".join(label.text for label in labels) for labels in box.sequences] + box.calls
    # The editor's letters are a quarter narrower than those that a Node measures.
    narrowed = tuple(Line(line[: len(line) * 4 // 5 + 1]) for line in lines)
    return Node("box", narrowed, box.sequences[0][0].output if box.sequences else "")


def graph_of(kind: str, text: str, options: dict[str, Any], folder: Path) -> list[DrawnBox]:
    """For a file in `folder`. Phrases lose the quotation marks and hyphens that they allow between words."""
    if kind == "query":
        grammar = Matcher.from_expression(text, **options).grammar
        graph = grammar.graphs[0]
    else:
        grammar = Matcher.from_phrases(filter(str.strip, text.splitlines()), **options).grammar
        graph = without_gaps(grammar.graphs[0]) if kind == "phrases" else grammar.graphs[0]

    def name_of(call: Call) -> str:
        path = Path(grammar.graphs[call.graph].origin.path or "").with_suffix("")
        return ":".join(Path(os.path.relpath(path, folder)).parts)

    return laid_out(boxes_of(graph, name_of))
