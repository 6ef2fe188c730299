"""Checks of what a valid file names outside itself: its query's files, and environment variables."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job.fields import File
from wmspider.job.loading import blame
from wmspider.job.query import Query, field_at_fault, matcher_options, query_matcher

if TYPE_CHECKING:
    from wmspider.fst import Matcher


def build_matcher(job: Query, home: Home, *, confine: Path | None = None) -> tuple[Matcher, list[str]]:
    """The job's matcher and the warnings about it. Raises JobError if it could never match.

    With `confine`, no file outside that folder is read.
    """
    if not job.has_query:
        raise blame(job, "query", Message("is required, or else {a} or {b}", a="graph", b="phrases"))
    options = matcher_options(job, home) | {"confine": confine}
    try:
        matcher = query_matcher(job.graph, job.query, job.phrases, options)
        return matcher, matcher.check()
    except WmspiderError as error:
        raise blame(job, field_at_fault(job, error), str(error)) from None


def require_secrets(job: File) -> None:
    """Raise JobError unless every environment variable that the job names is set."""
    for field, secret in job.secrets():
        try:
            secret.reveal()
        except WmspiderError as error:
            raise blame(job, field, error.cause) from None
