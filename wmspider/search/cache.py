"""What is remembered of blocks, since menus and sidebars stand on every page."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, TypeVar

V = TypeVar("V")
_BYTES = 6_000_000  # roughly, in each generation
_ENTRY_BYTES = 200


class TextCache(Generic[V]):
    """Values by text, in two generations: what was not used during the last one is forgotten."""

    def __init__(self) -> None:
        self._recent: dict[str, V] = {}
        self._older: dict[str, V] = {}
        self._bytes = 0

    def get_all(self, texts: Iterable[str]) -> list[V | None]:
        recent, older = self._recent, self._older
        return [
            recent[text] if text in recent else self.put(text, older[text]) if text in older else None
            for text in texts
        ]

    def put(self, text: str, value: V) -> V:
        if self._bytes > _BYTES:
            self._older, self._recent, self._bytes = self._recent, {}, 0
        self._recent[text] = value
        self._bytes += 2 * len(text) + _ENTRY_BYTES
        return value
