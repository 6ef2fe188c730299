"""A process that loads the crawler's code once, and forks a copy of itself for each run.

Imports are most of what a small run costs. The forker opens no store and starts no thread or reactor,
so a run shares nothing with it but code. It reads commands from stdin and reports on stdout, a JSON object
a line, and exits when stdin closes, leaving any runs to finish by themselves:

    {"id": 1, "argv": [...]}    ->  {"id": 1, "pid": 70}, and later {"id": 1, "status": 0, "output": "..."}
    {"id": 1, "signal": 9}
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import pkgutil
import select
import signal
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

from wmspider.scheduler.environment import SETTINGS

TAIL_BYTES = 4000
# Whatever is not here or among Scrapy's components, a run imports for itself.
_PACKAGES = ("wmspider.crawl", "wmspider.pipelines", "wmspider.run", "wmspider.spiders")
_MODULES = (
    "scrapy.cmdline",
    "scrapy.contracts",
    "scrapy.core.downloader.handlers.http11",
    "scrapy.core.engine",
    "scrapy.crawler",
    "scrapy.shell",
    "sqlalchemy.dialects.sqlite",
    "twisted.internet.asyncioreactor",
    "psutil",
    "tzlocal",
    "wmspider.alerts.templating",
)


def preload(modules: Iterable[str] = _MODULES) -> None:
    """Import what every run needs. Raises ImportError."""
    from scrapy.settings import Settings

    gc.disable()
    for name in modules:
        importlib.import_module(name)
    for package in _PACKAGES:
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            if ".browser." not in module.name:  # it needs the `render` extra
                importlib.import_module(module.name)
    settings = Settings()
    settings.setmodule(SETTINGS)
    for kind in ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES"):
        settings.get_component_priority_dict_with_base(kind)  # imports each one that it names
    # Or each run's collector would touch, and so copy, every shared page.
    gc.freeze()
    gc.enable()


class _Forker:
    def __init__(self) -> None:
        self._runs: dict[int, tuple[int, IO[bytes]]] = {}  # by command's id: the pid and its output
        self._woken, self._waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(self._waker, warn_on_full_buffer=False)
        # Signals reach the whole group; the forker must stay to report how the runs end.
        self._handlers = {
            number: signal.signal(number, lambda *_: None)
            for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGTERM)
        }
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def serve(self) -> list[str] | None:
        """Returns in each run's process, with its command line, and at last in the forker, with None."""
        unread = b""
        while True:
            readable = select.select([0, self._woken], [], [])[0]
            if self._woken in readable:
                os.read(self._woken, 4096)
                self._reap()
            if 0 in readable:
                if not (data := os.read(0, 65536)):
                    return None
                *lines, unread = (unread + data).split(b"\n")
                for command in map(json.loads, lines):
                    if "signal" in command:
                        self._signal(command["id"], command["signal"])
                    elif self._fork(command["id"]):
                        return list(command["argv"])

    def _signal(self, key: int, number: int) -> None:
        if key in self._runs:
            with suppress(OSError):
                os.kill(self._runs[key][0], number)

    def _fork(self, key: int) -> bool:
        """Returns whether this is the new process."""
        # Held back until the run has its own handlers, or an early one would be swallowed.
        signal.pthread_sigmask(signal.SIG_BLOCK, self._handlers)
        try:
            output = tempfile.TemporaryFile()  # noqa: SIM115 - closed when the run ends
            if (pid := os.fork()) == 0:
                self._become_run(output)
                return True
            self._runs[key] = pid, output
            _report(id=key, pid=pid)
        except OSError as error:
            _report(id=key, status=1, output=f"the run's process could not be started: {error.strerror}")
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, self._handlers)
        return False

    def _become_run(self, output: IO[bytes]) -> None:
        signal.set_wakeup_fd(-1)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        for file in (output, *(file for _, file in self._runs.values())):
            file.close()
        os.close(self._woken)
        os.close(self._waker)

    def _reap(self) -> None:
        for key, (pid, output) in list(self._runs.items()):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                with output:
                    output.seek(max(0, output.seek(0, os.SEEK_END) - TAIL_BYTES))
                    tail = output.read().decode(errors="replace")
                del self._runs[key]
                _report(id=key, status=os.waitstatus_to_exitcode(status), output=tail)


def _report(**fields: Any) -> None:
    with suppress(BrokenPipeError):
        os.write(1, json.dumps(fields).encode() + b"\n")


def main() -> None:
    forker = _Forker()
    preload()
    if argv := forker.serve():
        from scrapy.cmdline import execute

        execute(argv)


if __name__ == "__main__":
    main()
