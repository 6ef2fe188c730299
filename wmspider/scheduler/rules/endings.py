"""Why a run's process ended without finishing."""

from __future__ import annotations

import re
import signal

_ROUTINE_LINE = re.compile(r"\d{4}-\d\d-\d\d \S+ .*\b(DEBUG|INFO)\b|[\s{\[]|Traceback ")


def explain(status: int | None, output: str, node: str) -> str:
    """The cause in a few lines. A negative `status` is a signal's number."""
    if status is not None and status < 0:
        hint = ", perhaps for want of memory" if status == -9 else ""
        return f"the run's process was ended by signal {-status} ({signal.strsignal(-status)}){hint}"
    lines = [line for line in output.splitlines() if line and not _ROUTINE_LINE.match(line)]
    if lines:
        return "\n".join(lines[-1:] if "Traceback " in output else lines[-7:])
    if status is None:
        return f"the run's process ended without finishing; the output of scrapyd on node {node} may say why"
    return f"the run's process ended without finishing, with exit status {status}"
