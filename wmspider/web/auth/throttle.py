"""Slowing down whoever guesses at passwords."""

from __future__ import annotations

import ipaddress
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import TooManyRequests

from wmspider.store.accounts.roles import User
from wmspider.web.auth.hosts import ip
from wmspider.web.i18n import _

ATTEMPTS = 5
_NAMES = 10  # that one address may use up


class Throttle:
    """Counts wrong passwords over `seconds`. While an address is shut out, the right one fails too."""

    def __init__(self, seconds: int = 300) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._for_a_name = RateLimitItemPerSecond(ATTEMPTS, seconds)
        self._for_all_names = RateLimitItemPerSecond(ATTEMPTS * _NAMES, seconds)
        # One check at a time, or guesses sent together would all be tried before one is counted.
        self._lock = threading.Lock()

    def attempt(self, address: str, way: str, name: str, check: Callable[[], User | None]) -> User | None:
        """What `check` returns. Each way in is counted apart, so that none can shut another."""
        with suppress(ValueError):
            # One IPv6 client has a whole /64 to choose from.
            if (parsed := ip(address)).version == 6:
                address = str(ipaddress.ip_network((parsed, 64), strict=False))
        limits = [(self._for_all_names, (way, address)), (self._for_a_name, (way, address, name[:200]))]
        with self._lock:
            for limit, keys in limits:
                if not self._limiter.test(limit, *keys):
                    wait = self._limiter.get_window_stats(limit, *keys).reset_time - time.time()
                    cause = _("Too many wrong passwords. Try again in five minutes.")
                    raise TooManyRequests(cause, retry_after=max(1, math.ceil(wait)))
            if not (user := check()):
                for limit, keys in limits:
                    self._limiter.hit(limit, *keys)
        return user
