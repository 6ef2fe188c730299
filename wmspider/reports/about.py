"""What an export is of, in words for its heading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, tzinfo

from wmspider.job import Job
from wmspider.job.fields import listed
from wmspider.job.query import Query
from wmspider.store.findings.mentions import Filter

_ORDERS = {"left": "the left context", "match": "the match", "right": "the right context"}


def query_of(job: Query) -> str:
    return job.graph.name if job.graph else job.query or ", ".join(job.phrases)


@dataclass(frozen=True, slots=True)
class About:
    """`jobs` are those whose queries are known. With an `order`, the mentions are a sorted concordance."""

    wanted: Filter
    jobs: Sequence[Job] = ()
    order: str = ""

    def queries(self) -> dict[str, str]:
        """By the job's name."""
        return {
            job.name: ", except ".join(filter(None, [query_of(job), ", ".join(listed(job.unless))]))
            for job in self.jobs
        }

    def period(self, zone: tzinfo) -> tuple[str | None, str | None]:
        """Its first and last day, or times where the filter has those."""

        def shown(at: float | None, back: int) -> str | None:
            if at is None:
                return None
            is_day = datetime.fromtimestamp(at, zone).time() == time()
            return datetime.fromtimestamp(at - back * is_day, zone).strftime(
                "%Y-%m-%d" + " %H:%M" * (not is_day)
            )

        return shown(self.wanted.since, 0), shown(self.wanted.until, 1)

    def facts(self) -> dict[str, object]:
        wanted = self.wanted
        facts = {
            "Text": wanted.text,
            "Outlet": wanted.outlet,
            "Author": wanted.author,
            "Published from": wanted.published_from,
            "Published to": wanted.published_to,
            "Role": ", ".join(wanted.roles),
            "Run": wanted.run_id,
            "Only": wanted.unread and "unread",
            "Sorted by": _ORDERS.get(self.order),
        }
        return {name: value for name, value in facts.items() if value}
