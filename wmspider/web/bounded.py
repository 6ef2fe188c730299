"""Work on users' queries and documents, in a process of its own.

A thread cannot be stopped, and a dictionary, once loaded, would stay in the server's memory.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from wmspider.errors import Message, WmspiderError

T = TypeVar("T")
_MEMORY = 4 * 2**30
_AT_ONCE = threading.BoundedSemaphore(2)
_WAIT_FOR_TURN = 5


def call(seconds: float, function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, or WmspiderError: its own, or one for the limit that it passed."""
    if not _AT_ONCE.acquire(timeout=_WAIT_FOR_TURN):
        raise WmspiderError(Message("the control centre is busy with other queries; try again in a moment"))
    try:
        done = subprocess.run(
            # -P: the working directory may be the home, and nothing in a home is ever imported.
            [sys.executable, "-P", "-c", f"from {__name__} import answer; answer()"],
            input=pickle.dumps((function, arguments)),
            stdout=subprocess.PIPE,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise WmspiderError(
            Message("this took more than the limit of {n:g} seconds, and was stopped", n=seconds)
        ) from None
    finally:
        _AT_ONCE.release()
    if done.returncode:
        raise WmspiderError(Message("this could not be done; the server's log says why"))
    result: T
    error, result = pickle.loads(done.stdout)
    if error:
        raise WmspiderError(error)
    return result


def answer() -> None:
    """The child's side of `call`."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    function, arguments = pickle.load(sys.stdin.buffer)
    outcome: tuple[str | None, object]
    try:
        outcome = None, function(*arguments)
    except WmspiderError as error:
        outcome = str(error), None
    except MemoryError:
        outcome = Message("this needs more than the limit of 4 GB of memory"), None
    with output:
        pickle.dump(outcome, output)


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
