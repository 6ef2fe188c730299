"""A Boolean query as a tree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto


class Kind(Enum):
    """How a term's text is read."""

    PHRASES = auto()  # one on each line
    EXACT = auto()
    PREFIX = auto()
    EXPRESSION = auto()
    GRAPH = auto()  # a path


@dataclass(frozen=True, slots=True)
class Term:
    """`column` is where its text starts in the query."""

    kind: Kind
    text: str
    column: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Near:
    """A term of each side in one block, in either order, with at most `distance` words between."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    distance: int


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: Node


@dataclass(frozen=True, slots=True)
class InTitle:
    part: Node


Node = Term | Near | And | Or | Not | InTitle


def terms_of(node: Node) -> Iterator[Term]:
    """In the order in which they are written."""
    match node:
        case Term():
            yield node
        case Near(left, right):
            yield from left + right
        case And(parts) | Or(parts):
            for part in parts:
                yield from terms_of(part)
        case Not(part) | InTitle(part):
            yield from terms_of(part)


def holds_for_nothing(node: Node) -> bool:
    """Whether it holds for an empty article."""
    match node:
        case And(parts):
            return all(map(holds_for_nothing, parts))
        case Or(parts):
            return any(map(holds_for_nothing, parts))
        case Not(part):
            return not holds_for_nothing(part)
        case InTitle(part):
            return holds_for_nothing(part)
    return False


def without_negation(node: Node, negated: bool = False) -> Node | None:
    """Terms joined by AND and OR that hold whenever `node` does. None if there are none."""
    match node:
        case Not(part):
            return without_negation(part, not negated)
        case InTitle(part):
            return without_negation(part, negated)
        case And(parts) | Or(parts):
            found = [without_negation(part, negated) for part in parts]
            kept = tuple(part for part in found if part is not None)
            if isinstance(node, And) != negated:
                return And(kept) if kept else None
            return Or(kept) if len(kept) == len(found) else None
        case Near(left, right) if not negated:
            return And((Or(left), Or(right)))
    return None if negated else node
