"""Sharing a node's places. Slow runs may not keep them all, or a job of seconds would wait for minutes."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.scheduler import due
from wmspider.scheduler.launch import Launch
from wmspider.scheduler.nodes import cores


def admit(launches: Sequence[Launch], parallel: int, *, slow: bool) -> bool:
    """Whether a job may start beside a node's `launches`. If not, a quick job has room made for it."""
    excess = sum(each.is_slow and not each.gives_way for each in launches) - (parallel - parallel // 4)
    if slow and excess >= 0:
        return False
    if len(launches) < parallel:
        # Loading takes a whole core, so more processes starting at once would only make them all late.
        return sum(each.is_starting for each in launches) < max(2, cores())
    # A job that gives way is known to be slow from then on, so it is not interrupted again and again.
    long = [each for each in launches if each.age > due.SLOW_AFTER and each.can_give_way]
    for each in sorted(long, key=lambda each: each.age)[: max(0, excess)]:
        each.give_way()
    return False
