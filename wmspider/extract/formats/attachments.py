"""The files inside a mail, a PDF or an office document. A bad one costs that file alone."""

from __future__ import annotations

import mimetypes
import time
from collections.abc import Callable

from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.document import Document, Unreadable
from wmspider.text.normalize import normalize_text

# Reads a file, given its bytes, name and content type.
Reader = Callable[[bytes, str, str], Document]

_NOT_DOCUMENTS = ("image/", "audio/", "video/", "application/pgp-signature", "pkcs7-signature")


class Attachments:
    """Reads the parts of one file within shared limits, and collects their `problems`."""

    def __init__(self, reader: Reader, container: str) -> None:
        self.problems: list[str] = []
        self._reader = reader
        self._too_large = f"the {container} is too large to read to its end"
        self._parts_left = limits.MAX_PARTS
        self._characters_left = limits.MAX_TEXT
        self._deadline = time.monotonic() + limits.PARTS_SECONDS

    def admit(self) -> bool:
        """Count one more part, and say whether the limits allow it."""
        self._parts_left -= 1
        if self._parts_left < 0 or self._characters_left < 0 or time.monotonic() > self._deadline:
            self.report(self._too_large)
            return False
        return True

    def read(self, data: bytes, name: str, content_type: str = "") -> list[Block]:
        """A file's blocks, or none and a problem. Pictures, sound and signatures are no problem."""
        media_type = content_type.partition(";")[0].strip().lower() or mimetypes.guess_type(name)[0] or ""
        try:
            document = self._reader(data, name, content_type)
        except Unreadable as error:
            if not (error.skipped and any(word in media_type for word in _NOT_DOCUMENTS)):
                self.report(f"{name or media_type}: {error}")
            return []
        for problem in document.problems:
            self.report(f"{name or media_type}: {problem}")
        return self.counted(document.blocks)

    def counted(self, blocks: list[Block]) -> list[Block]:
        """Charge blocks to the limit on text. Without their links, an alert names the outer file."""
        self._characters_left -= sum(len(block.text) + 100 for block in blocks)
        return [block._replace(links=(), entry=None) for block in blocks]

    def report(self, problem: str) -> None:
        if (line := normalize_text(problem)) not in self.problems:
            self.problems.append(line)
