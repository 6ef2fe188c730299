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

_LONGEST_WAIT = 0.6  # seconds
_store_work: dict[asyncio.Future[Any], float] = {}  # under way, and until when it is waited for


def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
    """Run `work` in a daemon thread, which cannot keep a stopped run alive while a server hangs."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*args, **kwargs))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)


def in_store_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
    """`in_thread` for brief work on the store, which `wait_for_store` waits for.

    A database driver lets go of the interpreter at every row, and while pages are parsed it waits each
    time to get it back.
    """
    future = in_thread(work, *args, **kwargs)
    _store_work[future] = time.monotonic() + _LONGEST_WAIT
    future.add_done_callback(_store_work.pop)
    return future


async def wait_for_store() -> None:
    """Wait a little for store threads, so that parsing does not compete for the GIL. Downloads go on."""
    while _store_work and (left := max(_store_work.values()) - time.monotonic()) > 0:
        await asyncio.wait(list(_store_work), timeout=left)
