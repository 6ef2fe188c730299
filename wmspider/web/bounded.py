"""Work on users' queries and documents, in a process of its own.

A thread cannot be stopped, and a dictionary, once loaded, would stay in the server's memory.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, TypeVar

from wmspider.errors import Message, WmspiderError

T = TypeVar("T")
_MEMORY = 4 * 2**30
_AT_ONCE = threading.BoundedSemaphore(2)
_WAIT_FOR_TURN = 5
_BUSY = Message("the control centre is busy with other queries; try again in a moment")


def call(seconds: float, function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, or WmspiderError: its own, or one for the limit that it passed."""
    if not _AT_ONCE.acquire(timeout=_WAIT_FOR_TURN):
        raise WmspiderError(_BUSY)
    try:
        with closing(Resident()) as process:
            return process.call(seconds, function, *arguments)
    finally:
        _AT_ONCE.release()


class Resident:
    """A process that stays, so that what one call has loaded serves the next. It ends when left idle."""

    def __init__(self, idle_seconds: float = 900) -> None:
        self._idle_seconds = idle_seconds
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._timer = threading.Timer(0, self.close)

    def call(self, seconds: float, function: Callable[..., T], *arguments: Any) -> T:
        """As the module's `call`. Calls wait for each other."""
        if not self._turn.acquire(timeout=seconds):
            raise WmspiderError(_BUSY)
        try:
            self._timer.cancel()
            result: T
            error, result = self._exchange(seconds, pickle.dumps((function, arguments)))
            self._after(self._idle_seconds, self.close)
        finally:
            self._turn.release()
        if error:
            raise WmspiderError(error)
        return result

    def close(self) -> None:
        with self._turn:
            self._end()

    def _exchange(self, seconds: float, request: bytes) -> Any:
        if self._child is None or self._child.poll() is not None:
            self._end()
            # -P: the working directory may be the home, and nothing in a home is ever imported.
            command = [sys.executable, "-P", "-c", f"from {__name__} import answer; answer()"]
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child, deadline = self._child, time.monotonic() + seconds
        assert child.stdin and child.stdout
        self._after(seconds, child.kill)
        try:
            child.stdin.write(request)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._end()
            if time.monotonic() < deadline:
                return Message("this could not be done; the server's log says why"), None
            return Message("this took more than the limit of {n:g} seconds, and was stopped", n=seconds), None

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = threading.Timer(seconds, action)
        self._timer.daemon = True
        self._timer.start()

    def _end(self) -> None:
        self._timer.cancel()
        if self._child:
            with suppress(BrokenPipeError), self._child:
                self._child.kill()
            self._child = None


def answer() -> None:
    """The child's side of the calls."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, whose end ends this too
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        outcome: tuple[str | None, object]
        try:
            outcome = None, function(*arguments)
        except WmspiderError as error:
            outcome = str(error), None
        except MemoryError:
            outcome = Message("this needs more than the limit of 4 GB of memory"), None
        pickle.dump(outcome, output)
        output.flush()


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
