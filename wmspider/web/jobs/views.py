"""The table of jobs, and its buttons."""

from __future__ import annotations

from collections import defaultdict

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.job import Job
from wmspider.reports.about import query_of
from wmspider.scheduler import control
from wmspider.scheduler.overview import overview
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions, reads
from wmspider.web import drafts
from wmspider.web.arguments import back
from wmspider.web.auth.access import ADMIN, ANALYST, allow, viewer
from wmspider.web.charts import Days
from wmspider.web.context import centre, erase_job, is_running, overview_of, require_known
from wmspider.web.editor import removal
from wmspider.web.i18n import _, cause

routes = Blueprint("jobs", __name__, template_folder="templates")


@routes.app_template_filter()
def sources(job: Job) -> list[str]:
    """The job's addresses, or its folder or mailbox."""
    return list(job.url) or [without_home(str(job.folder or job.mailbox))]


routes.add_app_template_filter(query_of, "query")


@routes.app_template_filter()
def without_home(text: str) -> str:
    """Paths inside the home read better from there."""
    home = centre().home.path
    return text.replace(f"{home}/", "") if home.name else text


@routes.get("/")
@allow(ANALYST)
def table() -> ResponseReturnValue:
    home, store, days = centre().home, centre().store, Days.recent(14)
    hours = defaultdict(list)
    for name, start, count in mentions.hourly_counts(store, None, days.edges):
        hours[name].append((start, count))
    rows, has_topics = overview(home, store), bool(home.topic_files())
    return render_template(
        "jobs.html",
        rows=rows,
        has_topics=has_topics,
        is_new=not rows or not (has_topics or any(not row.job or row.job.has_query for row in rows)),
        unread=reads.unread_by_job(store, viewer().id),
        charts={row.name: days.bars(hours[row.name]) for row in rows},
        backlog=outbox.backlog(store),
        deleted=sorted(runs.job_states(store).keys() - home.job_files().keys()),
        scheduled=schedule.leader(store) is not None,
    )


@routes.post("/jobs/<name>/<any(start, pause, stop, run):action>")
@allow(ADMIN)
def steer(name: str, action: str) -> ResponseReturnValue:
    home, store, row = centre().home, centre().store, overview_of(name)
    try:
        # In this order, the scheduler cannot slip in a run of its own between the steps.
        if action in ("start", "run") and not row.active:
            control.run_now(store, name)
        if action != "run":
            control.set_paused(home, name, action != "start")
    except WmspiderError as error:
        flash(without_home(cause(str(error))), "error")
        return back()
    finally:
        if action == "stop":
            control.stop(store, name)
    done = {
        "start": _("{name} is started.", name=name),
        "pause": _("{name} is paused. No new run will start.", name=name),
        "stop": _("{name} is stopped, and stays paused until you start it.", name=name),
        "run": _("A run of {name} will start in a moment.", name=name),
    }
    flash(_("{name} is running already.", name=name) if action == "run" and row.active else done[action])
    return back()


@routes.route("/jobs/<name>/delete", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def delete(name: str) -> ResponseReturnValue:
    """Of a job that is deleted already, this erases what was kept."""
    require_known(name)
    store, is_deleted = centre().store, name not in centre().home.job_files()
    erase = is_deleted or request.values.get("mentions") == "erase"
    busy = request.method == "POST" and erase and is_running(name)
    if request.method != "POST" or busy:
        return drafts.page(
            "delete.html",
            409 if busy else 200,
            name=name,
            count=mentions.totals(store, mentions.Filter(name)).mentions,
            backlog=outbox.backlog(store, name).get(name),
            busy=busy,
            erase=erase,
            is_deleted=is_deleted,
        )
    if not is_deleted:
        removal.delete_job(overview_of(name))
    if erase:
        erase_job(name)
        flash(_("{name} is deleted, with its mentions.", name=name))
    else:
        flash(_("{name} is deleted. Its mentions are kept.", name=name))
    return redirect(url_for(".table"), 303)
