"""What one document may cost. docs/reading.md states the same figures."""

from __future__ import annotations

import time
from dataclasses import dataclass

from wmspider.extract.document import Unreadable

MEGABYTE = 1024 * 1024

MAX_BODY = 100 * MEGABYTE
MAX_TEXT = 20 * MEGABYTE
# The sitemap protocol allows files of this size.
MAX_UNPACKED = 50 * MEGABYTE
MAX_BLOCKS = 200_000
MAX_LINES = 2_000_000
MAX_TAGS = 1_000_000
MAX_TREE_TAGS = 200_000
MARKUP_SECONDS = 5.0
# How much a server may write before a feed or a sitemap.
STRAY_OUTPUT = 64 * 1024

PDF_PAGE_SECONDS = 5.0
PDF_SECONDS = 30.0
PDF_MEMORY = 512 * MEGABYTE

MAX_PARTS = 200
MAX_NESTING = 5
PARTS_SECONDS = 60.0

# No limit: a longer body is read and matched off the reactor.
LONG_BODY = 2_000_000


@dataclass(frozen=True, slots=True)
class Limits:
    """The limits that a caller of `extract` may lower."""

    blocks: int = MAX_BLOCKS
    html_seconds: float = MARKUP_SECONDS
    pdf_page_seconds: float = PDF_PAGE_SECONDS
    pdf_characters: int = MAX_TEXT


class MarkupClock:
    """Processor time of this thread, so that a busy machine does not make a page unreadable."""

    def __init__(self, seconds: float = MARKUP_SECONDS) -> None:
        self._seconds = seconds
        self._began = time.monotonic()
        self._deadline: float | None = None

    def check(self) -> None:
        # Reading processor time is a system call, and nearly every page is done before it matters.
        if self._deadline is None:
            if time.monotonic() - self._began > self._seconds / 50:
                self._deadline = time.thread_time() + self._seconds
        elif time.thread_time() > self._deadline:
            raise Unreadable(f"the markup takes more than {self._seconds:g} seconds to read")


def check_blocks(count: int, limit: int = MAX_BLOCKS) -> None:
    if count > limit:
        raise Unreadable(f"more than {limit:,} blocks of text")


def check_tags(markup: str) -> None:
    if len(markup) > MAX_TAGS and markup.count("<") > MAX_TAGS:
        raise Unreadable(f"more than {MAX_TAGS:,} tags")


def check_lines(count: int) -> None:
    if count > MAX_LINES:
        raise Unreadable(f"more than {MAX_LINES:,} lines")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"larger than {limit // MEGABYTE} MB")
