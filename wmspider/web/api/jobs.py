"""The API's jobs and runs."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.job import Job, JobError, Problem
from wmspider.scheduler import control, overview
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import reads
from wmspider.web.api import writing
from wmspider.web.api.paging import Json, page, page_size
from wmspider.web.arguments import whole_number
from wmspider.web.auth.access import ADMIN, ANALYST, allow, viewer
from wmspider.web.context import centre, erase_job, is_running, job_file, overview_of, require_known
from wmspider.web.editor import removal
from wmspider.web.health.views import as_json
from wmspider.web.i18n.formatting import iso

routes = Blueprint("jobs", __name__)
_RUNNING = "The job is running. Stop it before erasing its mentions."


def _run(run: runs.Run) -> Json:
    times = {"started_at": iso(run.started_at), "finished_at": iso(run.finished_at)}
    return {
        "id": run.id,
        "job": run.job,
        "state": run.state,
        **times,
        "note": run.note,
        "counts": asdict(run.counts),
    }


def _job(row: overview.JobOverview, backlog: outbox.Backlog | None, unread: int) -> Json:
    job = row.job
    definition = job and {
        "url": list(job.url),
        "folder": job.folder and str(job.folder),
        "mailbox": job.mailbox and str(job.mailbox),
        "phrases": list(job.phrases),
        "query": job.query,
        "graph": job.graph and str(job.graph),
        "language": job.language,
        "levels": job.levels,
        "interval": job.interval,
        "paused": job.paused,
    }
    return {
        "name": row.name,
        "state": row.state,
        "error": row.error,
        "definition": definition,
        "mentions": row.totals.mentions,
        "unread": unread,
        "alerts_waiting": backlog.waiting if backlog else 0,
        "alerts_failed": backlog.failed if backlog else 0,
        "active_run": row.active and _run(row.active),
        "last_run": row.last and _run(row.last),
        "next_run_at": iso(row.next_due),
        "overdue": row.overdue,
        "blind": [as_json(spot) for spot in row.blind],
    }


@routes.get("/api/jobs")
@allow(ANALYST)
def list_jobs() -> Json:
    store, limit, after = centre().store, page_size(), request.args.get("after", "")
    rows = [row for row in overview.overview(centre().home, store) if row.name > after]
    rows.sort(key=lambda row: row.name)
    backlog, unread = outbox.backlog(store), reads.unread_by_job(store, viewer().id)
    items = [_job(row, backlog.get(row.name), unread.get(row.name, 0)) for row in rows[:limit]]
    return page(items, len(rows) > limit and rows[limit - 1].name)


@routes.get("/api/jobs/<name>")
@allow(ANALYST)
def one_job(name: str) -> Json:
    row, store = overview_of(name), centre().store
    unread = reads.unread_by_job(store, viewer().id).get(name, 0)
    return _job(row, outbox.backlog(store, name).get(name), unread)


@routes.get("/api/jobs/<name>/fields")
@allow(ADMIN)
def fields(name: str) -> ResponseReturnValue:
    return writing.fields_of(job_file(name), Job)


@routes.post("/api/jobs")
@allow(ADMIN)
def create() -> ResponseReturnValue:
    home, store, sent = centre().home, centre().store, writing.body()
    name, leftovers = writing.new_name(sent, home.job_files()), request.args.get("leftovers")
    is_reused = name in runs.job_states(store)
    if is_reused and leftovers not in ("erase", "keep"):
        cause = (
            "a deleted job had it; say what becomes of its mentions with leftovers=keep or leftovers=erase"
        )
        writing.reject([Problem("name", cause)], 409)
    if (erases := is_reused and leftovers == "erase") and is_running(name):
        abort(409, _RUNNING)
    prepare = partial(erase_job, name) if erases else lambda: None
    warnings = writing.save(home.job_file(name), sent, Job, is_new=True, before_writing=prepare)
    if is_reused and not sent.get("paused"):  # or it would wait out the deleted job's interval
        control.run_now(store, name)
    return one_job(name) | {"warnings": warnings}, 201, {"Location": url_for(".one_job", name=name)}


@routes.patch("/api/jobs/<name>")
@allow(ADMIN)
def edit(name: str) -> Json:
    warnings = writing.save(job_file(name), writing.body(), Job, is_new=False)
    return one_job(name) | {"warnings": warnings}


@routes.delete("/api/jobs/<name>")
@allow(ADMIN)
def delete(name: str) -> ResponseReturnValue:
    """A job that is deleted already can still be erased."""
    require_known(name)
    erases = writing.wants_erasure()
    if erases and is_running(name):
        abort(409, _RUNNING)
    if name in centre().home.job_files() or not erases:
        writing.require_unchanged(job_file(name))
        removal.delete_job(overview_of(name))
    if erases:
        erase_job(name)
    return "", 204


@routes.post("/api/jobs/<name>/<any(pause, resume):action>")
@allow(ADMIN)
def pause(name: str, action: str) -> Json:
    try:
        control.set_paused(centre().home, job_file(name).stem, action == "pause")
    except JobError as error:
        writing.reject(error.problems)
    return one_job(name)


@routes.post("/api/jobs/<name>/<any(run, stop):action>")
@allow(ADMIN)
def steer(name: str, action: str) -> ResponseReturnValue:
    """The scheduler does it a moment later."""
    row = overview_of(name)
    if action == "stop":
        control.stop(centre().store, name)
    elif row.error:
        abort(409, row.error)
    else:
        control.run_now(centre().store, name)
    return one_job(name), 202


@routes.get("/api/runs")
@allow(ANALYST)
def list_runs() -> Json:
    job, limit = request.args.get("job") or None, page_size()
    require_known(job)
    rows = runs.history(centre().store, job, limit + 1, whole_number("after"))
    return page([_run(run) for run in rows[:limit]], len(rows) > limit and rows[limit - 1].id)


@routes.get("/api/runs/<id:run_id>")
@allow(ANALYST)
def one_run(run_id: int) -> Json:
    run = runs.get(centre().store, run_id) or abort(404)
    failures = runs.failures(centre().store, run_id)
    return _run(run) | {"failures": [{"url": url, "reason": reason} for url, reason in failures]}
