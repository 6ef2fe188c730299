"""Graph sources: a .grf file and the subgraphs that it calls."""

from __future__ import annotations

import os
import re
import unicodedata
from dataclasses import replace
from itertools import count
from pathlib import Path

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import GraphError, Malformed
from wmspider.fst.files import Files
from wmspider.fst.notation.boxes import Box, read_box
from wmspider.fst.notation.fst2 import read_fst2
from wmspider.fst.notation.grammar import BOX_MARK, Call, Grammar, Graph, GraphBuilder, Label, Origin, State
from wmspider.fst.notation.grf_file import GrfFile

_REPOSITORY_NAMES = ("repository", "Graphs")


class GraphLoader:
    """Gathers graphs into one grammar, reading each file once.

    With `marks_boxes`, each box starts with a `BOX_MARK`, so that a path tells which boxes it passed.
    """

    def __init__(
        self, files: Files, alphabet: Alphabet, repository: Path | None, *, marks_boxes: bool = False
    ) -> None:
        self._marks_boxes = marks_boxes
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
            raise GraphError(Message("a graph must be a .grf or an .fst2 file"), path=path)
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
            calls = [Call(self._number(self.resolve(name, folder))) for name in box.calls]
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

    def called_path(self, name: str, folder: Path | None) -> Path:
        """The .grf file that a call from `folder` names, whether or not it exists. Raises Malformed."""
        if name.startswith(":"):
            folder = self._repository or self._find_repository(folder)
        if folder is None:
            raise Malformed(
                Message("the call :{name} needs a graph repository; write \\: for a colon", name=name)
            )
        parts = re.sub(r"(?i)\.(grf|fst2)$", "", name).replace("\\", ":").split(":")
        return Path(os.path.normpath(folder.joinpath(*parts)) + ".grf")

    def resolve(self, name: str, folder: Path | None) -> Path:
        """The file that such a call reads. As on Windows, its name may be in other letter case."""
        path = self.called_path(name, folder)
        for suffix in (".grf", ".fst2"):
            found = self._files.spelt_like(path.with_suffix(suffix))
            same = [each for each in found if _composed(each) == _composed(path.with_suffix(suffix))]
            if len(found) > 1 and not same:
                raise Malformed(
                    Message(
                        "the subgraph {name} may be {found} or {other}; spell it as one of them",
                        name=name,
                        found=found[0],
                        other=found[1],
                    )
                )
            if found:
                return (same or found)[0]
        if not self._files.allows(path):
            raise Malformed(Message("the subgraph {name} is outside the folder that may be read", name=name))
        raise Malformed(Message("the subgraph {name} is missing: there is no {path}", name=name, path=path))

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
        file = GrfFile(self._files.read_bytes(path, GraphError), path)
        builder, origin = GraphBuilder(), Origin(str(path))
        entries, order = {0: builder.START, 1: builder.END}, [0]
        try:
            for index in order:
                (content, _, _, links), place = file.boxes[index], file.origins[index]
                if not links:
                    continue
                if self._alphabet.tolerant:
                    content = unicodedata.normalize("NFC", content)
                before, after = entries[index], builder.state()
                if self._marks_boxes:
                    builder.link(before, before := builder.state(), replace(BOX_MARK, origin=place))
                self.add_box(builder, (before, after), content, place, path.parent)
                for link in links:
                    if link not in entries:
                        entries[link] = builder.state()
                        order.append(link)
                    builder.link(after, entries[link])
            return builder.build(path.stem, origin)
        except Malformed as cause:
            raise origin.error(cause) from None


def _composed(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path))
