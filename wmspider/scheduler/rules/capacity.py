"""Sharing a node's places. Slow runs may not keep them all, or a job of seconds would wait for minutes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Occupant(NamedTuple):
    """A run that holds a place. `age` is in seconds; one that is being preempted is not `slow`."""

    job: str
    age: float = 0.0
    starting: bool = False
    slow: bool = False
    preemptible: bool = False


def _slow_places(parallel: int) -> int:
    return parallel - parallel // 4


def has_room(occupants: Sequence[Occupant], parallel: int, cores: int, *, slow: bool) -> bool:
    if slow and sum(each.slow for each in occupants) >= _slow_places(parallel):
        return False
    # Loading takes a whole core, so more processes starting at once would only make them all late.
    return len(occupants) < parallel and sum(each.starting for each in occupants) < max(2, cores)


def to_preempt(occupants: Sequence[Occupant], parallel: int) -> list[str]:
    """The jobs whose runs must stop so that a quick job can start, the youngest first."""
    excess = sum(each.slow for each in occupants) - _slow_places(parallel)
    if len(occupants) < parallel or excess <= 0:
        return []
    return [each.job for each in sorted(occupants, key=lambda each: each.age) if each.preemptible][:excess]
