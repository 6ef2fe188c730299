"""The root of every expected failure. Its text is meant for the user: no traceback goes with it."""

from __future__ import annotations

from os import PathLike
from typing import Any, Self


class Message(str):
    """English text for the user that keeps its `code` and `values`, so that the web can translate it.

    The code is a `str.format` template, and the key into the translations. Values whose names start with
    "cause" are translated too. `str()` keeps a Message; adding text to it, or the store, makes it plain.
    """

    code: str
    values: dict[str, Any]

    def __new__(cls, code: str, /, **values: object) -> Self:
        message = super().__new__(cls, code.format(**values))
        message.code, message.values = code, values
        return message

    def __str__(self) -> str:
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.values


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
        return Message("{place}: {cause}", place=place, cause=self.cause) if place else self.cause
