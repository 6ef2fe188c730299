"""The names that clips are kept under."""

from __future__ import annotations

from sqlalchemy import func, select

from wmspider.store.database import Store
from wmspider.store.tables.clips import clips


def every(store: Store) -> list[str]:
    """Also of topics that are deleted or set aside. It asks the index once for each, and reads no clip."""
    names = [""]
    with store.read() as connection:
        while name := connection.scalar(select(func.min(clips.c.topic)).where(clips.c.topic > names[-1])):
            names.append(name)
    return names[1:]
