"""The addresses that a page's teasers point to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from wmspider.text.urls import canonical_url


class Targets(Mapping[int, str]):
    """By block. A page has dozens, and most are never asked for, so each is resolved late."""

    def __init__(self, hrefs: dict[int, str], base: str) -> None:
        self._hrefs, self._base = hrefs, base

    def __getitem__(self, at: int) -> str:
        if target := canonical_url(self._hrefs[at], self._base):
            return target
        raise KeyError(at)

    def __iter__(self) -> Iterator[int]:
        return filter(self.__contains__, self._hrefs)

    def __len__(self) -> int:
        return sum(1 for _ in self)
