"""The process in which pdfium runs, so that a crash or a hang costs one document.

It is run as a script and imports nothing of wmspider. A request is a line of JSON and then the
file's bytes. The answer is lines of JSON: `title`, `page` for each page, and `end` with a problem or null.
"""

from __future__ import annotations

import contextlib
import json
import re
import signal
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple


class _Line(NamedTuple):
    """pdfium joins hyphenated lines, so a line may end lower on the page than it begins."""

    text: str
    first_y: float
    last_y: float
    height: float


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
                    text = _page_text(page.get_textpage()).replace("\0", "")
            except pypdfium2.PdfiumError:
                problem, text = problem or f"damaged on page {number + 1}", ""
            room -= len(text)
            if room < 0 or time.process_time() > deadline:
                problem = f"too long to read beyond page {number}"
                break
            yield {"page": text}
    yield {"end": problem}


def _page_text(page: Any) -> str:
    """The page's lines, with an empty one where a gap or a change of size shows a new paragraph."""
    import pypdfium2

    text: str = page.get_text_range()
    try:
        lines = list(_lines(page, text))
    except pypdfium2.PdfiumError:
        return text
    steps = [above.last_y - below.first_y for above, below in pairwise(lines)]
    pieces = [line.text for line in lines[:1]]
    for index, (above, below) in enumerate(pairwise(lines)):
        usual = min(
            (step for step in steps[max(index - 1, 0) : index + 2] if step > below.height / 2), default=0
        )
        resized = max(above.height, below.height) > 1.25 * min(above.height, below.height)
        # A name may run on past a picture, or in another font.
        is_name = above.text.split()[-1].istitle() and above.text[-1].isalpha() and below.text[0].isupper()
        spaced = 0 < 1.35 * usual < steps[index]
        apart = (spaced and resized) if is_name else (spaced or resized)
        pieces.append("\n" + below.text if apart and not below.text[0].islower() else below.text)
    return "\n".join(pieces)


def _lines(page: Any, text: str) -> Iterator[_Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    for found in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        first, last = (
            page.get_charbox(FPDFText_GetCharIndexFromTextIndex(page, at), loose=True)
            for at in (found.start(), found.end() - 1)
        )
        yield _Line(found[0], first[1], last[1], first[3] - first[1])


if __name__ == "__main__":
    main()
