"""Text that stands in most articles of an outlet, such as an appeal to subscribe, is not their body."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from dataclasses import replace
from itertools import chain

from sqlalchemy import Connection, Insert, bindparam, select

from wmspider.store.archive.content import PROSE_ROLES, Content
from wmspider.store.database import upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import outlet_blocks

# A paragraph of background in a day's articles on one subject must stay body, so the bar is high.
_LATEST, _FEWEST = 40, 12
_AT_EACH_END = 5  # blocks of an article that are compared
_STORED = Prepared(
    select(outlet_blocks.c.hashes).where(
        outlet_blocks.c.owner == bindparam("owner"), outlet_blocks.c.host == bindparam("host")
    )
)


@Prepared
def _save(connection: Connection) -> Insert:
    row = upsert(connection, outlet_blocks)
    return row.on_conflict_do_update(index_elements=["owner", "host"], set_={"hashes": row.excluded.hashes})


class RepeatedText:
    """One host's latest articles, for the length of a transaction."""

    def __init__(self, connection: Connection, owner: str, host: str) -> None:
        self._key = {"owner": owner, "host": host}
        rows = _STORED(connection, self._key)
        self._latest: list[list[int]] = json.loads(rows[0][0]) if rows else []
        self._counts = Counter(chain.from_iterable(self._latest))

    def add(self, content: Content) -> None:
        self._latest.append(list(set(map(_hash, _at_the_ends(content.texts(*PROSE_ROLES))))))
        self._counts.update(self._latest[-1])
        if len(self._latest) > _LATEST:
            self._counts.subtract(self._latest.pop(0))

    def marked(self, content: Content) -> Content:
        """`content` with such text as furniture, unless that is most of it."""
        bar, prose = max(_FEWEST, len(self._latest) * 2 // 3), content.texts(*PROSE_ROLES)
        repeated = {text for text in _at_the_ends(prose) if self._counts.get(_hash(text), 0) >= bar}
        if not repeated or 2 * sum(map(len, repeated)) > sum(map(len, prose)):
            return content
        blocks = [
            each._replace(role="furniture") if each.text in repeated else each for each in content.blocks
        ]
        return replace(content, blocks=blocks)

    def save(self, connection: Connection) -> None:
        _save(connection, self._key | {"hashes": json.dumps(self._latest)})


def _at_the_ends(texts: list[str]) -> list[str]:
    return texts[:_AT_EACH_END] + texts[_AT_EACH_END:][-_AT_EACH_END:]


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
