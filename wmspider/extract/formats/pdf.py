"""PDF text, read by pdfium in a process of its own, which is kept for the next document."""

from __future__ import annotations

import atexit
import base64
import contextlib
import json
import re
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from importlib import resources

from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.document import Document, Unreadable
from wmspider.extract.formats.attachments import Attachments, Reader
from wmspider.extract.formats.plain import paragraphs
from wmspider.extract.formats.properties import file_metadata
from wmspider.text.normalize import normalize_text

_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:strana|страна|str|стр|page)\W*)?\d{1,4}(?:\W+(?:(?:od|од|of) )?\d{1,4})?\W*", re.I
)
_PDF_DATE = re.compile(r"^(?:D:)?(\d{8,14})(Z|[-+][\d']+|).*")
# pdfium joins a hyphenated line to the next, and marks the place with either of the first two.
_SPELLING = str.maketrans(
    {"\x02": "-\n", "\ufffe": "-\n", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬆ": "st"}
)


class _Worker:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop)

    def answers(self, body: bytes, allowed: limits.Limits) -> Iterator[dict[str, str]]:
        """The worker's answers about one file. If it dies on the way, there is no `end` among them."""
        process = self._running()
        assert process.stdin and process.stdout
        request = {
            "size": len(body),
            "seconds": limits.PDF_SECONDS,
            "page_seconds": allowed.pdf_page_seconds,
            "characters": allowed.pdf_characters,
        }
        # The worker limits its own processor time. This is for one that sleeps, or a system without timers.
        watchdog = threading.Timer(4 * limits.PDF_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        ended = False
        try:
            with contextlib.suppress(OSError, ValueError):
                process.stdin.write(json.dumps(request).encode() + b"\n")
                process.stdin.write(body)
                process.stdin.flush()
                while not ended:
                    answer = json.loads(process.stdout.readline())
                    ended = "end" in answer
                    yield answer
        finally:
            watchdog.cancel()
            if not ended:
                self.stop()

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            process.kill()
            with contextlib.suppress(OSError), process:
                pass

    def _running(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.stop()
            # The source is passed, not its path: under scrapyd this package may be inside an egg.
            source = resources.files("wmspider.extract.formats").joinpath("pdf_worker.py").read_text("utf-8")
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", source, str(limits.PDF_MEMORY)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self.process


_worker = _Worker()


def read_pdf(body: bytes, url: str, allowed: limits.Limits, read_attachment: Reader) -> Document:
    """Pages that were read before a fault are kept, and the fault is among the document's problems."""
    with _worker.lock:
        answers = list(_worker.answers(body, allowed))
    pages = [answer["page"] for answer in answers if "page" in answer]
    died = f"damaged or too costly to read, on page {len(pages) + 1}"
    fault = next((answer["end"] for answer in answers if "end" in answer), died)
    blocks = _blocks(pages)
    problems = (
        [f"the PDF is {fault}"] if fault else [] if blocks else ["the PDF has no text; it may be a scan"]
    )
    notes = dict.fromkeys(answer["note"] for answer in answers if "note" in answer)
    blocks += [block for note in notes for block in paragraphs(note)]
    attachments = Attachments(read_attachment, "PDF")
    for answer in answers:
        if "file" in answer and attachments.admit():
            blocks += attachments.read(base64.b64decode(answer["file"]), answer["name"])
    if not blocks:
        raise Unreadable(problems[0])
    title, created, author = (
        normalize_text(next((answer[key] for answer in answers if key in answer), ""))
        for key in ("Title", "CreationDate", "Author")
    )
    created = _PDF_DATE.sub(lambda date: date[1] + date[2].replace("'", ""), created)
    return Document(
        kind="pdf",
        media_type="application/pdf",
        extension=".pdf",
        base=url,
        title=title,
        blocks=blocks,
        problems=problems + attachments.problems,
        metadata=file_metadata(pages[0].splitlines() if pages else (), title, created, author),
    )


def _blocks(pages: list[str]) -> list[Block]:
    """Page numbers and running heads are set aside, so that a sentence can run on to the next page."""
    lined = [[line.strip() for line in page.translate(_SPELLING).strip().splitlines()] for page in pages]
    filled = ([line for line in lines if line] for lines in lined)
    at_edges = Counter(shape for lines in filled for shape in set(map(_shape, lines[:2] + lines[-2:])))
    running = {shape for shape, count in at_edges.items() if count >= max(2, len(pages) * 0.4)}
    aside = dict.fromkeys(line for lines in lined for line in _margins(lines, running))
    text = "\n".join(line for lines in lined for line in lines)
    return paragraphs(text) + [Block(line) for line in aside if not _is_page_number(line)]


def _margins(lines: list[str], running: set[str]) -> Iterator[str]:
    """Take up to two lines of margin from each end of a page."""
    for edge in (0, 0, -1, -1):
        line = lines[edge] if len(lines) > 1 else ""
        if _is_page_number(line) or (_shape(line) in running and not line.endswith("-")):
            yield lines.pop(edge)
            if not lines[edge]:
                del lines[edge]


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line)


def _is_page_number(line: str) -> bool:
    return (
        len(line) < 24 and "%" not in line and not line.endswith(".") and bool(_PAGE_NUMBER.fullmatch(line))
    )
