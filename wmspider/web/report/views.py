"""A job's report: its progress, runs, failed pages, alerts, logs and feeds."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from flask import Blueprint, Response, abort, flash, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from wmspider.alerts import Audience, timing
from wmspider.alerts.channels import CHANNELS
from wmspider.alerts.redaction import redact
from wmspider.job import Job
from wmspider.job.topic import Topic
from wmspider.run import artifacts
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import Filter
from wmspider.web.arguments import back, whole_number
from wmspider.web.auth.access import ADMIN, ANALYST, allow, viewer
from wmspider.web.context import centre, overview_of
from wmspider.web.i18n import _
from wmspider.web.report import alerts

routes = Blueprint("report", __name__, template_folder="templates")
_RUNS = 10
_FAILURES = 200
_LOG_TAIL = 16_000  # bytes


def _run_of(name: str, run_id: int) -> runs.Run:
    run = runs.get(centre().store, run_id)
    return run if run and run.job == name else abort(404)


@routes.get("/jobs/<name>")
@allow(ANALYST)
def report(name: str) -> ResponseReturnValue:
    home, store, row = centre().home, centre().store, overview_of(name)
    chosen = whole_number("run")
    run = _run_of(name, chosen) if chosen else row.active or row.last
    history = runs.history(store, name, _RUNS + 1, whole_number("before"))
    return render_template(
        "report.html",
        row=row,
        run=run,
        chosen=chosen,
        history=history[:_RUNS],
        older=len(history) > _RUNS,
        failures=runs.failures(store, run.id)[:_FAILURES] if run else [],
        deliveries=outbox.listing(store, name, run_id=chosen, limit=50 if chosen else 12),
        backlog=outbox.backlog(store, name).get(name),
        recipients=Audience.of(row.job).routes if row.job else [],
        newest=mentions.page_of(store, Filter(job=name, reader=viewer().id), 5),
        log=run and viewer().is_admin and _tail(artifacts.log_path(home, name, run.id), row.job),
        has_feed=run and artifacts.feed_path(home, name, run.id).is_file(),
        scheduled=schedule.leader(store) is not None,
    )


@routes.app_template_global()
def digest_time(job: Job | Topic | None, delivery: outbox.Delivery) -> float | None:
    """When the alerts that are being gathered will leave, if an hourly or a daily digest holds them."""
    digest = job and CHANNELS[delivery.route.channel].for_people and job.alarm.digest
    if not (job and digest and delivery.id is None):
        return None
    if digest.at is not None:
        # A day can have 23 or 25 hours.
        last = timing.last_daily(delivery.created_at, digest.at, job.zone)
        return timing.last_daily(last + 26 * 3600, digest.at, job.zone)
    return timing.last_hour(delivery.created_at, job.zone) + 3600 if digest.every == "hour" else None


def _tail(path: Path, job: Job | None) -> str:
    try:
        with path.open("rb") as file:
            if (size := file.seek(0, os.SEEK_END)) > _LOG_TAIL:
                file.seek(size - _LOG_TAIL)
                file.readline()
            else:
                file.seek(0)
            return redact(file.read(_LOG_TAIL).decode(errors="replace"), job, centre().home)
    except OSError:
        return ""


@routes.get("/jobs/<name>/runs/<id:run_id>.log")
@allow(ADMIN)
def log(name: str, run_id: int) -> ResponseReturnValue:
    home, job = centre().home, overview_of(name).job
    path = artifacts.log_path(home, name, _run_of(name, run_id).id)
    if not path.is_file():
        abort(404)

    def lines() -> Iterator[str]:
        with path.open(encoding="utf-8", errors="replace") as file:
            while some := file.readlines(100_000):
                yield redact("".join(some), job, home)

    return Response(lines(), mimetype="text/plain")


@routes.get("/jobs/<name>/runs/<id:run_id>.jsonl")
@allow(ANALYST)
def feed(name: str, run_id: int) -> ResponseReturnValue:
    path = artifacts.feed_path(centre().home, name, _run_of(name, run_id).id)
    if not path.is_file():
        abort(404)
    return send_file(path, "application/jsonl", as_attachment=True, download_name=f"{name}-{run_id}.jsonl")


@routes.post("/jobs/<name>/retry")
@allow(ADMIN)
def retry(name: str) -> ResponseReturnValue:
    alerts.retry(overview_of(name).name)
    return back(url_for(".report", name=name))


@routes.post("/jobs/<name>/test-alert")
@allow(ADMIN)
def test_alert(name: str) -> ResponseReturnValue:
    if not alerts.send_test(overview_of(name).job):
        flash(_("This job has nobody to alert."), "warning")
    return back(url_for(".report", name=name))
