"""Giving stored mentions the keys that they have under a job's present `ignore` patterns."""

from __future__ import annotations

from collections.abc import Sequence

from sqlalchemy import Connection, delete, func, insert, select

from wmspider.items import Mention
from wmspider.job.values import compile_pattern
from wmspider.mentions.identity import refound
from wmspider.mentions.keys import key
from wmspider.store.database import Store, chunks, upsert
from wmspider.store.tables.findings import mention_keys, mentions


def apply_ignore(store: Store, job: str, patterns: Sequence[str]) -> None:
    """Call before a run reads its first page, so that a new pattern alerts for nothing. Old keys stay."""
    if not patterns:
        return
    ignore = [compile_pattern(pattern) for pattern in patterns]
    # The last mention that these patterns have been through is kept as a key of its own.
    marker = key(b"ignore", "", ascii(list(patterns)))
    progress = (mention_keys.c.job == job, mention_keys.c.key == marker)
    columns = (mentions.c.id, mentions.c.url, mentions.c.block, mentions.c.match)
    with store.read() as connection:
        done = connection.scalar(select(func.max(mention_keys.c.mention_id)).where(*progress)) or 0
        newer = select(mentions.c.id).where(mentions.c.job == job, mentions.c.id > done)
        ids = sorted(connection.scalars(newer))
    for part in chunks(ids):
        with store.read() as connection:
            rows = connection.execute(select(*columns).where(mentions.c.id.in_(part))).all()
        changes = [(row.id, *pair) for row in rows for pair in refound(row.url, row.block, row.match, ignore)]
        with store.write() as connection:
            for change in changes:
                _add_keys(connection, job, *change)
            connection.execute(delete(mention_keys).where(*progress))
            connection.execute(insert(mention_keys).values((job, marker, 0, 0, part[-1])))


def _add_keys(connection: Connection, job: str, mention_id: int, old: Mention, new: Mention) -> None:
    # The match's words may stand in the block more than once, and only one place is this mention's.
    place = zip(mention_keys.c, (job, old.page_key, *old.span, mention_id), strict=True)
    if connection.execute(select(mention_keys).where(*(column == at for column, at in place))).first():
        rows = [(job, each, *new.span, mention_id) for each in (new.text_key, new.page_key)]
        connection.execute(upsert(connection, mention_keys).values(rows).on_conflict_do_nothing())
