"""Whether a run goes on, and how it is to end."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable

_OVERTIME = 45.0  # seconds for slow pages after a halt: less than the scheduler waits for a hung run


class StopControl:
    """`failure` says why the run fails, and `note` why it ended early. Both are for people."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._leave_at = math.inf
        self.halted = asyncio.Event()
        self.is_stopped = False
        self.failure: str | None = None
        self.note: str | None = None

    def halt(self, note: str | None = None) -> None:
        """Fetch nothing more. Pages that are already here are still searched and committed."""
        self.note = self.note or note
        self._leave_at = min(self._leave_at, self._clock() + _OVERTIME)
        self.halted.set()

    def stop(self, note: str) -> None:
        """Halt at someone's request, and leave slow pages to the next run at once."""
        if not self.is_stopped:
            self.note, self.is_stopped, self._leave_at = note, True, -math.inf
        self.halted.set()

    def must_leave(self) -> bool:
        """Whether a slow page is to be left to the next run."""
        return self._clock() >= self._leave_at
