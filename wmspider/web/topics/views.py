"""The list of topics, a topic's page, and their buttons."""

from __future__ import annotations

from pathlib import Path

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.alerts import Audience
from wmspider.alerts.topics import register
from wmspider.errors import WmspiderError
from wmspider.job import editing
from wmspider.job.topic import Topic
from wmspider.reports.about import query_of
from wmspider.run.topics.overview import TopicOverview, overview
from wmspider.store import erasure
from wmspider.store.clips import names, unsearched
from wmspider.store.delivery import outbox
from wmspider.web import drafts
from wmspider.web.arguments import back
from wmspider.web.auth.access import ANALYST, allow, viewer
from wmspider.web.context import centre, topic_file
from wmspider.web.editor import removal
from wmspider.web.i18n import _, cause
from wmspider.web.jobs.views import without_home
from wmspider.web.report import alerts
from wmspider.web.topics import backfills, form

routes = Blueprint("topics", __name__, template_folder="templates")
for _rule, _view in (
    ("/topic/new", form.new),
    ("/topics/<name>/copy", form.copy),
    ("/topics/<name>/edit", form.edit),
    ("/topics/<name>/text", form.text),
):
    routes.add_url_rule(_rule, view_func=allow(ANALYST)(drafts.once(_view)), methods=["GET", "POST"])
routes.add_url_rule("/topic/preview", view_func=allow(ANALYST)(form.preview), methods=["POST"])


@routes.app_template_filter()
def topic_query(topic: Topic) -> str:
    return topic.boolean or query_of(topic)


def _row(name: str) -> TopicOverview:
    (row,) = overview(centre().home, centre().store, [topic_file(name).stem]) or abort(404)
    return row


@routes.get("/topics")
@allow(ANALYST)
def listing() -> ResponseReturnValue:
    home, store = centre().home, centre().store
    rows = overview(home, store)
    return render_template(
        "topics.html",
        rows=rows,
        backfills={row.name: backfills.latest(home, row.name) for row in rows},
        deleted=sorted(set(names.every(store)) - home.topic_files().keys()),
        has_jobs=bool(home.job_files()),
    )


@routes.get("/topics/<name>")
@allow(ANALYST)
def page(name: str) -> ResponseReturnValue:
    home, store, row = centre().home, centre().store, _row(name)
    return render_template(
        "topic.html",
        row=row,
        recipients=Audience.of(row.topic).routes if row.topic else [],
        deliveries=outbox.listing(store, outbox.topic_key(name), limit=12),
        undecided=unsearched.undecided(store, name),
        backfill=backfills.latest(home, name),
        has_jobs=bool(home.job_files()),
    )


def _to_page(path: Path) -> ResponseReturnValue:
    return back(url_for(".page", name=path.stem))


@routes.post("/topics/<name>/<any(pause, resume):action>")
@allow(ANALYST)
def steer(name: str, action: str) -> ResponseReturnValue:
    path = topic_file(name)
    try:
        editing.update_fields(path, {"paused": action == "pause" or None})
    except WmspiderError as error:
        flash(without_home(cause(str(error))), "error")
        return _to_page(path)
    register(centre().store, centre().home)
    if action == "pause":
        flash(_("{name} is paused, and makes no new clips.", name=name))
    else:
        flash(_("{name} is resumed. A backfill clips what came while it was paused.", name=name))
    return _to_page(path)


@routes.post("/topics/<name>/backfill")
@allow(ANALYST)
def backfill(name: str) -> ResponseReturnValue:
    path = topic_file(name)
    if request.args.get("action") == "stop":
        backfills.stop(centre().home, name)
    elif days := form.requested_backfill():
        form.start_backfill(name, days)
    return _to_page(path)


@routes.post("/topics/<name>/retry")
@allow(ANALYST)
def retry(name: str) -> ResponseReturnValue:
    path = topic_file(name)
    alerts.retry(outbox.topic_key(name))
    return _to_page(path)


@routes.post("/topics/<name>/test-alert")
@allow(ANALYST)
def test_alert(name: str) -> ResponseReturnValue:
    if not alerts.send_test(_row(name).topic):
        flash(_("This topic has nobody to alert."), "warning")
    return _to_page(topic_file(name))


@routes.route("/topics/<path:name>/delete", methods=["GET", "POST"])
@allow(ANALYST)
@drafts.once
def delete(name: str) -> ResponseReturnValue:
    """Of a topic that is deleted already, this erases what was kept. Its name may then be like banka/3."""
    home, store = centre().home, centre().store
    path, count = home.topic_files().get(name), form.clips_under(name)
    if not (path or count):
        abort(404)
    erase = not path or request.form.get("clips") == "erase"
    if erase and not viewer().is_admin:
        abort(403, _("Only an admin may erase clips."))
    if request.method != "POST":
        key = outbox.topic_key(name)
        backlog = outbox.backlog(store, key).get(key)
        return render_template(
            "topic_delete.html", name=name, count=count, backlog=backlog, exists=bool(path)
        )
    if path:
        backfills.forget(home, name)
        removal.delete_topic(path)
    if erase:
        erasure.erase_topic(store, name)
        flash(_("{name} is deleted, with its clips.", name=name))
    else:
        flash(_("{name} is deleted. Its clips are kept.", name=name))
    return redirect(url_for(".listing"), 303)
