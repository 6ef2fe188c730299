"""A job: its small models joined into one, so that every field is an attribute of it."""

from collections.abc import Iterator

from wmspider.job.alarm import Reporting
from wmspider.job.article import Articles
from wmspider.job.fields import declared, tables
from wmspider.job.query import Query
from wmspider.job.schedule import Schedule
from wmspider.job.source import Access, Limits, Source


class Job(Source, Articles, Limits, Access, Schedule, Reporting, Query):
    """A validated job."""

    one_of = (("url", "folder", "mailbox"), ("query", "graph", "phrases"))

    def revision_parts(self) -> Iterator[object]:
        """The values, besides the query, that decide which mentions a page gives. No secret is among them.

        Their hash is stored with each page, so their order is fixed, and a field that is unset adds nothing.
        """
        for _, name in sorted((each.revision, name) for name, each in declared(Job).items() if each.revision):
            value = getattr(self, name)
            if name in tables(Job):
                yield value is None
            elif value is not None:
                yield sorted(value) if isinstance(value, dict) else value
        yield from ((part, selectors) for part, selectors in self.article if selectors)
