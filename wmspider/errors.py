"""The root of every expected failure. Its text is meant for the user: no traceback goes with it."""

from __future__ import annotations

from os import PathLike


class WmspiderError(Exception):
    """An expected failure. `str()` gives `file:line: cause`, with the parts that are known."""

    def __init__(
        self, cause: str, *, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause
