"""A graph of states as the boxes that a person would draw for it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from wmspider.fst.dela.lines import escape
from wmspider.fst.notation.grammar import Call, Graph, Label
from wmspider.fst.notation.grf_file import DrawnBox, as_stored

_LONGEST_LINE = 44  # characters, for labels that are put in a row
_SPECIAL = '+:/<{#" $'


@dataclass(slots=True, eq=False)
class _Box:
    lines: list[str]
    output: str = ""
    is_call: bool = False
    links: dict[_Box, None] = field(default_factory=dict)


def boxes_of(graph: Graph, name_of: Callable[[Call], str]) -> list[DrawnBox]:
    """Boxes with the same paths as `graph`, all at one place. It has no variables and no contexts."""
    start, end = _Box(["<E>"]), _Box([])
    boxes = {
        (label, target): _Box([f":{name_of(label)}"], is_call=True)
        if isinstance(label, Call)
        else _Box([_typed(label)], label.output)
        for state in graph.states
        for label, target in state.transitions
    }
    for box, number in [(start, 0), *((box, target) for (_, target), box in boxes.items())]:
        state = graph.states[number]
        box.links = dict.fromkeys([*(boxes[each] for each in state.transitions), *[end] * state.final])
    inner = _useful(start, end)
    while _join_alternatives(start, inner) | _join_rows(start, inner):
        pass
    _join_bypasses(start, inner)
    numbers = {box: number for number, box in enumerate([start, end, *inner])}
    return [
        DrawnBox(as_stored(_content(box)), 0, 0, tuple(numbers[each] for each in box.links))
        for box in numbers
    ]


def _typed(label: Label) -> str:
    text = label.text
    if label.exact and text.isalpha():
        return f'"{text}"'
    if len(text) > 1:
        return re.sub(r"\\.|/", lambda found: r"\/" if found[0] == "/" else found[0], text)
    return text if text == "#" and not label.exact else escape(text, _SPECIAL)


def _content(box: _Box) -> str:
    return "+".join(box.lines) + ("/" + escape(box.output, "") if box.output else "")


def _sources(start: _Box, inner: list[_Box]) -> dict[_Box, list[_Box]]:
    found: dict[_Box, list[_Box]] = {}
    for box in (start, *inner):
        for target in box.links:
            found.setdefault(target, []).append(box)
    return found


def _useful(start: _Box, end: _Box) -> list[_Box]:
    """The boxes between the two, in reading order. Links to any others are removed."""
    reached, seen = [start], {start, end}
    for box in reached:
        reached += [each for each in box.links if each not in seen]
        seen.update(box.links)
    sources, ending, seen = _sources(start, reached[1:]), [end], {end}
    for box in ending:
        ending += [each for each in sources.get(box, ()) if each not in seen]
        seen.update(sources.get(box, ()))
    for box in reached:
        box.links = dict.fromkeys(each for each in box.links if each in seen)
    return [box for box in reached[1:] if box in seen]


def _join_alternatives(start: _Box, inner: list[_Box]) -> bool:
    """Boxes that come from the same boxes and lead to the same boxes become the lines of one."""
    sources, kept = _sources(start, inner), dict[object, _Box]()
    for box in inner:
        first = kept.setdefault((frozenset(sources[box]), frozenset(box.links), box.output), box)
        if first is not box:
            first.lines, first.is_call = [*first.lines, *box.lines], first.is_call or box.is_call
            for source in sources[box]:
                del source.links[box]
    before, inner[:] = len(inner), kept.values()
    return len(inner) < before


def _join_bypasses(start: _Box, inner: list[_Box]) -> None:
    """A box that every way to it may also skip gets an <E> line for those links."""
    for box in inner:
        sources = [each for each in (start, *inner) if box in each.links]
        if not (box.output or box in sources) and all(
            box.links.keys() <= each.links.keys() for each in sources
        ):
            box.lines.append("<E>")
            for source in sources:
                source.links = {each: None for each in source.links if each not in box.links}


def _join_rows(start: _Box, inner: list[_Box]) -> bool:
    """A one-line box takes in the next one, if nothing else leads there."""
    sources, gone = _sources(start, inner), set[_Box]()
    for box in inner:
        while box not in gone and len(box.links) == len(box.lines) == 1:
            (after,) = box.links
            if (
                len(sources[after]) > 1
                or len(after.lines) != 1
                or after.output
                or box.is_call
                or after.is_call
            ):
                break
            gap = "" if box.lines[0][-1].isdigit() and after.lines[0].isdigit() else " "
            if len(line := box.lines[0] + gap + after.lines[0]) > _LONGEST_LINE:
                break
            box.lines, box.links = [line], after.links
            gone.add(after)
    inner[:] = [box for box in inner if box not in gone]
    return bool(gone)
