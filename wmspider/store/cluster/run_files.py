"""A run's log and feed, carried in pieces from its node to the scheduler's machine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from wmspider.store.crawling.runs import Run
from wmspider.store.database import Store
from wmspider.store.tables.scheduling import run_files

_PIECE_BYTES = 1 << 20


class Piece(NamedTuple):
    id: int
    job: str
    run_id: int
    suffix: str
    position: int
    data: bytes


class Sender:
    """Sends what has been appended to the files since the last call."""

    def __init__(self, store: Store, run: Run, paths: Sequence[Path]) -> None:
        self._store, self._run = store, run
        self._sent = dict.fromkeys(paths, 0)

    def send(self) -> None:
        for path in self._sent:
            with suppress(FileNotFoundError), path.open("rb") as file:
                file.seek(self._sent[path])
                while data := file.read(_PIECE_BYTES):
                    self._put(path, data)

    def _put(self, path: Path, data: bytes) -> None:
        piece = insert(run_files).values(
            job=self._run.job, run_id=self._run.id, suffix=path.suffix, position=self._sent[path], data=data
        )
        with self._store.write() as connection:
            connection.execute(piece)
        self._sent[path] += len(data)


def receive(store: Store, keep: Callable[[Piece], None]) -> None:
    """Hand over each waiting piece, and forget it only once `keep` has returned."""
    while True:
        with store.read() as connection:
            rows = connection.execute(select(run_files).order_by(run_files.c.id).limit(20)).all()
        if not rows:
            return
        for row in rows:
            keep(Piece(*row))
        with store.write() as connection:
            connection.execute(delete(run_files).where(run_files.c.id.in_([row.id for row in rows])))
