"""What is usual for each of a job's seeds and sites, and what is wrong there now."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from wmspider.store.database import Store
from wmspider.store.tables.crawling import health


class Symptom(StrEnum):
    """Why a job is blind somewhere. The values are public."""

    FAILING = "failing"
    REFUSED = "refused"
    WALL = "wall"
    ROBOTS = "robots"
    OUT_OF_SCOPE = "out-of-scope"
    NEEDS_RENDER = "needs-render"
    SELECTOR = "selector"
    NO_TEXT = "no-text"
    NO_LINKS = "no-links"
    SILENT = "silent"


@dataclass(frozen=True, slots=True)
class Health:
    """`subject` is a seed's URL, or a site's host and port.

    The `symptom` has held `since` then, for so many `runs`. `is_told`: a notice has said so, and none has
    told of a recovery yet. `detail` is for people.
    """

    subject: str
    first_seen: float
    symptom: Symptom | None = None
    detail: str = ""
    since: float | None = None
    runs: int = 0
    is_told: bool = False
    # Of a seed.
    is_baselined: bool = False
    usual_links: float = 0  # that may be followed
    usual_size: float = 0
    # Of a site: the runs that found new pages, and how the last few pages turned out.
    arrivals: int = 0
    last_new_at: float = 0
    longest_gap: float = 0
    usual_faults: float = 0
    recent: tuple[str, ...] = ()


def _health(row: Row[Any]) -> Health:
    values = {name: value for name, value in row._asdict().items() if name not in ("id", "job")}
    values |= {"symptom": row.symptom and Symptom(row.symptom), "recent": tuple(row.recent)}
    return Health(**values)


def of_job(store: Store, job: str) -> dict[str, Health]:
    """By subject."""
    with store.read() as connection:
        return {
            row.subject: _health(row) for row in connection.execute(select(health).where(health.c.job == job))
        }


def blind_spots(store: Store) -> dict[str, list[Health]]:
    """The seeds and sites that have a symptom, by job."""
    spots = defaultdict(list)
    with store.read() as connection:
        for row in connection.execute(
            select(health).where(health.c.symptom.is_not(None)).order_by(health.c.id)
        ):
            spots[row.job].append(_health(row))
    return dict(spots)


def write(connection: Connection, job: str, subjects: Sequence[Health]) -> None:
    """Replace all that is stored for the job."""
    connection.execute(delete(health).where(health.c.job == job))
    if subjects:
        connection.execute(insert(health), [asdict(subject) | {"job": job} for subject in subjects])
