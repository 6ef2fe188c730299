"""Scrapyd's launcher, made to remember how each process ended, and to fork runs where that is safe."""

from __future__ import annotations

import json
import signal
import sys
from dataclasses import dataclass
from itertools import count
from typing import Any

from scrapyd import interfaces, launcher
from twisted.internet import reactor
from twisted.internet.protocol import ProcessProtocol

from wmspider.scheduler.scrapyd.client import PROJECT, SPIDER
from wmspider.scheduler.scrapyd.forker import TAIL_BYTES

# Other systems' libraries do not all survive a fork.
FORKS = sys.platform == "linux"
_IDLE_SECONDS = 300
_reactor: Any = reactor


class Process(launcher.ScrapyProcessProtocol):  # type: ignore[misc]
    """Keeps the last output and the exit status, negative for a signal. Scrapyd would only log them."""

    output = b""
    status: int | None = None
    is_lost = False

    def outReceived(self, data: bytes) -> None:
        self.output = (self.output + data)[-TAIL_BYTES:]

    errReceived = outReceived

    def processEnded(self, reason: Any) -> None:
        self.end(-reason.value.signal if reason.value.signal else reason.value.exitCode)

    def end(self, status: int | None, output: str = "") -> None:
        self.status = status
        self.outReceived(output.encode())
        self.deferred.callback(self)


class _Forker(ProcessProtocol):
    """Our end of a `forker` process."""

    transport: Any

    def __init__(self) -> None:
        self.is_open = self.is_alive = True
        self._runs: dict[int, Process] = {}
        self._keys = count()
        self._unread = self._errors = b""

    def start(self, process: Process) -> None:
        key = next(self._keys)
        self._runs[key], process.transport = process, _Forked(self, key)
        self.send(id=key, argv=process.args)

    def send(self, **command: object) -> None:
        self.transport.write(json.dumps(command).encode() + b"\n")

    def close(self) -> None:
        self.is_open = False
        self.transport.closeStdin()

    def outReceived(self, data: bytes) -> None:
        *lines, self._unread = (self._unread + data).split(b"\n")
        for report in (json.loads(line) for line in lines if line.startswith(b'{"id": ')):
            if "pid" in report:
                self._runs[report["id"]].pid = report["pid"]
            else:
                self._runs.pop(report["id"]).end(report["status"], report["output"])

    def errReceived(self, data: bytes) -> None:
        self._errors = (self._errors + data)[-TAIL_BYTES:]

    def processEnded(self, reason: Any) -> None:
        self.is_open = self.is_alive = False
        for process in self._runs.values():
            process.is_lost = process.pid is not None
            process.end(1, self._errors.decode(errors="replace"))


@dataclass(frozen=True, slots=True)
class _Forked:
    """As much of a process's transport as scrapyd uses."""

    forker: _Forker
    key: int

    def signalProcess(self, name: str | int) -> None:
        self.forker.send(id=self.key, signal=name if isinstance(name, int) else signal.Signals[f"SIG{name}"])


class Launcher(launcher.Launcher):  # type: ignore[misc]
    _forker: _Forker | None = None
    _idle_timer: Any = None

    @property
    def has_children(self) -> bool:
        return bool(self.processes or (self._forker and self._forker.is_alive))

    def close_forker(self) -> None:
        """Give back its memory. The next run starts another."""
        if self._forker and self._forker.is_open and not self.processes:
            self._forker.close()

    def _spawn_process(self, message: dict[str, Any], slot: int) -> None:
        env = self.app.getComponent(interfaces.IEnvironment).get_environment(message, slot)
        argv = ["scrapy", "crawl", *launcher.get_crawl_args(message)]
        process = self.processes[slot] = Process(PROJECT, SPIDER, message["_job"], env, argv)
        process.deferred.addBoth(self._process_finished, slot)
        try:
            if not FORKS:
                _spawn(process, argv, env)
                return
            if self._forker is None or not self._forker.is_open:
                self._forker = _spawn(_Forker(), ["wmspider.scheduler.scrapyd.forker"], env)
            self._forker.start(process)
        except (OSError, ValueError, TypeError) as error:
            process.end(1, f"the run's process could not be started: {error}")

    def _process_finished(self, process: Process, slot: int) -> None:
        if process.is_lost:
            # It may outlive its forker, so it is not listed as finished: the store will tell.
            del self.processes[slot]
            self._get_message(slot)
        else:
            super()._process_finished(process, slot)
        self.app.getComponent(interfaces.IPoller).poll()
        if self._idle_timer and self._idle_timer.active():
            self._idle_timer.cancel()
        self._idle_timer = _reactor.callLater(_IDLE_SECONDS, self.close_forker)


def _spawn(protocol: Any, module_and_arguments: list[str], env: dict[str, str]) -> Any:
    _reactor.spawnProcess(protocol, sys.executable, [sys.executable, "-m", *module_and_arguments], env)
    return protocol
