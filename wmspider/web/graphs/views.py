"""The list of graphs, the editor's page, and what its script asks the server."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path

from flask import Blueprint, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field, ValidationError

from wmspider.errors import WmspiderError
from wmspider.fst.notation.grf_file import BLANK, GrfFile
from wmspider.job import editing
from wmspider.web import bounded, drafts
from wmspider.web.auth.access import ANALYST, allow
from wmspider.web.context import centre
from wmspider.web.graphs import files, layout, trial, users
from wmspider.web.graphs.files import Box
from wmspider.web.i18n import _, _n, formatting
from wmspider.web.why import queries, remedies
from wmspider.web.why.queries import LONGEST_TEXT, readable

routes = Blueprint("graphs", __name__, url_prefix="/graphs", template_folder="templates")
_worker = bounded.Resident()
_SECONDS = 120  # a large dictionary is compiled on first use
_MOST_LISTED = 2000


class _Drawing(BaseModel):
    path: str = ""
    digest: str = ""
    boxes: list[Box] = []


class _Request(BaseModel):
    """All that the script may send. Each action reads its own part."""

    path: str = ""
    call: str | None = None
    version: str = ""
    boxes: list[Box] = []
    files: list[_Drawing] = Field([], max_length=200)
    despite_faults: bool = False
    reading: str = ""
    text: str | None = None
    job: str = ""
    articles: int = Field(0, ge=0, le=10_000)
    opened: float = 0
    why: str = ""
    quick: bool = False
    typed: str = Field("", max_length=200)


@routes.route("", methods=["GET", "POST"])
@allow(ANALYST)
def listing() -> ResponseReturnValue:
    error = None
    if request.method == "POST":
        try:
            return redirect(url_for(".editor", path=files.name_of(_created())), 303)
        except WmspiderError as refusal:
            error = readable(str(refusal))
    by_graph, paths = (
        users.users_by_graph(centre().home),
        list(islice(files.listed(files.root()), _MOST_LISTED + 1)),
    )
    graphs = [(files.name_of(path), _users(path.resolve(), by_graph)) for path in paths[:_MOST_LISTED]]
    values = {"graphs": graphs, "is_whole": len(paths) <= _MOST_LISTED, "form": request.form.to_dict()}
    return drafts.page("graphs.html", 422 if error else 200, error=error, **values)


def _created() -> Path:
    form = request.form
    name, kind = form.get("name", "").strip().removesuffix(".grf"), form.get("kind", "")
    path = files.allowed(Path("jobs", "graphs", f"{name}.grf"))
    if path.exists():
        raise WmspiderError(_("{name} exists already. Choose another name.", name=files.name_of(path)))
    file = files.read(path)[0]
    boxes = file.boxes
    if kind in ("phrases", "query"):
        options = queries.typed_options(form.get("language") or ("sr" if kind == "phrases" else ""))
        asked = "exact" if kind == "phrases" and form.get("gaps") else kind
        boxes = _worker.call(_SECONDS, layout.graph_of, asked, form.get(kind, ""), options, path.parent)
    files.save(path, files.content_for(path, file, boxes), editing.ABSENT)
    return path


@routes.get("/edit")
@allow(ANALYST)
def editor() -> ResponseReturnValue:
    try:
        path = files.allowed(request.args.get("path") or abort(404))
        if not path.is_file():
            abort(404)
        by_graph = users.users_by_graph(centre().home)
        file = _described(path, by_graph)
    except WmspiderError as error:
        abort(422, readable(str(error)))
    own = [user.key for user in by_graph.get(path, ())]
    saved = queries.saved_queries(centre().home)
    return render_template(
        "graph_editor.html",
        file=file,
        saved=saved,
        opened=centre().store.clock(),
        reading=own[0] if own else "sr",
        jobs=list(centre().home.job_files()),
    )


def _users(path: Path, by_graph: dict[Path, list[users.User]]) -> list[dict[str, str | None]]:
    """Also those that read the graph's compiled file, and so are not touched by an edit."""
    found = {}
    for user in by_graph.get(path.with_suffix(".fst2"), ()):
        found[user.key] = _("{name} (only through the compiled .fst2)", name=queries.label(user.key))
    found |= {user.key: queries.label(user.key) for user in by_graph.get(path, ())}
    return [{"label": label, "url": queries.address(key)} for key, label in found.items()]


def _described(path: Path, by_graph: dict[Path, list[users.User]]) -> dict[str, object]:
    file, digest = files.read(path)
    versions = [
        {"id": each.stem, "label": formatting.moment(files.saved_at(each))} for each in files.versions(path)
    ]
    named = {"path": files.name_of(path), "name": path.stem, "digest": digest, "font": max(file.font_size, 6)}
    return named | {"boxes": files.typed(file), "users": _users(path, by_graph), "versions": versions}


def _open(asked: _Request) -> object:
    path = files.allowed(asked.path)
    path = path if asked.call is None else files.called(asked.call, path)
    return _described(path, users.users_by_graph(centre().home))


def _save(asked: _Request) -> object:
    by_graph, drafts, digests = users.users_by_graph(centre().home), {}, {}
    for drawing in asked.files:
        path = files.allowed(drawing.path)
        file, digests[path] = files.read(path)
        if digests[path] != drawing.digest:
            return {"conflict": _described(path, by_graph)}
        drafts[path] = files.content_for(path, file, files.redrawn(file, drawing.boxes))
    affected = [user for path in drafts for user in by_graph.get(path, ())]
    if barred := [queries.label(user.key) for user in affected if not queries.may_change(user.key)]:
        raise WmspiderError(
            _("Only an administrator may change what {name} uses. Save a copy.", name=barred[0])
        )
    mains = {
        (key, main, query.repository, query.outputs != "ignore") for key, query, main in affected if main
    }
    if mains and not asked.despite_faults and (broken := _worker.call(_SECONDS, users.breaks, mains, drafts)):
        return {
            "breaks": "\n".join(f"{queries.label(key)}: {readable(cause)}" for key, cause in broken.items())
        }
    # New subgraphs come first, so that a run in between finds all that is called.
    for path in sorted(drafts, key=lambda path: digests[path] != editing.ABSENT):
        try:
            files.save(path, drafts[path], digests[path])
        except editing.EditConflict:
            return {"conflict": _described(path, by_graph)}
    names = ", ".join(dict.fromkeys(queries.label(user.key) for user in affected))
    notice = _("Saved. The change applies to: {names}.", names=names) if names else _("Saved.")
    by_graph = users.users_by_graph(centre().home)
    return {"files": [_described(path, by_graph) for path in drafts], "notice": notice}


def _version(asked: _Request) -> object:
    found = [each for each in files.versions(files.allowed(asked.path)) if each.stem == asked.version]
    return files.typed(files.read(found[0] if found else abort(404))[0])


def _layout(asked: _Request) -> object:
    boxes = files.redrawn(GrfFile(BLANK.encode(), Path()), asked.boxes)
    return [(box.x, box.y) for box in _worker.call(_SECONDS, layout.laid_out, boxes)]


def _sample(asked: _Request) -> trial.Sample:
    if max(len(asked.text or ""), len(asked.why)) > LONGEST_TEXT:
        raise WmspiderError(_("The limit is 200,000 characters."))
    database = centre().store.url.render_as_string(hide_password=False)
    return trial.Sample(asked.text, asked.job, asked.articles, asked.opened, database)


def _trial(asked: _Request) -> object:
    blank = GrfFile(BLANK.encode(), Path())
    drafts = {
        files.allowed(each.path): blank.with_boxes(files.redrawn(blank, each.boxes)) for each in asked.files
    }
    arguments = files.root(), queries.options_of(asked.reading), _sample(asked), asked.why, asked.quick
    outcome = _worker.call(_SECONDS, trial.try_graph, drafts or abort(400), *arguments)
    name_of = cache(files.name_of)
    faults = [
        {"text": readable(text), "grave": grave, "path": path and name_of(path), "box": box}
        for text, grave, path, box in dict.fromkeys(outcome.faults)
    ]
    if outcome.lines is None:
        return {"faults": faults}
    lines = [
        line._asdict() | {"way": line.way and {"visits": [(name_of(it.path), *it[1:]) for it in line.way]}}
        for line in outcome.lines
    ]
    why = outcome.why and render_template(
        "graph_why.html", report=outcome.why, can_add=queries.may_change(asked.reading)
    )
    counts = [(name_of(path), box, count) for (path, box), count in outcome.counts.items()] or None
    return {
        "faults": faults,
        "lines": lines,
        "counts": counts,
        "reached": outcome.reached,
        "goes_on": asked.quick and outcome.ran_out_of_time,
        "summary": _summary(asked, outcome),
        "why": why or "",
    }


def _summary(asked: _Request, outcome: trial.Outcome) -> str:
    if asked.text is not None and not asked.text.strip():
        return _("Paste a text, or choose the archive.")
    count = len(outcome.lines or ())
    parts = [_n("{n} match", "{n} matches", count)]
    if asked.text is None and not outcome.reached:
        parts[0] += " " + _n("in {n} article", "in {n} articles", outcome.articles)
    if asked.quick and outcome.ran_out_of_time:
        return parts[0] + " …"
    if outcome.reached:
        parts.append(_("stopped at the limit of 1,000 matches or 5 seconds"))
    if outcome.counted < count:
        parts.append(_("the boxes count the first {n}", n=outcome.counted))
    return " · ".join(parts)


def _masks(asked: _Request) -> object:
    return _worker.call(
        _SECONDS, trial.complete, asked.typed, queries.options_of(asked.reading), _sample(asked)
    )


def _calls(asked: _Request) -> object:
    path = files.allowed(asked.path)
    others = (each for each in islice(files.listed(path.parent), _MOST_LISTED) if each != path)
    names = (":".join(each.relative_to(path.parent).with_suffix("").parts) for each in others)
    return [
        (name, "") for name in names if asked.typed.casefold() in name.casefold() and name != asked.typed
    ][:12]


def _entry(asked: _Request) -> object:
    return {"notice": remedies.add_entry(asked.reading, asked.typed)}


def _answer(action: Callable[[_Request], object]) -> Callable[[], ResponseReturnValue]:
    """The form's `data` is JSON, and so is the answer: what was asked for, or an `error` for the user."""

    @allow(ANALYST)
    def view() -> ResponseReturnValue:
        try:
            return jsonify(action(_Request.model_validate_json(request.form.get("data", ""))))
        except ValidationError:
            return jsonify(error=_("The value of {name} is not valid.", name="data")), 400
        except WmspiderError as error:
            return jsonify(error=readable(str(error))), 422

    return view


for _action in (_open, _save, _version, _layout, _trial, _masks, _calls, _entry):
    routes.add_url_rule(f"/{_action.__name__[1:]}", _action.__name__[1:], _answer(_action), methods=["POST"])
