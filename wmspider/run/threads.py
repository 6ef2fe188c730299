"""Blocking work, off the reactor."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_TURN = 0.3  # seconds
_turns: dict[asyncio.Future[Any], float] = {}  # work under way, and when its turn ends


def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
    """Unlike a pool's thread, this one cannot keep a stopped run alive while a server hangs."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*args, **kwargs))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)


def in_turn(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
    """`in_thread` for work that is usually brief. Reading and matching give way to it for a moment.

    lxml lets go of the interpreter at every tag and a database driver at every row, so side by side
    they spend much of their time on handing it over.
    """
    future = in_thread(work, *args, **kwargs)
    _turns[future] = time.monotonic() + _TURN
    future.add_done_callback(_turns.pop)
    return future


async def give_way() -> None:
    """Wait until the work begun with `in_turn` has ended or has had its moment. Downloads go on."""
    while _turns and (left := max(_turns.values()) - time.monotonic()) > 0:
        await asyncio.wait(list(_turns), timeout=left)
