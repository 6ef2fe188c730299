"""An mbox file. It is never locked, so it may be appended to or rewritten while it is read."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from wmspider.errors import WmspiderError
from wmspider.sources import files

# Not every writer quotes "From " in a body, so a separator must also hold a time and be followed by a header.
_SEPARATOR = re.compile(
    rb"\nFrom (?:[^\n]{0,500}\d:\d\d[^\n]{0,100}|\S{0,200} ?\r?)\n>?(?:From |[!-9;-~]{1,100}:)"
)
_OVERLAP = 1024
_WRITING_SECONDS = 5


class Mbox:
    def __init__(self, path: Path, limit: int, chunk_bytes: int = 1 << 22) -> None:
        self._path, self._limit, self._chunk_bytes = path, limit, chunk_bytes
        self._spans: dict[str, tuple[int, int]] = {}
        try:
            self._file = files.open_plain(os.path.realpath(path))
        except OSError as error:
            raise WmspiderError(files.reason(error), path=path) from None
        start = self._file.read(_OVERLAP)
        self._first = len(start) - len(start.removeprefix(b"\xef\xbb\xbf").lstrip())
        if start[self._first :] and not start.startswith(b"From ", self._first):
            self.close()
            raise WmspiderError('not an mbox: it does not begin with "From "', path=path)

    def keys(self) -> Sequence[str]:
        """A key is a digest of the message's bytes, so it does not depend on where in the file they lie."""
        try:
            status = os.fstat(self._file.fileno())
            edges = sorted({self._first, status.st_size, *self._starts(status.st_size)})
            if self._is_being_written(status):
                edges.pop()
            self._spans = {_key(self._bytes(*span)): span for span in pairwise(edges)}
        except OSError as error:
            raise WmspiderError(files.reason(error), path=self._path) from None
        return list(self._spans)

    def read(self, key: str) -> bytes | None:
        start, end = self._spans[key]
        if end - start > self._limit:
            raise files.TooLarge(end - start, self._limit)
        stored = self._bytes(start, end)
        if _key(stored) != key:
            return None
        message = stored.partition(b"\n")[2]
        if message.endswith((b"\n\n", b"\n\r\n")):
            message = message[:-1].removesuffix(b"\r")
        return re.sub(rb"(?m)^>(>*From )", rb"\1", message) if b">From " in message else message

    def url(self, key: str) -> str:
        return f"{files.url_of(self._path)}#byte={self._spans[key][0]}"

    def close(self) -> None:
        self._file.close()

    def _starts(self, size: int) -> Iterator[int]:
        for offset in range(0, size, self._chunk_bytes):
            self._file.seek(offset)
            chunk = self._file.read(min(self._chunk_bytes + _OVERLAP, size - offset))
            yield from (offset + found.start() + 1 for found in _SEPARATOR.finditer(chunk))

    def _bytes(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start if end - start <= self._limit else 8 * _OVERLAP)

    def _is_being_written(self, status: os.stat_result) -> bool:
        """Half a message would alert on half a sentence, so the last one then waits for the next run."""
        if not 0 <= time.time() - status.st_mtime < _WRITING_SECONDS:
            return False
        self._file.seek(max(status.st_size - 1, 0))
        return self._file.read(1) != b"\n" or os.path.exists(f"{self._path}.lock")


def _key(stored: bytes) -> str:
    return hashlib.sha256(stored).hexdigest()[:32]
