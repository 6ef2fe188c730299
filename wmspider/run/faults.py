"""What went wrong in a run, for its log and its record."""

from __future__ import annotations

from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.run.control import StopControl
from wmspider.run.log import DETAIL, logger

_SHOWN, _STORED = 10, 1000  # of a run's page faults


class FaultLog:
    def __init__(self, job: Job, home: Home, control: StopControl) -> None:
        self._job, self._home, self._control = job, home, control
        self._count = 0
        self._unsaved: list[tuple[str, str]] = []
        self.first: str | None = None
        self.without_text = 0  # pages that were read, and gave nothing to search

    def redact(self, cause: str) -> str:
        return cause and redact(cause, self._job, self._home)

    def report(self, url: str, cause: str) -> None:
        """Note a page's fault. The run goes on."""
        self._count += 1
        logger.warning("%s: %s", url, cause, extra=DETAIL if self._count > _SHOWN else None)
        if self._count == _SHOWN + 1:
            logger.warning("More pages have faults: see the run's log in %s", self._home.var / "runs")
        if self._count <= _STORED:
            self._unsaved.append((url, self.redact(cause)))

    def take_unsaved(self) -> list[tuple[str, str]]:
        """The URL and the cause of each page fault since the last call."""
        unsaved, self._unsaved = self._unsaved, []
        return unsaved

    def fail(self, error: BaseException | str, *, halt: bool = True) -> None:
        """Make the run end as failed. The first cause is the one that is kept."""
        if isinstance(error, BaseException) and not isinstance(error, WmspiderError):
            logger.error("An unexpected failure", exc_info=error, extra=DETAIL)
        self._control.failure = self._control.failure or self.redact(describe(error))
        if halt:
            self._control.halt()


def describe(error: BaseException | str) -> str:
    if isinstance(error, str | WmspiderError):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]
