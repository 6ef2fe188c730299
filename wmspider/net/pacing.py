"""The delay between requests to a site, shared by every run on this machine through a file for each site."""

from __future__ import annotations

import asyncio
import hashlib
import io
import os
import struct
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.values import DAY

_RECORD = struct.Struct("<4d")
_LONGEST_PAUSE = 3600.0
_LONGEST_WAIT = 120.0  # for a site that asked for a pause; its pages are then left to a later run


class Paused(WmspiderError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"the site asked for a pause (Retry-After), which lasts {seconds:.0f} s more")


@dataclass(slots=True)
class _Turns:
    """When the last request went or will go, the delay that it asked for, and the end of any pause."""

    last: float = 0.0
    delay: float = 0.0
    pause_ends: float = 0.0


def _folder(home: Home) -> Path:
    return home.var / "sites"


class Pacer:
    def __init__(self, home: Home, delay: float, clock: Callable[[], float] = time.time) -> None:
        self._folder, self._clock = _folder(home), clock
        self._folder.mkdir(parents=True, exist_ok=True)
        self._delays: dict[str, float] = defaultdict(lambda: delay)
        self._queues: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def slow_down(self, site: str, delay: float) -> None:
        self._delays[site] = max(self._delays[site], min(delay, _LONGEST_PAUSE))

    def pause(self, site: str, seconds: float) -> None:
        with self._turns(site) as turns:
            turns.pause_ends = max(turns.pause_ends, self._clock() + min(seconds, _LONGEST_PAUSE))

    async def wait(self, site: str) -> None:
        """Return when a request may go. A run books one turn at a time, so runs take turns fairly."""
        async with self._queues[site]:
            while (wait := self._book(site)) > 0:
                await asyncio.sleep(wait)
                with self._turns(site) as turns:
                    now = self._clock()
                    turns.last = max(turns.last, now)  # we may have woken late
                    if turns.pause_ends <= now:
                        return

    def _book(self, site: str) -> float:
        with self._turns(site) as turns:
            now, delay = self._clock(), self._delays[site]
            if turns.pause_ends - now > _LONGEST_WAIT:
                raise Paused(turns.pause_ends - now)
            turn = max(now, turns.last + max(delay, turns.delay), turns.pause_ends)
            turns.last, turns.delay = turn, delay
        return turn - now

    @contextmanager
    def _turns(self, site: str) -> Iterator[_Turns]:
        path = os.path.join(self._folder, hashlib.blake2b(site.encode(), digest_size=12).hexdigest())
        with io.FileIO(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), "r+") as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            now = self._clock()
            turns = _unpack(file.read(_RECORD.size), now)
            yield turns
            file.seek(0)
            file.write(_RECORD.pack(turns.last, turns.delay, turns.pause_ends, now))


def _unpack(stored: bytes, now: float) -> _Turns:
    """If the clock has been set back since the file was written, its times go back as far."""
    if len(stored) != _RECORD.size:
        return _Turns()
    last, delay, pause_ends, written_at = _RECORD.unpack(stored)
    set_back = max(0.0, written_at - now)
    ahead = (last - written_at, delay, pause_ends - written_at)
    if not all(seconds <= 2 * _LONGEST_PAUSE for seconds in ahead) or not set_back < 1e10:
        return _Turns()  # the file is damaged
    return _Turns(last - set_back, delay, pause_ends - set_back)


def forget_idle(home: Home) -> None:
    for file in _folder(home).glob("*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > DAY:
                file.unlink()
