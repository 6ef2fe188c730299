"""Whether the process that holds a claim in the store is still alive."""

from __future__ import annotations

import os
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path

HEARTBEAT_TIMEOUT = 60.0
_BOOT = Path("/proc/sys/kernel/random/boot_id")


def this_host() -> str:
    return socket.gethostname()


def this_process() -> str:
    """A name for this process that no later process with the same id will have."""
    return f"{_namespace()}/{os.getpid()}/{_own_birth(os.getpid())}"


@cache
def _own_birth(pid: int) -> float | None:
    return _birth(pid)


def is_dead(host: str, process: str, silent_for: float) -> bool:
    """A process on this machine is asked directly; any other is dead once its heartbeat has stopped.

    `silent_for` is negative if the clock has been set back. A live process soon records the new time.
    """
    namespace, pid, birth = process.split("/")
    if host != this_host() or namespace != _namespace():
        return abs(silent_for) > HEARTBEAT_TIMEOUT
    now_born = _birth(int(pid))
    return now_born is None or abs(now_born - float(birth)) > 2


def kill(host: str, process: str) -> None:
    """End a process at once, if it is alive on this machine."""
    import psutil

    if not is_dead(host, process, silent_for=float("inf")):
        with suppress(psutil.Error):
            psutil.Process(int(process.split("/")[1])).kill()


def _namespace() -> str:
    """Containers and cloned machines can share a host name, and yet not see each other's processes."""
    with suppress(OSError):
        return f"{_BOOT.read_text().strip()[:13]}-{os.stat('/proc/self/ns/pid').st_ino}"
    return ""


def _birth(pid: int) -> float | None:
    """Seconds from boot to the process's start, which setting the clock does not change."""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return round(process.create_time() - psutil.boot_time(), 2)
    except psutil.Error:
        return None
