"""From a request's JSON to a job's or a topic's file, under the guards of the form."""

from __future__ import annotations

import difflib
import json
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

from flask import Response, abort, jsonify, make_response, request

from wmspider.job import JobError, Problem, editing, syntax
from wmspider.job.fields import Setting, listed, settings, tables
from wmspider.job.query import Query
from wmspider.web.api.paging import Json
from wmspider.web.arguments import refuse
from wmspider.web.editor import checks, saving, source

_MOST_PAIRS = 200
_PLAIN = (str, int, float)


def body() -> Json:
    request.max_content_length = syntax.MAX_BYTES
    if (request.content_length or 0) > syntax.MAX_BYTES:
        abort(413, "The body may be 1 MB at most.")
    if not request.is_json:
        abort(415, "Send a JSON object, with Content-Type: application/json.")
    try:
        sent = request.get_json(silent=True)
        json.dumps(sent, ensure_ascii=False).encode()  # half of a surrogate pair could be written nowhere
    except (RecursionError, UnicodeError):
        sent = None
    return sent if isinstance(sent, dict) else abort(400, "The body is not a JSON object.")


def reject(problems: Collection[Problem], status: int = 422) -> NoReturn:
    text = "; ".join(f"{field}: {cause}" if field else cause for field, cause, _line in problems)
    listing = [{"field": field or None, "cause": cause} for field, cause, _line in problems]
    abort(make_response(jsonify(error=text, problems=listing), status))


def wants_erasure() -> bool:
    text = request.args.get("erase", "false").lower()
    return text in ("1", "true") if text in ("1", "true", "0", "false") else refuse("erase")


def new_name(sent: Json, taken: Collection[str]) -> str:
    """Takes the name out of the body."""
    name = sent.pop("name", None)
    if not isinstance(name, str):
        reject([Problem("name", "is required, as text")])
    if faults := list(saving.name_faults(name := name.strip(), taken, "is taken")):
        reject(faults, 409 if saving.is_taken(name, taken) else 422)
    return name


def _dotted(sent: Json, model: type[Query]) -> Iterator[tuple[str, Any]]:
    for name, value in sent.items():
        if name in tables(model) and isinstance(value, dict):
            yield from ((f"{name}.{inner}", each) for inner, each in value.items())
        elif name in tables(model) and value is None:
            yield from ((inner, None) for inner in settings(model) if inner.startswith(f"{name}."))
        else:
            yield name, value


def _fault(name: str, value: Any, model: type[Query]) -> str | None:
    """Only a field's own name is taken, so that no other spelling can pass a guard that goes by name."""
    fields = settings(model)
    if name in tables(model):
        return "must be an object"
    if name not in fields:
        close = difflib.get_close_matches(name[:50], fields, 1)
        return f"no such field; did you mean {close[0]!r}?" if close else "no such field"
    if isinstance(value, dict) and (fields[name].kind != "pairs" or len(value) > _MOST_PAIRS):
        return (
            f"may have {_MOST_PAIRS} names at most" if fields[name].kind == "pairs" else "cannot be an object"
        )
    if not all(isinstance(each, _PLAIN) for each in listed(value)):
        return "may hold only text, numbers, true and false"
    return "holds a mask; leave a secret out to keep it" if _is_masked(fields[name], value) else None


def _is_masked(field: Setting, value: Any) -> bool:
    return field.is_secret and source.MASK in str(value)


def save(
    path: Path,
    sent: Json,
    model: type[Query],
    *,
    is_new: bool,
    before_writing: Callable[[], None] = lambda: None,
) -> list[str]:
    """Set the fields that were sent, and unset those that are null. Returns warnings."""
    changes = dict(_dotted(sent, model))
    faults = ((name[:100], _fault(name, value, model)) for name, value in changes.items())
    if problems := [Problem(name, fault) for name, fault in faults if fault]:
        reject(problems[:20])
    digest = editing.ABSENT if is_new else require_unchanged(path)
    typed = {
        name: value for name, value in changes.items() if name in source.SECRET_FIELDS and value is not None
    }
    try:
        original = "" if is_new else syntax.read_text(path)
        text = editing.edited(original, path, changes)
        return checks.save(text, original, typed, path, digest, model, before_writing)
    except JobError as error:
        reject(error.problems)
    except editing.EditConflict as error:
        abort(409, error.cause)


def set_paused(path: Path, paused: bool) -> None:
    """A file with a faulty field can be paused too."""
    try:
        editing.update_fields(path, {"paused": paused or None})
    except JobError as error:
        reject(error.problems)


def require_unchanged(path: Path) -> str:
    """The file's digest, if the request names no other with If-Match."""
    digest = editing.digest(path)
    if request.if_match and not request.if_match.contains_weak(digest):
        abort(412, "The file was changed since it was read.")
    return digest


def fields_of(path: Path, model: type[Query]) -> Response:
    """What the file sets, in the shape that `save` takes. Of a secret it gives only the field's name."""
    digest, known = editing.digest(path), settings(model)
    try:
        text = syntax.read_text(path)
        syntax.parse(text, path)
    except JobError as error:
        reject(error.problems, 409)
    shown: Json = {}
    written = {name: value for name, value in source.written(text, model).items() if name in known}
    secrets = [name for name, value in written.items() if source.is_hidden(name, value)]
    for name, value in written.items():
        table, _dot, inner = name.rpartition(".")
        if name not in secrets:
            (shown.setdefault(table, {}) if table else shown)[inner] = _as_json(value)
    response = jsonify(fields=shown, secrets=secrets)
    response.set_etag(digest)
    return response


def _as_json(value: Any) -> Any:
    """TOML also has dates and times."""
    return (
        [_as_json(each) for each in value]
        if isinstance(value, list)
        else value
        if isinstance(value, _PLAIN)
        else str(value)
    )
