"""What a job needs beyond its own file: its query's files, and its secrets."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.loading import blame
from wmspider.job.model import Job

if TYPE_CHECKING:
    from wmspider.fst import Matcher

_FILES = ("graph", "dictionaries", "morpho_dictionaries", "alphabet", "unitex_folder", "repository")
_OPTIONS = (*_FILES[1:], "policy", "outputs", "language", "unless", "unaccented")


def matcher_options(job: Job, home: Home) -> dict[str, Any]:
    """The job's keyword arguments for `Matcher`'s constructors."""
    return {name: getattr(job, name) for name in _OPTIONS} | {"cache_dir": home.var / "cache"}


def query_matcher(
    graph: Path | None, query: str | None, phrases: Sequence[str], options: dict[str, Any]
) -> Matcher:
    """The matcher for whichever of the three ways to ask is used."""
    from wmspider.fst import Matcher

    if graph is not None:
        return Matcher.from_file(graph, **options)
    if query is not None:
        return Matcher.from_expression(query, **options)
    return Matcher.from_phrases(phrases, **options)


def build_matcher(job: Job, home: Home, *, confine: Path | None = None) -> tuple[Matcher, list[str]]:
    """The job's matcher and the warnings about it. Raises JobError if it could never match.

    With `confine`, no file outside that folder is read.
    """
    options = matcher_options(job, home) | {"confine": confine}
    try:
        matcher = query_matcher(job.graph, job.query, job.phrases, options)
        return matcher, matcher.check()
    except WmspiderError as error:
        raise blame(job, _field_at_fault(job, error), str(error)) from None


def _field_at_fault(job: Job, error: WmspiderError) -> str:
    for name in _FILES:
        value = getattr(job, name)
        paths = value if isinstance(value, tuple) else (value,)
        if error.path and Path(error.path).with_suffix("") in (
            path.with_suffix("") for path in paths if path
        ):
            return name
    return "graph" if job.graph else "query" if job.query else "phrases"


def require_secrets(job: Job) -> None:
    """Raise JobError unless every environment variable that the job names is set."""
    for field, secret in job.secrets():
        try:
            secret.reveal()
        except WmspiderError as error:
            raise blame(job, field, error.cause) from None
