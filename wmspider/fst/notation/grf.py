"""Graph sources: a .grf file and the subgraphs that it calls."""

from __future__ import annotations

import os
import re
import unicodedata
from dataclasses import replace
from itertools import count
from pathlib import Path

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import GraphError, Malformed
from wmspider.fst.files import Files
from wmspider.fst.notation.boxes import Box, read_box
from wmspider.fst.notation.fst2 import read_fst2
from wmspider.fst.notation.grammar import Call, Grammar, Graph, GraphBuilder, Label, Origin, State

_BOX = re.compile(r's?"((?>(?:\\.|[^"\\])*))"((?>(?:\s+-?[0-9]{1,10}){3,}))', re.DOTALL)
_REPOSITORY_NAMES = ("repository", "Graphs")

_Drawn = tuple[str, list[int], Origin]  # content, links


class GraphLoader:
    """Gathers graphs into one grammar, reading each file once."""

    def __init__(self, files: Files, alphabet: Alphabet, repository: Path | None) -> None:
        self._files = files
        self._alphabet = alphabet
        self._repository = repository
        self._graphs: list[Graph | None] = []
        self._numbers: dict[str, int] = {}
        self._waiting: list[tuple[int, Path]] = []
        self._contexts = count()

    def load(self, path: Path) -> Grammar:
        if path.suffix.lower() == ".fst2":
            return read_fst2(path, self._files)
        if path.suffix.lower() != ".grf":
            raise GraphError("a graph must be a .grf or an .fst2 file", path=path)
        self._number(path)
        return self.finish()

    def reserve(self) -> int:
        self._graphs.append(None)
        return len(self._graphs) - 1

    def finish(self, main: Graph | None = None) -> Grammar:
        """Read every graph called so far. `main` fills the place that was reserved first."""
        if main is not None:
            self._graphs[0] = main
        while self._waiting:
            number, path = self._waiting.pop(0)
            if path.suffix.lower() == ".fst2":
                self._include(number, read_fst2(path, self._files))
            else:
                self._graphs[number] = self._read(path)
        return Grammar(tuple(graph for graph in self._graphs if graph))

    def add_box(
        self, builder: GraphBuilder, ends: tuple[int, int], content: str, origin: Origin, folder: Path | None
    ) -> None:
        """Link the two `ends` by what the box matches. Calls start from `folder`."""
        try:
            box = read_box(content, self._alphabet, origin)
            calls = [Call(self._number(self._resolve(name, folder))) for name in box.calls]
            self._repeat(builder, *ends, box, calls)
        except Malformed as cause:
            raise origin.error(cause) from None

    def _repeat(self, builder: GraphBuilder, source: int, target: int, box: Box, calls: list[Call]) -> None:
        times = box.most or max(box.least, 1)
        for done in range(times):
            if done >= box.least:
                builder.link(source, target)
            if box.most is None:
                # The loop needs a state of its own, or it would lead back into the neighbouring boxes.
                builder.link(source, source := builder.state())
            following = target if box.most == 1 else builder.state()
            for labels in box.sequences:
                builder.chain(source, following, [self._numbered(label) for label in labels])
            for call in calls:
                builder.link(source, following, call)
            if box.most is None and done == times - 1:
                builder.link(following, source)
            source = following
        if source != target:
            builder.link(source, target)

    def _numbered(self, label: Label) -> Label:
        if label.text in ("$[", "$!["):
            return replace(label, text=f"{label.text}{next(self._contexts)}")
        return label

    def _number(self, path: Path) -> int:
        key = os.path.realpath(path) if self._files.allows(path) else str(path)
        if key not in self._numbers:
            self._numbers[key] = self.reserve()
            self._waiting.append((self._numbers[key], path))
        return self._numbers[key]

    def _resolve(self, name: str, folder: Path | None) -> Path:
        if name.startswith(":"):
            folder = self._repository or self._find_repository(folder)
        if folder is None:
            raise Malformed(f"the call :{name} needs a graph repository; write \\: for a colon")
        parts = re.sub(r"\.(grf|fst2)$", "", name).replace("\\", ":").split(":")
        base = os.path.normpath(folder.joinpath(*parts))
        for suffix in (".grf", ".fst2"):
            for spelling in (base, unicodedata.normalize("NFC", base), unicodedata.normalize("NFD", base)):
                if self._files.exists(path := Path(spelling + suffix)):
                    return path
        if not self._files.allows(Path(base)):
            raise Malformed(f"the subgraph {name} is outside the folder that may be read")
        raise Malformed(f"the subgraph {name} is missing: there is no {base}.grf")

    def _find_repository(self, folder: Path | None) -> Path | None:
        if folder is not None:
            folder = Path(os.path.abspath(folder))
            for parent in (folder, *folder.parents):
                for name in _REPOSITORY_NAMES:
                    if self._files.allows(parent / name) and os.path.isdir(parent / name):
                        return parent / name
        return None

    def _include(self, number: int, grammar: Grammar) -> None:
        numbers = [number] + [self.reserve() for _ in grammar.graphs[1:]]
        for new, graph in zip(numbers, grammar.graphs, strict=True):
            states = []
            for state in graph.states:
                transitions = [
                    (Call(numbers[label.graph]) if isinstance(label, Call) else label, target)
                    for label, target in state.transitions
                ]
                states.append(State(state.final, tuple(transitions)))
            self._graphs[new] = replace(graph, states=tuple(states))

    def _read(self, path: Path) -> Graph:
        boxes = _read_boxes(str(path), self._files.read_lines(path, GraphError))
        builder, origin = GraphBuilder(), Origin(str(path))
        entries, order = {0: builder.START, 1: builder.END}, [0]
        try:
            for index in order:
                content, links, place = boxes[index]
                if not links:
                    continue
                if self._alphabet.tolerant:
                    content = unicodedata.normalize("NFC", content)
                after = builder.state()
                self.add_box(builder, (entries[index], after), content, place, path.parent)
                for link in links:
                    if link not in entries:
                        entries[link] = builder.state()
                        order.append(link)
                    builder.link(after, entries[link])
            return builder.build(path.stem, origin)
        except Malformed as cause:
            raise origin.error(cause) from None


def _read_boxes(path: str, lines: list[str]) -> list[_Drawn]:
    rows = [(Origin(path, number), line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows or not rows[0][1].startswith(("#Unigraph", "#FSGraph")):
        raise Origin(path, 1).error("this is not a .grf file: it must start with #Unigraph")
    body = next((rows[at + 1 :] for at, (_, line) in enumerate(rows) if line == "#"), None)
    if not body:
        raise rows[-1][0].error("the file is cut short: expected a line with only #, then the boxes")
    if not re.fullmatch("[0-9]{1,9}", body[0][1]) or (total := int(body[0][1])) < 2:
        raise body[0][0].error("expected the number of boxes, at least 2")
    boxes = [_read_drawn(line, origin, total) for origin, line in body[1 : total + 1]]
    if len(boxes) < total:
        raise rows[-1][0].error(f"the file is cut short: it has {len(boxes)} of its {total} boxes")
    return boxes


def _read_drawn(line: str, origin: Origin, total: int) -> _Drawn:
    found = _BOX.fullmatch(line)
    if not found:
        raise origin.error('expected a box: "content", x, y, the number of links, then the links')
    _, _, announced, *links = map(int, found[2].split())
    if announced != len(links):
        raise origin.error(f"the box announces {announced} links and has {len(links)}")
    for link in links:
        if not 0 <= link < total:
            raise origin.error(f"there is no box {link}")
    return found[1], links, origin
