"""Whether a tree holds for an article, and which matches make it hold."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from wmspider.fst import Match
from wmspider.search.boolean.tree import And, InTitle, Near, Node, Not, Or, Term

Matches = Mapping[int, Sequence[Match]]  # by the index of each block that has any
# Also 1.000, MUP-a and O'Neil are one word each.
_WORD = re.compile(r"\w+(?:(?:[-‐‑'’\u0300-\u036f]|(?<=\d)[.,:](?=\d))\w+)*")


class Found(NamedTuple):
    """A term's matches. Unless `is_complete`, it may have more."""

    matches: Matches
    is_complete: bool = True


class Value(NamedTuple):
    """`holds` is None if that depends on a search that was cut short. `evidence` is why it holds or fails."""

    holds: bool | None
    evidence: Sequence[Matches] = ()


class Evaluation:
    """`find` gives a term's matches in the title alone, or in all that is searched. `texts` are by block."""

    def __init__(self, find: Callable[[Term, bool], Found], texts: Sequence[str]) -> None:
        self._find, self._texts = find, texts

    def value(self, node: Node, in_title: bool = False, negated: bool = False) -> Value:
        """Terms are searched only while they can change the answer or add to its mentions."""
        match node:
            case Term():
                return _value_of(self._find(node, in_title))
            case Near():
                return _value_of(self._near(node, in_title))
            case InTitle(part):
                return self.value(part, True, negated)
            case Not(part):
                holds, evidence = self.value(part, in_title, not negated)
                return Value(None if holds is None else not holds, evidence)
            case And(parts) | Or(parts):
                decisive, values = isinstance(node, Or), []
                for part in parts:
                    values.append(self.value(part, in_title, negated))
                    if values[-1].holds is decisive and decisive == negated:
                        break
                return _joined(values, decisive)

    def _near(self, node: Near, in_title: bool) -> Found:
        left, is_complete = self._side(node.left, in_title)
        if not left and is_complete:
            return Found({})
        right, right_is_complete = self._side(node.right, in_title)
        if not right and right_is_complete:
            return Found({})
        close = {
            at: _close(self._texts[at], left[at], right[at], node.distance) for at in left if at in right
        }
        return Found({at: found for at, found in close.items() if found}, is_complete and right_is_complete)

    def _side(self, terms: Iterable[Term], in_title: bool) -> Found:
        found = [self._find(term, in_title) for term in terms]
        return Found(merged(each.matches for each in found), all(each.is_complete for each in found))


def _value_of(found: Found) -> Value:
    return Value(True, [found.matches]) if found.matches else Value(False if found.is_complete else None)


def _joined(values: list[Value], decisive: bool) -> Value:
    """One `decisive` value settles it: true for OR, false for AND."""
    answers = {value.holds for value in values}
    holds = decisive if decisive in answers else None if None in answers else not decisive
    return Value(holds, [each for value in values if value.holds is holds for each in value.evidence])


def _close(text: str, left: Sequence[Match], right: Sequence[Match], distance: int) -> list[Match]:
    """The matches of each side that have one of the other within `distance` words, and not overlapping."""
    words = [word.span() for word in _WORD.finditer(text)]
    starts, ends = [start for start, _ in words], [end for _, end in words]

    def is_close(end: int, start: int) -> bool:
        return bisect_right(ends, start) - bisect_left(starts, end) <= distance

    found = []
    for own, others in ((left, right), (right, left)):
        other_starts, other_ends = sorted(m.start for m in others), sorted(m.end for m in others)
        for match in own:
            after, before = bisect_left(other_starts, match.end), bisect_right(other_ends, match.start)
            if (after < len(others) and is_close(match.end, other_starts[after])) or (
                before and is_close(other_ends[before - 1], match.start)
            ):
                found.append(match)
    return found


def merged(parts: Iterable[Matches]) -> dict[int, list[Match]]:
    """Each match once, with blocks and matches in text order."""
    found: dict[int, dict[Match, None]] = {}
    for part in parts:
        for at, matches in part.items():
            found.setdefault(at, {}).update(dict.fromkeys(matches))
    return {at: sorted(found[at], key=lambda match: (match.start, match.end)) for at in sorted(found)}


def by_policy(matches: list[Match], policy: str) -> list[Match]:
    """Of matches of different terms that lie one inside another, the longest, the shortest or all."""
    if policy == "all":
        return matches
    # In this order, a span is dropped if an earlier one reaches as far.
    sign = 1 if policy == "longest" else -1
    spans = sorted({(match.start, match.end) for match in matches}, key=lambda s: (sign * s[0], -sign * s[1]))
    kept: list[tuple[int, int]] = []
    for span in spans:
        if not kept or sign * span[1] > sign * kept[-1][1]:
            kept.append(span)
    wanted = set(kept)
    return [match for match in matches if (match.start, match.end) in wanted]
