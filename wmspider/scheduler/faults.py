"""Logging for loops that must outlive any fault."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from wmspider.errors import WmspiderError

_log = logging.getLogger(__name__)


class FaultLog:
    """Logs a fault when it appears or changes, not each time that it is met."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def report(
        self, subject: str, fault: str | None, *, cleared: str | None = None, trace: bool = False
    ) -> None:
        if fault is None:
            if self._known.pop(subject, None) and cleared:
                _log.info("%s: %s", subject, cleared)
        elif self._known.get(subject) != fault:
            self._known[subject] = fault
            _log.warning("%s: %s", subject, fault, exc_info=trace)

    @contextmanager
    def catching(self, subject: str) -> Iterator[None]:
        """Log any exception instead of raising it."""
        try:
            yield
        except Exception as error:
            self.report(subject, str(error), trace=not isinstance(error, WmspiderError | OSError))
        else:
            self.report(subject, None, cleared="working again")
