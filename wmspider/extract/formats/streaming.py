"""Markup through an lxml parser target, within the limits of one document."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import Any, Protocol, TypeVar

from wmspider.extract import limits
from wmspider.extract.block import Block


class _Target(Protocol):
    blocks: list[Block]

    def forget(self) -> None: ...


T = TypeVar("T", bound=_Target)


def stream(chunks: Iterable[bytes], parser: Any, target: T, clock: limits.MarkupClock) -> T:
    """The parser's filled target, as a copy. The parser is a reference cycle, and would keep the text."""
    try:
        # Stray end tags under deep nesting cost libxml2 quadratic time, so the clock is read between chunks.
        for chunk in chunks:
            parser.feed(chunk)
            clock.check()
            limits.check_blocks(len(target.blocks))
        parser.close()
        return copy(target)
    finally:
        target.forget()
