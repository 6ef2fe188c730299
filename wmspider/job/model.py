"""A job: its small models joined into one, so that every field is an attribute of it."""

from collections.abc import Iterator

from wmspider.job.alarm import Reporting
from wmspider.job.article import Articles
from wmspider.job.fields import declared, tables
from wmspider.job.query import Query
from wmspider.job.schedule import Schedule
from wmspider.job.source import Access, Limits, Source

PUBLIC_HEADERS = ("User-Agent", "Accept", "Accept-Language", "From")  # any other may hold a secret


class Job(Source, Articles, Limits, Access, Schedule, Reporting, Query):
    """A validated job."""

    one_of = (("url", "folder", "mailbox"), ("query", "graph", "phrases"))
    may_lack = ("query",)

    @property
    def is_private(self) -> bool:
        """Whether its articles are kept apart. By default they are if not everyone can read them."""
        if self.private != "auto":
            return self.private == "true"
        has_token = any(name.title() not in PUBLIC_HEADERS for name in self.headers)
        return bool(not self.url or self.auth or self.login or self.cookies or has_token)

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
