"""Opening local files without waiting on a pipe, following a link or leaving a trace."""

from __future__ import annotations

import os
import stat
from typing import BinaryIO
from urllib.parse import quote

from wmspider.errors import WmspiderError

_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_RDONLY", "O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))


class TooLarge(WmspiderError):
    def __init__(self, size: int, limit: int) -> None:
        super().__init__(f"{size:,} bytes is more than max_size, {limit:,}")


def url_of(path: str | os.PathLike[str]) -> str:
    return "file:///" + quote(os.fsencode(path).replace(os.sep.encode(), b"/").lstrip(b"/"), safe="/:")


def open_plain(path: str | os.PathLike[str]) -> BinaryIO:
    """Raises OSError unless it is an ordinary file."""
    try:
        # Mail programs tell new mail by the time of last access. Only a file's owner may keep it.
        descriptor = os.open(path, _FLAGS | getattr(os, "O_NOATIME", 0))
    except PermissionError:
        descriptor = os.open(path, _FLAGS)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError("not an ordinary file")
    return os.fdopen(descriptor, "rb")


def read_whole(file: BinaryIO, limit: int) -> bytes:
    """Raises TooLarge, having read nothing. What is appended meanwhile is left for the next run."""
    size = os.fstat(file.fileno()).st_size
    if size > limit:
        raise TooLarge(size, limit)
    return file.read(size)


def reason(error: OSError | WmspiderError) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
