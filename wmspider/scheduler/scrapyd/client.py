"""A client of scrapyd's JSON API. Every call blocks, for a few seconds at most."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode, urlsplit

import urllib3

from wmspider.errors import WmspiderError
from wmspider.scheduler.scrapyd.forker import TAIL_BYTES

PROJECT = "wmspider"
SPIDER = "monitor"
LOCAL = "local"
_TIMEOUT = 5.0
# A stock scrapyd loads the project before it answers the first request for a run.
_SCHEDULE_TIMEOUT = 30.0


class NodeError(WmspiderError):
    """The node refused a request, or its address is not one."""


class Unreachable(NodeError):
    """No answer came, so the request may or may not have taken effect."""


class Outcome(NamedTuple):
    """How a process ended, as far as its node tells. A negative `status` is a signal's number."""

    status: int | None
    output: str


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_parallel() -> int:
    """Polite runs mostly wait, so there can be many more of them than cores."""
    return max(12, 6 * cores())


class Node:
    """`name` is the node's address without its credentials. `fault` says why it is not up, if known."""

    def __init__(self, url: str, name: str | None = None) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise NodeError('a node is "local" or an address such as http://USER:PASSWORD@HOST:6800')
        self._base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self.name = name or self._base
        self.is_up = False
        self.fault: str | None = None
        user = unquote(parts.username or "") or os.environ.get("SCRAPYD_USERNAME", "")
        password = unquote(parts.password or "") or os.environ.get("SCRAPYD_PASSWORD", "")
        login = f"{user}:{password}" if user else None
        self._headers = urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")

    def probe(self) -> None:
        """Bring `is_up` and `fault` up to date."""
        try:
            deployed = PROJECT in self._call("listprojects.json").get("projects", ())
            self.fault = None if deployed else f"it has no project {PROJECT!r}; run scrapyd-deploy"
        except NodeError as error:
            self.fault = error.cause
        self.is_up = self.fault is None

    def schedule(self, ticket: str, arguments: Mapping[str, str], settings: Mapping[str, str]) -> None:
        form = {"project": PROJECT, "spider": SPIDER, "jobid": ticket, **arguments}
        pairs = [f"{name}={value}" for name, value in settings.items()]
        self._call("schedule.json", {**form, "setting": pairs}, _SCHEDULE_TIMEOUT)

    def state(self, ticket: str) -> str | None:
        """One of "pending", "running" and "finished", or None if the node does not know the ticket."""
        state: str | None = self._call(f"status.json?job={ticket}").get("currstate")
        return state

    def kill(self, ticket: str) -> None:
        self._call("cancel.json", {"project": PROJECT, "job": ticket, "signal": "KILL"})

    def outcome(self, ticket: str) -> Outcome:
        with suppress(NodeError):
            answer = self._call(f"outcome.json?job={ticket}")
            return Outcome(answer.get("exit"), answer.get("output", ""))
        # A stock scrapyd keeps no exit status, only the log.
        with suppress(NodeError):
            log = self._request(f"logs/{PROJECT}/{SPIDER}/{ticket}.log", None, _TIMEOUT)
            return Outcome(None, log[-TAIL_BYTES:].decode(errors="replace"))
        return Outcome(None, "")

    def _call(self, path: str, form: Mapping[str, Any] | None = None, timeout: float = _TIMEOUT) -> Any:
        try:
            answer = json.loads(self._request(path, form, timeout))
            if answer["status"] == "ok":
                return answer
            raise NodeError(answer["message"].strip().rpartition("\n")[2])
        except (ValueError, KeyError, TypeError):
            raise NodeError("it does not answer like a scrapyd") from None

    def _request(self, path: str, form: Mapping[str, Any] | None, timeout: float) -> bytes:
        method, body = ("GET", None) if form is None else ("POST", urlencode(form, doseq=True))
        headers = self._headers | {"Content-Type": "application/x-www-form-urlencoded"}
        try:
            # Neither proxies nor redirects: the credentials go to this node alone.
            with urllib3.PoolManager(retries=False, timeout=timeout) as http:
                response = http.request(method, f"{self._base}/{path}", body, headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise Unreachable(f"it does not answer ({error.__cause__ or error})") from None
        if response.status != 200:
            wrong = "it refuses the user name or the password"
            raise NodeError(wrong if response.status == 401 else f"it answers HTTP {response.status}")
        return response.data
