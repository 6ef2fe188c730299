"""A topic: what to look for in the jobs' articles, and who hears of it."""

from __future__ import annotations

import difflib
import hashlib
from collections.abc import Callable, Collection, Mapping
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.job import types as t
from wmspider.job.alarm import Alarm
from wmspider.job.errors import FieldError
from wmspider.job.fields import Section, setting
from wmspider.job.loading import parse
from wmspider.job.query import Query
from wmspider.job.schedule import zone_named

Part = Annotated[Literal["article", "comments", "captions"], t.Lowercase]
Ending = Annotated[Literal["pdf", "xlsx", "html"], t.Lowercase]


# fmt: off
class TopicAlarm(Alarm):
    changes: bool = setting(False, "Also alert when a clip's sentence changes or its article is deleted")
    report: t.ReportTime = setting(
        "off", "Mail a report", "Such as daily 08:00, weekly monday 08:00, or monthly 08:00.")
    report_title: t.Text | None = setting(
        None, "Title of reports", "By default the topic's name.", example="Banka Morava")
    report_files: Annotated[tuple[Ending, ...], t.Several, Field(min_length=1)] = setting(
        ("pdf", "xlsx"), "Attach the report as", choices={"pdf": "PDF", "xlsx": "Excel", "html": "HTML"})
    report_only: bool = setting(False, "Mail the reports, but no alerts")

    @model_validator(mode="after")
    def _something_is_mailed(self) -> Self:
        if self.report_only and not self.report:
            raise FieldError("alarm.report_only", "needs a time for the report, or nothing would be mailed")
        return self


class Topic(Query):
    """A validated topic. Its `boolean` is read when its query is built."""

    section = Section.ALERTS
    one_of = (("boolean", "phrases", "query", "graph"),)

    boolean: t.Text | None = setting(
        None, "Boolean query", "Words and quoted phrases, joined by AND, OR, NOT and NEAR/5.",
        example='"Banka Morava" AND NOT title:oglas', kind="code", main=True)
    jobs: t.Texts = setting((), "Jobs", "Whose articles it sees. By default, all that are not private.")
    within: Annotated[tuple[Part, ...], t.Several, Field(min_length=1)] = setting(
        ("article",), "Search in",
        choices={"article": "Title, lead and body", "comments": "Comments", "captions": "Captions"})
    once_per: Annotated[Literal["article", "story"], t.Lowercase] = setting(
        "article", "Reprints", choices={"article": "An alert for each", "story": "An alert for the first"})
    max_age: t.Duration = setting("7d", "Alert only for articles newer than")
    review: bool = setting(False, "Hold clips until someone approves them")
    paused: bool = setting(False, "Paused")
    timezone: t.TimeZone | None = setting(
        None, "Time zone", "By default the server's.", example="Europe/Belgrade")
    alarm: TopicAlarm = setting({})
    # fmt: on

    @model_validator(mode="after")
    def _boolean_needs_a_language(self) -> Self:
        if self.boolean and not self.language:
            raise FieldError("language", 'is required with a Boolean query, such as language = "sr"')
        return self

    @property
    def has_query(self) -> bool:
        return True

    @property
    def report_title(self) -> str:
        return self.alarm.report_title or self.name

    @property
    def zone(self) -> tzinfo:
        """The time zone of digests and of times in alerts."""
        return zone_named(self.timezone)


class TopicFiles(NamedTuple):
    """Topics' files by name, and how to `parse` the text of one."""

    folder: Path
    paths: Mapping[str, Path]
    parse: Callable[[str, Path], Topic]

    @classmethod
    def of(cls, home: Home) -> Self:
        return cls(home.topics, home.topic_files(), partial(parse_topic, home=home))


def source_hash(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def sees(jobs: Collection[str], job: str, *, private: bool) -> bool:
    """Whether a topic with these `jobs` sees the articles of `job`."""
    return job in jobs if jobs else not private


def load_topic(home: Home, name: str) -> Topic:
    """Read and validate `jobs/topics/NAME.toml`. Raises JobError with every fault and its line."""
    files = home.topic_files()
    path = files.get(name) or files.get(name.removesuffix(".toml"))
    if path is None:
        close = difflib.get_close_matches(name.lower(), files, 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise WmspiderError(f"no topic {name!r} in {home.topics}{hint}")
    return read_topic(path, home)


def read_topic(path: Path, home: Home) -> Topic:
    return parse_topic(syntax.read_text(path), path, home)


def parse_topic(text: str, path: Path, home: Home) -> Topic:
    """Validate `text` as the content of the topic file `path`. No other file is opened."""
    return parse(Topic, text, path, home)
