"""The process in which pdfium runs, so that a crash or a hang costs one document.

It is run as a script and imports nothing of wmspider. A request is a line of JSON and then the
file's bytes. The answer is lines of JSON: `title`, `page` for each page, and `end` with a problem or null.
"""

from __future__ import annotations

import contextlib
import json
import signal
import sys
import time
from collections.abc import Iterator
from typing import Any


def main() -> None:
    # The parent decides when to stop; it closes our input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _limit_resources(int(sys.argv[1]))
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        for answer in _answers(sys.stdin.buffer.read(request["size"]), request):
            print(json.dumps(answer), flush=True)
        _allow(0)


def _limit_resources(memory: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def _allow(seconds: float) -> None:
    """Have the system end this process after so much processor time, even in the middle of C code."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _answers(body: bytes, request: dict[str, Any]) -> Iterator[dict[str, str | None]]:
    import pypdfium2

    deadline = time.process_time() + request["seconds"]
    _allow(request["page_seconds"])
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        yield {"end": "locked with a password" if "password" in str(error).lower() else "damaged"}
        return
    problem, room = None, request["characters"]
    with contextlib.closing(pdf):
        with contextlib.suppress(ValueError):
            yield {"title": pdf.get_metadata_value("Title")[:500].replace("\0", "")}
        for number in range(len(pdf)):
            _allow(request["page_seconds"])
            try:
                with contextlib.closing(pdf[number]) as page:
                    text = page.get_textpage().get_text_range().replace("\0", "")
            except pypdfium2.PdfiumError:
                problem, text = problem or f"damaged on page {number + 1}", ""
            room -= len(text)
            if room < 0 or time.process_time() > deadline:
                problem = f"too long to read beyond page {number}"
                break
            yield {"page": text}
    yield {"end": problem}


if __name__ == "__main__":
    main()
