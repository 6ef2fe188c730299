"""What the one parse of an HTML page records beside its text, so that it can be understood without a tree."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wmspider.extract.block import Block

Attributes = dict[str, str]
# A tag, its attributes, the index of the block that it lies in, and its raw text.
Inline = tuple[str, Attributes, int, str]


class Selected(NamedTuple):
    """An element that a CSS selector found, and the raw text of its blocks."""

    attributes: Attributes
    texts: list[str]


@dataclass(frozen=True, slots=True)
class Outline:
    """Indexes refer to `blocks`: all that the page shows, whatever a job's `select` and `remove` leave.

    `tags`, `attributes`, `starts` and `ends` are of the elements that hold whole blocks, each after its
    children. `declarations` are the attributes of `<meta>` and `<link>`, and `linked_data` the objects of
    JSON-LD. `unshown` are the blocks of an article that only JSON-LD or a script holds. A page `is_scripted`
    if it has scripts and shows no frame. `select` builds a tree when it is first called.
    """

    blocks: list[Block]
    tags: Sequence[str]
    attributes: Sequence[Attributes]
    starts: Sequence[int]
    ends: Sequence[int]
    inlines: Sequence[Inline]
    declarations: Sequence[Attributes]
    linked_data: Sequence[Mapping[str, Any]]
    unshown: Sequence[Block]
    is_scripted: bool
    select: Callable[[Sequence[str]], list[Selected]]
