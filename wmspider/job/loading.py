"""From a job's text to a `Job`, or to a list of its faults."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.job.errors import FieldError, JobError, Problem
from wmspider.job.fields import File, Model, declared, tables
from wmspider.job.model import Job

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_F = TypeVar("_F", bound=File)
_PAPER_INTERVAL = "timeInterval"
NAME = re.compile(r"\w[\w .+-]{0,99}")


def load_job(home: Home, name: str, overrides: Mapping[str, str] | None = None) -> Job:
    """Read and validate `jobs/NAME.toml`. `overrides` are the `-a FIELD=VALUE` arguments of one run."""
    files = home.job_files()
    path = files.get(name) or files.get(name.removesuffix(".toml"))
    if path is None:
        close = difflib.get_close_matches(name.lower(), files, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"the jobs are: {', '.join(list(files)[:20])}"
        if not files:
            hint = "`wmspider init` makes a home, and WMSPIDER_HOME names one"
        raise WmspiderError(f"no job {name!r} in {home.jobs}; {hint}")
    return parse_job(syntax.read_text(path), path, home, overrides)


def parse_job(text: str, path: Path, home: Home, overrides: Mapping[str, str] | None = None) -> Job:
    """Validate `text` as the content of the job file `path`. No other file is opened."""
    return parse(Job, text, path, home, overrides)


def parse(
    model: type[_F], text: str, path: Path, home: Home, overrides: Mapping[str, str] | None = None
) -> _F:
    """Validate `text` as a file of this model. Raises JobError with every fault and its line."""
    problems: list[Problem] = []
    if not NAME.fullmatch(path.stem):
        problems.append(Problem("name", Message("a name is up to 100 letters, digits, spaces and . _ + -")))
    fields = named_fields(model, syntax.parse(text, path), problems)
    given = named_fields(model, _nested(overrides or {}), problems)
    _override(model, fields, given)
    try:
        job = model.model_validate(
            {**fields, "name": path.stem, "path": path, "overrides": dict(overrides or {})},
            context={"folder": path.parent, "home": home.path},
        )
    except ValidationError as error:
        # A misspelt field also makes the right one look absent, which would only be noise.
        misspelt = bool(problems)
        problems += (_problem(fault) for fault in error.errors() if fault["loc"] or not misspelt)
    if problems:
        located = [
            problem._replace(line=None if problem.field in given else syntax.line_of(text, problem.field))
            for problem in problems
        ]
        raise JobError(path, sorted(located, key=lambda problem: problem.line or 0))
    return job


def named_fields(model: type[Model], written: dict[str, Any], problems: list[Problem]) -> dict[str, Any]:
    """The same fields under their own names, with the paper's spellings translated."""
    fields = _rename(model, "", written, problems)
    if _PAPER_INTERVAL in fields:
        milliseconds = str(fields.pop(_PAPER_INTERVAL)).strip()
        if "interval" in fields:
            cause = Message("cannot go with {name}; keep one of them", name="interval")
            problems.append(Problem(_PAPER_INTERVAL, cause))
        elif not milliseconds.isdecimal():
            problems.append(Problem(_PAPER_INTERVAL, Message("must be a whole number of milliseconds")))
        else:
            fields["interval"] = f"{milliseconds}ms"
    if isinstance(fields.get("alarm"), str):
        fields["alarm"] = syntax.paper_alarm(fields["alarm"])
    for table in tables(model):
        if isinstance(fields.get(table), dict):
            fields[table] = _rename(model, table, fields[table], problems)
    return fields


def _spellings(model: type[Model]) -> dict[str, str]:
    names = [*declared(model), *([_PAPER_INTERVAL] if "interval" in model.model_fields else [])]
    return {syntax.field_name(name): name for name in names}


def _rename(
    model: type[Model], table: str, written: dict[str, Any], problems: list[Problem]
) -> dict[str, Any]:
    known = _spellings(tables(model).get(table, model))
    fields: dict[str, Any] = {}
    for key, value in written.items():
        name = known.get(spelt := syntax.field_name(key))
        if name and name not in fields:
            fields[name] = value
        else:
            cause = Message("is given twice") if name else _unknown(model, table, spelt, known)
            problems.append(Problem(f"{table}.{key}" if table else key, cause))
    return fields


def _unknown(model: type[Model], table: str, spelt: str, known: dict[str, str]) -> str:
    if table and spelt in _spellings(model):
        return Message("belongs above the [{table}] line", table=table)
    if not table and spelt in _spellings(tables(model).get("alarm", Model)):
        return Message("belongs under an [alarm] line")
    if close := difflib.get_close_matches(spelt, known, 1):
        return Message("no such field; did you mean {name!r}?", name=known[close[0]])
    return Message("no such field")


def _nested(overrides: Mapping[str, str]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in overrides.items():
        table, _, inner = key.partition(".")
        if inner and isinstance(nested.setdefault(table, {}), dict):
            nested[table][inner] = _typed(value)
        else:
            nested[key] = _typed(value)
    return nested


def _typed(value: str) -> object:
    """An argument is plain text, unless it is a TOML list of texts."""
    if re.match(r"""\s*\[\s*["'\]]""", value):
        try:
            return tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            pass
    return value


def _override(model: type[File], fields: dict[str, Any], given: dict[str, Any]) -> None:
    """An empty value unsets a field, and one source or query displaces the others."""
    for rivals in model.one_of:
        if any(given.get(name) for name in rivals):
            for name in rivals:
                fields.pop(name, None)
    for name, value in given.items():
        if isinstance(value, dict) and isinstance(fields.get(name), dict):
            value = {key: inner for key, inner in {**fields[name], **value}.items() if inner != ""}
        fields[name] = value
        if value == "":
            del fields[name]


CAUSES = {
    "missing": "is required",
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:,.0f}",
    "less_than_equal": "must be at most {le:,.0f}",
    "literal_error": "must be {expected}",
    "int": "must be a whole number",
    "bool": "must be true or false",
    "dict": "must be a table of names and values",
    "model": "must be a table of names and values",
}


def _problem(fault: ErrorDetails) -> Problem:
    field = ".".join(part for part in fault["loc"] if isinstance(part, str) and part != "[key]")
    context = fault.get("ctx", {})
    if isinstance(error := context.get("error"), ValueError):
        return Problem(error.field if isinstance(error, FieldError) else field, error.args[0])
    cause = CAUSES.get(fault["type"]) or CAUSES.get(fault["type"].partition("_")[0])
    return Problem(field, Message(cause, **context) if cause else fault["msg"])


def blame(job: File, field: str, cause: str) -> JobError:
    """An error for a fault found after validation, placed at the field's line in the job's file."""
    try:
        line = syntax.line_of(syntax.read_text(job.path), field)
    except JobError:
        line = None
    return JobError(job.path, [Problem(field, cause, line)])
