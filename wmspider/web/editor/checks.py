"""All that the new text of a job or a topic must pass before it is tried or saved."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import Job, JobError, Problem, editing, matcher_options, syntax
from wmspider.job.loading import parse
from wmspider.job.query import MATCHER_OPTIONS, Query
from wmspider.job.topic import Topic
from wmspider.web import bounded
from wmspider.web.auth.access import viewer
from wmspider.web.context import centre
from wmspider.web.editor import rules, source, uploads
from wmspider.web.editor.fields import paths
from wmspider.web.i18n import _

_SECONDS = 120  # a large dictionary is compiled on first use
_CALLERS = ("graph", "query", "unless", "boolean")  # each can call subgraphs
_RESOURCES = [name for name in MATCHER_OPTIONS if name in paths(Job) and name != "repository"]
_F = TypeVar("_F", bound=Query)


def allowed(
    text: str, original: str, typed: rules.Written, path: Path, model: type[_F]
) -> tuple[_F, set[str]]:
    """The job or topic, and the fields that may name new files. Raises JobError. No file is opened."""
    home, store = centre().home, centre().store
    if len(text.encode(errors="replace")) > syntax.MAX_BYTES:
        raise JobError(path, [Problem("", _("A job file may be 1 MB at most."))])
    file = parse(model, text, path, home)
    before, after = source.written(original, model), source.written(text, model)
    named = list(rules.new_paths(file, before, after))
    if isinstance(file, Topic) and file.boolean:
        named += [
            ("boolean", each) for each in _graphs(path, file.boolean) - _graphs(path, before.get("boolean"))
        ]
    database = Path(store.name) if store.is_sqlite else None
    faults = [
        (field, rules.path_fault("graph" if field == "boolean" else field, each, home, database))
        for field, each in named
    ]
    problems = [Problem(field, fault) for field, fault in faults if fault]
    if not (problems or viewer().is_admin):
        problems += rules.analyst_faults(before, after, named, home)
    if problems := [*problems, *rules.secret_faults(file, before, after, typed)]:
        raise JobError(path, problems)
    changed = {field for field in _CALLERS if after.get(field) != before.get(field)}
    return file, changed | {field for field, _each in named}


def make_folder(text: str, original: str, typed: rules.Written, path: Path) -> None:
    """Create the folder that a job is to read, if the job may name it. Raises JobError."""
    folder = allowed(text, original, typed, path, Job)[0].folder
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = Message("cannot be written: {cause}", cause=error.strerror)
        raise JobError(path, [Problem("folder", cause)]) from None


def save(
    text: str,
    original: str,
    typed: rules.Written,
    path: Path,
    expected_digest: str,
    model: type[Query] = Job,
    before_writing: Callable[[], None] = lambda: None,
) -> list[str]:
    """Write the job or topic if a run could use it. Returns warnings; raises JobError or EditConflict.

    `typed` holds the secret fields that were given, with a mask for each value that is kept.
    """
    file, fresh = allowed(text, original, typed, path, model)
    try:
        problems, warnings = bounded.call(_SECONDS, _rehearse, model, text, path, centre().home, fresh)
    except WmspiderError as error:
        raise JobError(path, [Problem("", str(error))]) from None
    if problems:
        raise JobError(path, problems)
    uploads.sweep(centre().home)
    before_writing()
    # A file that holds secrets already keeps the permissions that its owner gave it.
    first_secrets = any(source.MASK not in str(each) for each in typed.values()) or not path.exists()
    editing.write_text(path, text, expected_digest, private=first_secrets and rules.holds_plain_secrets(file))
    return warnings


def _rehearse(
    model: type[Query], text: str, path: Path, home: Home, fresh: Collection[str]
) -> tuple[list[Problem], list[str]]:
    from wmspider.run.preflight import check_topic, prepare
    from wmspider.search.query import Queries

    try:
        file = parse(model, text, path, home)
        require_confined(file, home, fresh)
        if isinstance(file, Topic):
            return [], [*check_topic(file, home, Queries(home)), *language_advice(file)]
        assert isinstance(file, Job)
        return [], [*prepare(file, home)[1], *language_advice(file)]
    except JobError as error:
        return error.problems, []


def language_advice(file: Query) -> list[str]:
    if file.language or file.unitex_folder or not file.has_query:
        return []
    return [Message("no language is chosen, so text in the other script, Cyrillic or Latin, is missed")]


def require_confined(file: Query, home: Home, fresh: Collection[str]) -> None:
    """Raise JobError if what is new to the file leads out of the home, as a subgraph call can.

    Each new part is loaded by itself, because the others may have a right to be outside.
    """
    from wmspider.fst import Matcher

    root = home.path.resolve()
    options: dict[str, Any] = {"confine": root, "cache_dir": matcher_options(file, home)["cache_dir"]}
    if file.repository and file.repository.resolve().is_relative_to(root):
        options["repository"] = file.repository
    for field in (*_CALLERS, *_RESOURCES):
        value = getattr(file, field, None)
        if not (value and (field in fresh or (field in _CALLERS and "repository" in fresh))):
            continue
        try:
            if field in _RESOURCES:
                if isinstance(value, tuple):
                    value = [path for path in value if path.resolve().is_relative_to(root)]
                one: dict[str, Any] = options | {field: value}
                Matcher.from_expression("a", **one)
                continue
            for caller in _terms(file.path, value) if field == "boolean" else [value]:
                if isinstance(caller, Path):
                    Matcher.from_file(caller, **options, language=file.language)
                elif isinstance(caller, str):  # not a list of phrases
                    Matcher.from_expression(caller, **options, language=file.language)
        except WmspiderError as error:
            raise JobError(file.path, [Problem(field, str(error))]) from None


def require_allowed_graphs(boolean: str) -> None:
    """Raise WmspiderError if a query that is typed, and not saved, names a file that a form could not."""
    home = centre().home
    for path in _graphs(home.topics / "typed.toml", boolean):
        if fault := rules.path_fault("graph", path, home, None):
            raise WmspiderError(fault)


def _graphs(topic: Path, boolean: object) -> set[Path]:
    """A query that cannot be read has none: its fault is told when it is tried."""
    with suppress(WmspiderError):
        return {each for each in _terms(topic, str(boolean or "")) if isinstance(each, Path)}
    return set()


def _terms(topic: Path, boolean: str) -> Iterator[Path | str]:
    """The graphs and the expressions in a Boolean query."""
    from wmspider.search.boolean import parser, tree

    for term in tree.terms_of(parser.parse(boolean)):
        if term.kind is tree.Kind.GRAPH:
            yield topic.parent / os.path.expanduser(term.text.strip().replace("\\", "/"))
        elif term.kind is tree.Kind.EXPRESSION:
            yield term.text
