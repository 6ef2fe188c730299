"""NFC text with single spaces. A block met before in this run is neither normalized nor matched again."""

from __future__ import annotations

import asyncio
import hashlib
import zlib
from collections.abc import Sequence

from wmspider.crawl.ledger import Ledger
from wmspider.pipelines.page import PageItem, Passage
from wmspider.pipelines.slow import PIECE
from wmspider.pipelines.stage import Stage
from wmspider.run.threads import give_way, in_thread
from wmspider.text.normalize import normalize_text

_REMEMBERED = 6_000_000  # roughly bytes, in each of two generations
_PASSAGE_COST = 200
_PROSE = 120  # characters: longer than menus, headlines and counters


class Normalize(Stage):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._recent: dict[str, Passage] = {}
        self._older: dict[str, Passage] = {}
        self._size = 0
        self._door = asyncio.Lock()

    async def process_item(self, item: PageItem) -> PageItem:
        """Pages give way here, in order. At a later stage, each would hold its tokens while it waited."""
        async with self._door:
            await give_way()
        return await super().process_item(item)

    async def perform(self, page: PageItem) -> None:
        if page.document and sum([len(block.text) for block in page.document.blocks]) > PIECE:
            page.is_long = True
            await in_thread(self.work, page)
        else:
            self.work(page)

    def work(self, page: PageItem) -> None:
        blocks = page.document.blocks if page.document else ()
        page.passages = [self._recent.get(block.text) or self._meet(block.text) for block in blocks]
        page.text_hash = text_hash(page.texts)
        if not page.unchanged:
            page.fresh = list(dict.fromkeys([each for each in page.passages if each.matches is None]))

    def _meet(self, raw: str) -> Passage:
        if self._size > _REMEMBERED:
            self._older, self._recent, self._size = self._recent, {}, 0
        passage = self._older.get(raw)
        if passage is None:
            text = normalize_text(raw)
            passage = Passage(raw if text == raw else text, None if text else ())
        self._recent[raw] = passage
        self._size += 2 * len(raw) + _PASSAGE_COST
        return passage


def text_hash(texts: Sequence[str]) -> bytes:
    """A hash of all the text, then a mark of its prose and length that `store.pages` dates changes by.

    A list of the most read headlines changes all day long, and would keep every page from backing off.
    It keeps its number of blocks, which a growing thread of short posts does not.
    """
    whole = hashlib.blake2b("\n".join(texts).encode(errors="replace"), digest_size=16).digest()
    prose = "\n".join([text for text in texts if len(text) >= _PROSE]).encode(errors="replace")
    return whole + (zlib.crc32(prose, len(texts)).to_bytes(4) if prose else whole[:4])
