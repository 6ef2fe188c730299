"""What is wrong with the graphs in the editor, box by box."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from wmspider.errors import Message, WmspiderError
from wmspider.fst import GraphError
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.engine.program import Program
from wmspider.fst.errors import Malformed
from wmspider.fst.files import Files
from wmspider.fst.mistakes import mistaken_operators
from wmspider.fst.notation.boxes import read_box
from wmspider.fst.notation.grammar import NOWHERE, Grammar, Graph, State
from wmspider.fst.notation.grf import GraphLoader
from wmspider.fst.notation.grf_file import END, GrfFile, as_typed

TOO_MANY_STEPS = Message("The search took too many steps, so it may have missed matches.")


class Fault(NamedTuple):
    """One that is not `grave` is a warning."""

    text: str
    grave: bool
    path: str | None = None
    box: int | None = None


def of_boxes(drawn: Mapping[Path, GrfFile], loader: GraphLoader, alphabet: Alphabet) -> Iterator[Fault]:
    """The faults that a box has by itself. One with no link in or out is a comment."""
    for path, file in drawn.items():
        targets = {link for box in file.boxes for link in box.links}
        for number, box in enumerate(file.boxes):
            if number == END or not (box.links or number in targets):
                continue
            try:
                for name in _checked(box.content, alphabet):
                    loader.resolve(name, path.parent)
            except (Malformed, GraphError) as error:
                yield Fault(str(error), True, str(path), number)
            for doubt in mistaken_operators(as_typed(box.content)):
                yield Fault(doubt, False, str(path), number)


@lru_cache(maxsize=20_000)
def _checked(content: str, alphabet: Alphabet) -> list[str]:
    """The box's calls. Raises if it cannot be read."""
    box = read_box(content, alphabet, NOWHERE)
    labels = [(label, 0) for labels in box.sequences for label in labels if label.text[0] != "$"]
    Program(Grammar((Graph("", (State(True, tuple(labels)),)),)), alphabet, outputs=True)
    return box.calls


def of_error(error: WmspiderError, files: Files) -> Fault:
    """On its box, if it names the line of one."""
    with suppress(WmspiderError):
        if error.path and (path := Path(error.path)).suffix.lower() == ".grf":
            origins = GrfFile(files.read_bytes(path, GraphError), path).origins
            return Fault(
                error.cause, True, str(path), next((o.box for o in origins if o.line == error.line), None)
            )
    return Fault(str(error), True)


def of_warning(warning: str, drawn: Mapping[Path, GrfFile]) -> list[Fault]:
    """On each linked box that has the mask which it names."""
    mask = re.search(r"<[^<>]+>", warning)
    boxes = ((path, number, box) for path, file in drawn.items() for number, box in enumerate(file.boxes))
    found = [
        Fault(warning, False, str(path), at)
        for path, at, box in boxes
        if mask and box.links and mask[0] in box.content
    ]
    return found or [Fault(warning, False)]
