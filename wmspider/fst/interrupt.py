"""Ends a search from outside. Steps bound the work on each character; this bounds the wait for a text.

Whatever may be slow calls `check` first, at a point where the matcher's caches are whole.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_over: ContextVar[Callable[[], bool] | None] = ContextVar("is_over", default=None)


class Interrupted(Exception):
    """The search was given up. The matcher can still be used, and keeps what it has learnt."""


@contextmanager
def until(is_over: Callable[[], bool]) -> Iterator[None]:
    """Searches in this block raise `Interrupted` soon after `is_over` turns true."""
    token = _is_over.set(is_over)
    try:
        yield
    finally:
        _is_over.reset(token)


def check() -> None:
    is_over = _is_over.get()
    if is_over and is_over():
        raise Interrupted
