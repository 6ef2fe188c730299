"""A .grf file as its author saved it, and the changing of its boxes with no other byte touched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wmspider.errors import Message
from wmspider.fst.errors import GraphError
from wmspider.fst.files import decode_text
from wmspider.fst.notation.grammar import Origin

START, END = 0, 1
_BOX = re.compile(r's?"((?>(?:\\.|[^"\\])*))"((?>(?:\s+-?[0-9]{1,10}){3,}))', re.DOTALL)
_FONT = re.compile(r"FONT .*?([0-9]{1,2})")
_SETTINGS = (
    "SIZE 1188 840|FONT Times New Roman:  10|OFONT Times New Roman:B 12|BCOLOR 16777215|FCOLOR 0|"
    "ACOLOR 13487565|SCOLOR 16711680|CCOLOR 255|DBOXES y|DFRAME y|DDATE y|DFILE y|DDIR n|DRIG n|DRST n|"
    "FITS 100|PORIENT L"
)
BLANK = "\n".join(["#Unigraph", *_SETTINGS.split("|"), "#", "2", '"<E>" 40 200 0 ', '"" 640 200 0 ', ""])


class DrawnBox(NamedTuple):
    """`content` is spelt as in the file. `x` is the box's left edge, and `y` its middle."""

    content: str
    x: int
    y: int
    links: tuple[int, ...] = ()


class GrfFile:
    """`origins` has the place of each of the `boxes`. Raises GraphError if `data` is no .grf file."""

    def __init__(self, data: bytes, path: Path) -> None:
        self._data = data
        text, self._encoding = decode_text(data, path, GraphError)
        self._line_end = "\n" if "\n" in text else "\r"
        self._lines = text.split(self._line_end)
        stripped = [self._lines[0].lstrip("\ufeff").strip(), *(line.strip() for line in self._lines[1:])]
        rows = [(Origin(str(path), number), line) for number, line in enumerate(stripped, 1) if line]
        if not rows or not rows[0][1].startswith(("#Unigraph", "#FSGraph")):
            raise Origin(str(path), 1).error(Message("this is not a .grf file: it must start with #Unigraph"))
        body = next((rows[at + 1 :] for at, (_, line) in enumerate(rows) if line == "#"), None)
        if not body:
            raise rows[-1][0].error(
                Message("the file is cut short: expected a line with only #, then the boxes")
            )
        if not re.fullmatch("[0-9]{1,9}", body[0][1]) or (total := int(body[0][1])) < 2:
            raise body[0][0].error(Message("expected the number of boxes, at least 2"))
        self.boxes = [_read_box(line, origin, total) for origin, line in body[1 : total + 1]]
        if len(self.boxes) < total:
            raise rows[-1][0].error(
                Message(
                    "the file is cut short: it has {count} of its {total} boxes",
                    count=len(self.boxes),
                    total=total,
                )
            )
        self.origins = [Origin(str(path), body[box + 1][0].line, box=box) for box in range(total)]
        self._count_at, *self._box_at = ((origin.line or 0) - 1 for origin, _ in body[: total + 1])

    @property
    def font_size(self) -> int:
        """In points. The boxes were placed to leave room for text of this size."""
        sizes = (_FONT.fullmatch(line.strip()) for line in self._lines[: self._count_at])
        return next((int(size[1]) for size in sizes if size), 10)

    def with_boxes(self, boxes: Sequence[DrawnBox]) -> bytes:
        """The file with these boxes for its own. One whose code page lacks a new letter becomes UTF-8."""
        if list(boxes) == self.boxes:
            return self._data
        lines, old = list(self._lines), len(self.boxes)
        written = {box: lines[at].rstrip("\r") for box, at in zip(self.boxes, self._box_at, strict=True)}
        ending = "\r" * lines[self._count_at].endswith("\r")
        new = [(written.get(box) or _line_of(box)) + ending for box in boxes]
        for before, box, at, line in zip(self.boxes, boxes, self._box_at, new, strict=False):
            if box != before:
                lines[at] = line
        if len(boxes) != old:
            lines[self._count_at] = lines[self._count_at].replace(str(old), str(len(boxes)))
        last = self._box_at[-1]
        if new[old:] and last == len(lines) - 1:  # the file had no final line end
            lines[last:] = lines[last].rstrip("\r") + ending, ""
        lines[last + 1 : last + 1] = new[old:]
        for at in reversed(self._box_at[len(boxes) :]):
            lines[at : at + 1] = [""] * (at == len(lines) - 1)
        try:
            return self._line_end.join(lines).encode(self._encoding)
        except UnicodeEncodeError:
            return self._line_end.join(lines).encode()


def _read_box(line: str, origin: Origin, total: int) -> DrawnBox:
    found = _BOX.fullmatch(line)
    if not found:
        raise origin.error(Message('expected a box: "content", x, y, the number of links, then the links'))
    x, y, announced, *links = map(int, found[2].split())
    if announced != len(links):
        raise origin.error(
            Message(
                "the box announces {announced} links and has {count}", announced=announced, count=len(links)
            )
        )
    for link in links:
        if not 0 <= link < total:
            raise origin.error(Message("there is no box {link}", link=link))
    return DrawnBox(found[1], x, y, tuple(links))


def _line_of(box: DrawnBox) -> str:
    return f'"{box.content}" ' + "".join(
        f"{number} " for number in (box.x, box.y, len(box.links), *box.links)
    )


def as_typed(content: str) -> str:
    """A box's content as it is typed in Unitex's editor: " opens a quotation, and \\" is the character."""
    return re.sub(r'\\\\\\"|\\.', lambda found: {r"\\\"": r"\"", r"\"": '"'}.get(found[0], found[0]), content)


def as_stored(typed: str) -> str:
    """The reverse of `as_typed`. The result is one line that a .grf file can hold, whatever was typed."""
    spelt = {r"\"": r"\\\"", '"': r"\"", "\\": "\\\\"}
    line = re.sub("[\0\n\r\ud800-\udfff]", " ", typed)
    return re.sub(r'\\.?|"', lambda found: spelt.get(found[0], found[0]), line)
