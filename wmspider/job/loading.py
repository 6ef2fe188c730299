"""From a job's text to a `Job`, or to a list of its faults."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.job.errors import JobError, Problem
from wmspider.job.model import FIELDS, TABLES, FieldError, Job

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_PAPER_INTERVAL = "timeInterval"
_RIVALS = (("url", "folder", "mailbox"), ("query", "graph", "phrases"))
_NAME = re.compile(r"\w[\w .+-]{0,99}")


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
    problems: list[Problem] = []
    if not _NAME.fullmatch(path.stem):
        problems.append(Problem("name", "a job's name is up to 100 letters, digits, spaces and . _ + -"))
    fields = named_fields(syntax.parse(text, path), problems)
    given = named_fields(_nested(overrides or {}), problems)
    _override(fields, given)
    try:
        job = Job.model_validate(
            {**fields, "name": path.stem, "path": path}, context={"folder": path.parent, "home": home.path}
        )
    except ValidationError as error:
        # A misspelt field also makes the right one look absent, which would only be noise.
        misspelt = bool(problems)
        problems += (_problem(fault) for fault in error.errors() if fault["loc"] or not misspelt)
    if problems:
        located = [
            problem._replace(line=None if problem.field in given else _line(text, problem.field))
            for problem in problems
        ]
        raise JobError(path, sorted(located, key=lambda problem: problem.line or 0))
    return job


def _line(text: str, field: str) -> int | None:
    line = syntax.line_of(text, field)
    return line or (syntax.line_of(text, _PAPER_INTERVAL) if field == "interval" else None)


def named_fields(written: dict[str, Any], problems: list[Problem]) -> dict[str, Any]:
    """The same fields under their own names, with the paper's spellings translated."""
    fields = _rename(written, (*FIELDS, _PAPER_INTERVAL), "", problems)
    if _PAPER_INTERVAL in fields:
        milliseconds = str(fields.pop(_PAPER_INTERVAL)).strip()
        if "interval" in fields:
            problems.append(Problem(_PAPER_INTERVAL, "cannot go with interval; keep one of them"))
        elif not milliseconds.isdecimal():
            problems.append(Problem(_PAPER_INTERVAL, "must be a whole number of milliseconds"))
        else:
            fields["interval"] = f"{milliseconds}ms"
    if isinstance(fields.get("alarm"), str):
        parts = zip(("email", "location"), fields["alarm"].split(";", 1), strict=False)
        fields["alarm"] = {key: part for key, part in parts if part.strip().lower() not in ("", "null")}
    for table, model in TABLES.items():
        if isinstance(fields.get(table), dict):
            fields[table] = _rename(fields[table], model.model_fields, f"{table}.", problems)
    return fields


def _rename(
    written: dict[str, Any], names: Iterable[str], prefix: str, problems: list[Problem]
) -> dict[str, Any]:
    known = {syntax.field_name(name): name for name in names}
    fields: dict[str, Any] = {}
    for key, value in written.items():
        name = known.get(syntax.field_name(key))
        if name is None:
            problems.append(Problem(prefix + key, _unknown(key, known, prefix)))
        elif name in fields:
            problems.append(Problem(prefix + key, "is given twice"))
        else:
            fields[name] = value
    return fields


def _unknown(key: str, known: dict[str, str], prefix: str) -> str:
    spelt = syntax.field_name(key)
    if prefix and spelt in map(syntax.field_name, FIELDS):
        return f"belongs above the [{prefix[:-1]}] line"
    if not prefix and spelt in map(syntax.field_name, TABLES["alarm"].model_fields):
        return "belongs under an [alarm] line"
    close = difflib.get_close_matches(spelt, known, 1)
    return f"no such field; did you mean {known[close[0]]!r}?" if close else "no such field"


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


def _override(fields: dict[str, Any], given: dict[str, Any]) -> None:
    """An empty value unsets a field, and one source or query displaces the others."""
    for rivals in _RIVALS:
        if any(given.get(name) for name in rivals):
            for name in rivals:
                fields.pop(name, None)
    for name, value in given.items():
        if isinstance(value, dict) and isinstance(fields.get(name), dict):
            value = {key: inner for key, inner in {**fields[name], **value}.items() if inner != ""}
        fields[name] = value
        if value == "":
            del fields[name]


_CAUSES = {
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
        return Problem(error.field if isinstance(error, FieldError) else field, str(error))
    cause = _CAUSES.get(fault["type"]) or _CAUSES.get(fault["type"].partition("_")[0])
    return Problem(field, cause.format(**context) if cause else fault["msg"])


def blame(job: Job, field: str, cause: str) -> JobError:
    """An error for a fault found after validation, placed at the field's line in the job's file."""
    try:
        line = _line(syntax.read_text(job.path), field)
    except JobError:
        line = None
    return JobError(job.path, [Problem(field, cause, line)])
