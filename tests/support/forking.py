"""Starts `scrapy`, `wmspider` and `python -c` by forking a server that has their imports loaded.

Imports are most of what a short command costs. A forked command is still a process of its own, with its
own environment, folder, streams, process group, signals and exit status.
"""

import atexit
import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache

_PRELOADED = ("wmspider.cli", "wmspider.web.app", "wmspider.sources", "wmspider.alerts.delivery", "psycopg")
_ENTRY_POINTS = {
    "scrapy": "from scrapy.cmdline import execute; execute()",
    "wmspider": "from wmspider.cli import main; main()",
}


def base_environment():
    """This process's environment, with bytecode kept as it is on a user's machine."""
    dropped = ("WMSPIDER_", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.startswith(dropped)}


def _read_at_start_up(env):
    return {name: value for name, value in env.items() if name.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


def can_fork(command, env):
    known = command[0] in _ENTRY_POINTS or command[:2] == ["python", "-c"]
    return known and sys.platform == "linux" and _read_at_start_up(env) == _server()[1]


class Forked:
    """As much of `subprocess.Popen` as tests use. The process leads a new session."""

    def __init__(self, command, *, cwd, env, stdin, stdout, stderr):
        self.args, self.returncode = command, None
        self._reports, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        order = json.dumps({"command": command, "cwd": str(cwd), "env": env}).encode()
        with theirs:
            socket.send_fds(
                _server()[0], [order], [each.fileno() for each in (stdin, stdout, stderr, theirs)]
            )
        self.pid = int(self._reports.recv(16))

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._reports], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._reports:
                self.returncode = int(self._reports.recv(16))
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _server():
    """Our end of the server's socket, and the start-up variables that it has. It ends when we do."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    env = base_environment()
    with theirs:
        process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=env)
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours, _read_at_start_up(env)


def _serve():
    """Returns only in a command's process, with its order."""
    orders = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        order, descriptors, _, _ = socket.recv_fds(orders, 2**20, 4)
        if not order:
            os._exit(0)
        if os.fork() == 0:
            orders.close()
            _fork_and_report(*descriptors)
            return json.loads(order)
        for descriptor in descriptors:
            os.close(descriptor)


def _fork_and_report(stdin, stdout, stderr, reports):
    """Returns in the new process. The old one stays to report its exit status."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if pid := os.fork():
        with suppress(OSError):
            os.write(reports, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.setsid()
    for number, descriptor in enumerate((stdin, stdout, stderr)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.write(reports, b"%d" % os.getpid())
    os.close(reports)


def _run(command, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        errors = "backslashreplace" if name == "stderr" else "surrogateescape"
        stream = open(number, "rww"[number], buffering=1, errors=errors, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    if command[0] == "python":
        sys.path.insert(0, "")
        code, sys.argv = command[2], ["-c", *command[3:]]
    else:
        code, sys.argv = _ENTRY_POINTS[command[0]], command
    exec(code, {"__name__": "__main__"})


if __name__ == "__main__":
    gc.disable()
    # A module that cannot be imported fails again in the command that needs it, where a test shows why.
    with suppress(Exception):
        importlib.import_module("wmspider.scheduler.scrapyd.forker").preload()
    for name in _PRELOADED:
        with suppress(Exception):
            importlib.import_module(name)
    gc.freeze()
    gc.enable()
    _run(**_serve())
