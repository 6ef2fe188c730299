"""Compiled graphs: reading and writing .fst2 files."""

from __future__ import annotations

import re
from pathlib import Path

from wmspider.errors import Message
from wmspider.fst.errors import GraphError
from wmspider.fst.files import Files
from wmspider.fst.notation.determinizing import determinize
from wmspider.fst.notation.grammar import EMPTY, Call, Grammar, Graph, Label, Origin, State

_COUNT = re.compile(r"(d?)([0-9]{1,10})")
_HEADING = re.compile(r"-([0-9]{1,10})(?: ([^\x01]*).*)?", re.DOTALL)
_STATE = re.compile(r"[:t](?>(?:\s+-?[0-9]{1,10}\s+[0-9]{1,10})*)")
_LABEL = re.compile(r"([%@])(.(?>(?:\\.|[^/])*))(?:/(.*))?", re.DOTALL)

_Rows = list[tuple[int, str]]  # line number, state line


def read_fst2(path: Path, files: Files) -> Grammar:
    return _Reader(str(path), files.read_lines(path, GraphError)).grammar()


class _Reader:
    def __init__(self, path: str, lines: list[str]) -> None:
        self._path = path
        self._lines = lines
        self._line = 0

    def grammar(self) -> Grammar:
        count = _COUNT.fullmatch(self._next(Message("the number of graphs")).strip())
        if not count or not int(count[2]):
            raise self._error(Message("this is not an .fst2 file: it must start with the number of graphs"))
        drafts = [self._graph(number) for number in range(1, int(count[2]) + 1)]
        labels = []
        while (line := self._next(Message("a label or the closing f"))).strip() != "f":
            labels.append(self._label(line, debug=bool(count[1])))
        return Grammar(
            tuple(
                Graph(name, tuple(self._state(row, len(rows), labels, len(drafts)) for row in rows), origin)
                for name, origin, rows in drafts
            )
        )

    def _next(self, cause: str) -> str:
        while self._line < len(self._lines):
            self._line += 1
            if self._lines[self._line - 1].strip():
                return self._lines[self._line - 1]
        raise self._error(Message("the file is cut short: expected {cause}", cause=cause))

    def _error(self, cause: str, line: int | None = None) -> GraphError:
        return GraphError(cause, path=self._path, line=line or max(self._line, 1))

    def _graph(self, number: int) -> tuple[str, Origin, _Rows]:
        heading = _HEADING.fullmatch(self._next(f"graph {number}").strip())
        if not heading or int(heading[1]) != number:
            raise self._error(
                Message("expected the heading of graph {number}, such as '-{number} name'", number=number)
            )
        origin, rows = Origin(self._path, self._line), []
        while (line := self._next(Message("a state or f")).strip()) != "f":
            if not _STATE.fullmatch(line):
                raise self._error(Message("expected a state: ':' or 't', then pairs of numbers"))
            rows.append((self._line, line))
        if not rows:
            raise self._error(Message("graph {number} has no state", number=number))
        return heading[2] or str(number), origin, rows

    def _label(self, line: str, debug: bool) -> Label:
        parts = _LABEL.fullmatch(line)
        if not parts:
            raise self._error(Message("expected a label: '%' or '@', then its text"))
        output = parts[3] or ""
        if debug and output.startswith("\x01"):
            output = output[1:].partition("\x02")[0]
        return Label(parts[2], output, parts[1] == "@", Origin(self._path, self._line))

    def _state(self, row: tuple[int, str], states: int, labels: list[Label], graphs: int) -> State:
        line, text = row
        numbers = [int(number) for number in text[1:].split()]
        transitions: list[tuple[Label | Call, int]] = []
        for label, target in zip(numbers[::2], numbers[1::2], strict=True):
            if target >= states:
                raise self._error(Message("there is no state {target} in this graph", target=target), line)
            if not -graphs <= label < len(labels):
                raise self._error(
                    Message("there is no graph {number}", number=-label)
                    if label < 0
                    else Message("there is no label {number}", number=label),
                    line,
                )
            transitions.append((Call(-label - 1) if label < 0 else labels[label], target))
        return State(text[0] == "t", tuple(transitions))


def write_fst2(grammar: Grammar) -> str:
    """The text of an .fst2 file. Unitex loads it in UTF-8; it needs the spaces that end the state lines."""
    numbers = {EMPTY: 0}
    lines = [f"{len(grammar.graphs):010d}"]
    for index, graph in enumerate(determinize(grammar).graphs, 1):
        lines.append(f"-{index} {graph.name}")
        for state in graph.states:
            line = ["t" if state.final else ":"]
            for label, target in state.transitions:
                number = (
                    -label.graph - 1 if isinstance(label, Call) else numbers.setdefault(label, len(numbers))
                )
                line.append(f"{number} {target}")
            lines.append(" ".join(line) + " ")
        lines.append("f ")
    for label in numbers:
        lines.append(("@" if label.exact else "%") + label.text + (label.output and "/" + label.output))
    return "\n".join([*lines, "f", ""])
