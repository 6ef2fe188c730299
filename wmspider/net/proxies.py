"""Which proxy a request goes through: the job's, or else the environment's."""

from __future__ import annotations

import base64
import urllib.request
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from wmspider.job import Job


class Proxy(NamedTuple):
    """`address` is HOST:PORT, and `authorization` the value for Proxy-Authorization."""

    scheme: str
    address: str
    authorization: str | None


class Proxies:
    def __init__(self, job: Job | None) -> None:
        self._own = job.proxy.reveal() if job and job.proxy else None
        # Reading the environment takes longer than sending a request.
        self.of = lru_cache(maxsize=4096)(self._of)

    def _of(self, scheme: str, host: str) -> Proxy | None:
        url = self._own or urllib.request.getproxies().get(scheme)
        if not url or (not self._own and urllib.request.proxy_bypass(host)):
            return None
        parts = urlsplit(url if "://" in url else f"http://{url}")
        pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        authorization = f"Basic {base64.b64encode(pair.encode()).decode()}" if parts.username else None
        return Proxy(parts.scheme, parts.netloc.rpartition("@")[2], authorization)
