"""The JSON API. Its names are public: add to them, and never change one."""

from __future__ import annotations

from dataclasses import asdict

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.scheduler import overview
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import StoredMention
from wmspider.web import concordance
from wmspider.web.api import clips
from wmspider.web.api.paging import Json, page, page_size
from wmspider.web.arguments import whole_number
from wmspider.web.auth import gate
from wmspider.web.context import centre, overview_of, require_known
from wmspider.web.health.views import as_json
from wmspider.web.i18n.formatting import iso

routes = Blueprint("api", __name__)
routes.register_blueprint(clips.routes)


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


def _job(row: overview.JobOverview, backlog: outbox.Backlog | None) -> Json:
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
        "unread": row.totals.unread,
        "alerts_waiting": backlog.waiting if backlog else 0,
        "alerts_failed": backlog.failed if backlog else 0,
        "active_run": row.active and _run(row.active),
        "last_run": row.last and _run(row.last),
        "next_run_at": iso(row.next_due),
        "overdue": row.overdue,
        "blind": [as_json(spot) for spot in row.blind],
    }


def _mentions(rows: list[StoredMention]) -> list[Json]:
    pages = mentions.page_counts(centre().store, [row.id for row in rows])
    texts: tuple[str, ...] = ("url", "title", "page_url", "left", "match", "right", "sentence", "output")
    texts += ("role", "outlet", "published", "authors")
    return [
        {"id": row.id, "job": row.job, "run": row.run_id, "found_at": iso(row.found_at)}
        | {name: getattr(row, name) for name in texts}
        | {"read": row.is_read, "pages": pages.get(row.id, 0)}
        | {"copy": row.copy and url_for("mentions.original", mention_id=row.id)}
        | {"article_copy": row.article_copy and url_for("mentions.original", mention_id=row.id, of="article")}
        for row in rows
    ]


@routes.get("/api/jobs")
def list_jobs() -> Json:
    store, limit, after = centre().store, page_size(), request.args.get("after", "")
    rows = [row for row in overview.overview(centre().home, store) if row.name > after]
    rows.sort(key=lambda row: row.name)
    backlog = outbox.backlog(store)
    items = [_job(row, backlog.get(row.name)) for row in rows[:limit]]
    return page(items, len(rows) > limit and rows[limit - 1].name)


@routes.get("/api/jobs/<name>")
def one_job(name: str) -> Json:
    return _job(overview_of(name), outbox.backlog(centre().store, name).get(name))


@routes.get("/api/runs")
def list_runs() -> Json:
    job, limit = request.args.get("job") or None, page_size()
    require_known(job)
    rows = runs.history(centre().store, job, limit + 1, whole_number("after"))
    return page([_run(run) for run in rows[:limit]], len(rows) > limit and rows[limit - 1].id)


@routes.get("/api/runs/<id:run_id>")
def one_run(run_id: int) -> Json:
    run = runs.get(centre().store, run_id) or abort(404)
    failures = runs.failures(centre().store, run_id)
    return _run(run) | {"failures": [{"url": url, "reason": reason} for url, reason in failures]}


@routes.get("/api/mentions")
def list_mentions() -> Json:
    wanted = concordance.requested_filter()
    require_known(wanted.job)
    rows, cursor = concordance.newest_page(wanted, page_size(), oldest_first=concordance.wants_oldest_first())
    return page(_mentions(rows), cursor)


@routes.get("/api/mentions/<id:mention_id>")
def one_mention(mention_id: int) -> Json:
    store = centre().store
    (mention,) = _mentions(mentions.by_id(store, [mention_id])) or abort(404)
    sightings = [
        {
            "url": each.url,
            "title": each.title,
            "first_seen": iso(each.first_seen),
            "gone_at": iso(each.gone_at),
        }
        for each in mentions.sightings_of(store, mention_id)
    ]
    return mention | {"sightings": sightings}


@routes.get("/health")
@gate.public
def health() -> ResponseReturnValue:
    """Open to an uptime check. The details name jobs and nodes, so they are for those let in."""
    report = overview.health(centre().home, centre().store)
    known = gate.is_let_in() or gate.has_credentials()
    return report if known else {"ok": report["ok"]}, 200 if report["ok"] else 503
