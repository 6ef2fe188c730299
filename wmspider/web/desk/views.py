"""The queue of clips with its reading pane, saved copies, and the charts."""

from __future__ import annotations

import io
from dataclasses import replace
from datetime import timedelta
from html import escape
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from wmspider.alerts.topics import register
from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.run.topics import adding
from wmspider.store import StoreError
from wmspider.store.clips import actions, by_hand, changes, figures, reading
from wmspider.store.clips.actions import Step
from wmspider.store.clips.figures import Counts
from wmspider.store.clips.reading import TONES, Clip, Filter, State
from wmspider.store.findings import mentions
from wmspider.text.diff import word_diff
from wmspider.web import bounded, concordance
from wmspider.web.arguments import back, refuse, whole_number
from wmspider.web.auth.access import ANALYST, CLIENT, allow, viewer
from wmspider.web.context import centre
from wmspider.web.desk import acting, choosing, showing
from wmspider.web.desk.charts import timeline
from wmspider.web.desk.choosing import Link
from wmspider.web.editor.inputs import with_scheme
from wmspider.web.i18n import _, _n, cause
from wmspider.web.i18n.formatting import midnight, today, zone
from wmspider.web.mentions import copies

routes = Blueprint("desk", __name__, template_folder="templates")
routes.add_app_template_global(word_diff)
PAGE = 50
MOST_CHOSEN = 500
_MOST_BARS = 12
_RECENT = 30  # days
_SECONDS = 120  # a large dictionary is compiled on first use
_TABS = {"held": [State.HELD], "approved": [State.APPROVED], "rejected": [State.REJECTED]}
_TABS["all"] = [State.HELD, State.APPROVED]


@routes.context_processor
def _for_templates() -> dict[str, Any]:
    return {"TONES": TONES, "Link": Link, "as_typed": acting.as_typed}


def _seen() -> int:
    """Read it before the clips, so that it never claims more than the page shows."""
    return actions.latest(centre().store) if viewer().is_staff else 0


def _overview() -> dict[str, Any]:
    """The filter, the chosen tab, and the counts beside the tabs and the topics."""
    store, names = centre().store, choosing.topic_names()
    wanted, waiting = choosing.requested(names), {}
    counts = {"approved": Counts(store, wanted).total().clips}
    if viewer().is_staff:
        waiting = Counts(store, replace(wanted, topics=None, states=[State.HELD])).by("topic")
        chosen = waiting.keys() if wanted.topics is None else waiting.keys() & wanted.topics
        counts["held"] = sum(waiting[name].clips for name in chosen)
        counts["all"] = counts["held"] + counts["approved"]
    tab = choosing.text("state", *_TABS) or ("held" if counts.get("held") else "approved")
    tab = tab if viewer().is_staff else "approved"
    wanted = replace(wanted, states=_TABS[tab]).within(viewer().clips)
    return {"names": names, "wanted": wanted, "tab": tab, "counts": counts, "waiting": waiting}


def _desk(seen: int, clips: list[Clip], current: Clip | None, **values: Any) -> str:
    pane = showing.pane(current) if current else {"row": None}
    tags = Counts(centre().store, Filter(since=midnight(today() - timedelta(_RECENT)), zone=zone()))
    return render_template(
        "desk.html",
        seen=seen,
        stories=showing.by_story(clips),
        tags=list(tags.by("tag", 50)) if viewer().is_staff else [],
        **pane,
        **values,
    )


@routes.get("/clips")
@allow(CLIENT)
def queue() -> str:
    seen, overview, store = _seen(), _overview(), centre().store
    overview["last"] = reading.last_id(store) if viewer().is_staff else 0
    clips = reading.page_of(store, overview["wanted"], PAGE + 1, concordance.requested_cursor())
    following = len(clips) > PAGE and f"{clips[PAGE - 1].dated_at!r}_{clips[PAGE - 1].id}"
    recent = None
    if not viewer().is_staff and not request.args.keys() - {"topic"}:
        first = today() - timedelta(_RECENT - 1)
        days = Counts(store, replace(overview["wanted"], since=midnight(first))).days()
        recent = timeline(days, first, today())
    values = {"following": following, "recent": recent, "is_single": False}
    return _desk(seen, clips[:PAGE], next(iter(clips), None), **values, **overview)


@routes.get("/clips/<id:clip_id>")
@allow(CLIENT)
def clip(clip_id: int) -> str:
    seen, found = _seen(), choosing.clip_or_404(clip_id)
    return _desk(seen, showing.story_of(found), found, following=None, recent=None, is_single=True)


@routes.get("/clips/<id:clip_id>/pane")
@allow(CLIENT)
def pane(clip_id: int) -> str:
    return render_template("pane.html", seen=_seen(), **showing.pane(choosing.clip_or_404(clip_id)))


def _chosen() -> list[Clip]:
    ids = request.values.getlist("id")
    if len(ids) > MOST_CHOSEN or not all(each.isdecimal() and len(each) < 19 for each in ids):
        refuse("id")
    return reading.by_id(centre().store, list(set(map(int, ids))), viewer().clips)


@routes.get("/clips/rows")
@allow(ANALYST)
def rows() -> str:
    """These clips as they are now, and the counts: a page keeps up with the other analysts by it."""
    seen, overview = _seen(), _overview()
    newest = reading.page_of(centre().store, overview["wanted"], PAGE)
    last = max((each.id for each in newest), default=0)
    return render_template("rows.html", seen=seen, rows=showing.rows(_chosen()), last=last, **overview)


@routes.post("/clips/act")
@allow(ANALYST)
def act() -> ResponseReturnValue:
    step = Step(viewer().name, whole_number("seen"))
    try:
        done = acting.perform(request.form.get("do", ""), _chosen(), step)
    except StoreError:
        raise
    except WmspiderError as refusal:
        done = acting.Done(cause(str(refusal)), kind="error")
    if contested := {each.clip_id for each in step.conflicts}:
        names = ", ".join(sorted({each.actor or _("the command line") for each in step.conflicts}))
        note = _n(
            "{n} clip was left alone, because it was just changed by {names}.",
            "{n} clips were left alone, because they were just changed by {names}.",
            len(contested),
            names=names,
        )
        done = done.warning(note)
    if "X-Live" in request.headers:
        return done._asdict() | {"can_undo": bool(actions.of_step(centre().store, step.key))}
    flash(done.message, done.kind or "info")
    return back(url_for(".queue"))


@routes.route("/clips/add", methods=["GET", "POST"])
@allow(ANALYST)
def add() -> ResponseReturnValue:
    home, store, names, error = centre().home, centre().store, choosing.topic_names(), None
    topic, url = request.values.get("topic", ""), request.values.get("url", "").replace("\0", "").strip()
    if request.method == "POST":
        try:
            if topic not in names or not url:
                raise WmspiderError(_("Choose a topic, and give the article's address."))
            register(store, home)
            database = store.url.render_as_string(hide_password=False)
            asked = (home, database, topic, with_scheme(url), viewer().is_admin)
            added = adding.add(store, bounded.call(_SECONDS, adding.read, *asked), viewer().name)
        except StoreError:
            raise
        except WmspiderError as refusal:
            error = cause(str(refusal))
        else:
            if not added.is_new:
                flash(_("This article already has a clip in the topic. It was left as it is."), "warning")
            elif added.holds:
                flash(_("The article was added."), "info")
            else:
                flash(_("The article was added, although the topic's query does not find it."), "warning")
            if added.is_new and by_hand.is_silent(store, added.clip_id):
                flash(_("It is too old for the topic's alerts, so none will be sent."), "warning")
            return redirect(url_for(".clip", clip_id=added.clip_id), 303)
    page = render_template("missed.html", names=names, topic=topic, url=url, error=error)
    return page, 422 if error else 200


@routes.get("/clips/<id:clip_id>/copies")
@allow(CLIENT)
def compare(clip_id: int) -> str:
    """The clip's copy beside that of a change, by default the latest."""
    found, asked = choosing.clip_or_404(clip_id), whole_number("change")
    history = changes.of_clip(centre().store, clip_id)
    change = next((each for each in reversed(history) if asked in (None, each.id)), None)
    pages = reading.copies_of(centre().store, found)
    return render_template("copies.html", clip=found, changes=history, change=change, copies=pages)


@routes.get("/clips/<id:clip_id>/<any(copy, original):form>")
@allow(CLIENT)
def copy(clip_id: int, form: str) -> ResponseReturnValue:
    """The copy of a `page` of the clip, or of a `change`: made harmless, or as it was served."""
    store, found = centre().store, choosing.clip_or_404(clip_id)
    digests = {n: each.copy for n, each in enumerate(reading.copies_of(store, found), 1)}
    digest = digests.get(whole_number("page") or 1)
    if (change := whole_number("change")) is not None:
        digest = next((each.copy for each in changes.of_clip(store, clip_id) if each.id == change), None)
    saved = mentions.copy(store, digest or "") or abort(404)
    if form == "original":
        name = f"clip-{clip_id}{saved.extension}"
        body = io.BytesIO(saved.body)
        response = send_file(body, "application/octet-stream", as_attachment=True, download_name=name)
        response.headers["Content-Security-Policy"] = "sandbox allow-downloads; default-src 'none'"
        return response
    if not copies.has_layout(saved):
        page = "".join(f"<p>{escape(text)}</p>" for text in copies.texts(saved))
        saved = Copy(page.encode(errors="replace"), "text/html", ".html", "utf-8")
    return copies.layout(saved), {"Content-Security-Policy": copies.POLICY}


@routes.get("/charts")
@allow(CLIENT)
def charts() -> str:
    """With no `since` at all, of the last 30 days. An empty one is all time."""
    store, names, now = centre().store, choosing.topic_names(), today()
    wanted, since, until = choosing.requested(names), choosing.day("since"), choosing.day("until")
    if "since" not in request.args:
        since = max((until or now) - timedelta(_RECENT - 1), choosing.FIRST_DAY)
        wanted = replace(wanted, since=midnight(since))
    most = None if request.args.get("whole") else _MOST_BARS
    found = figures.of(store, wanted, most and most + 1)
    first, last = since or min(found.days, default=now), until or max([now, *found.days])
    return render_template(
        "charts.html",
        names=names,
        wanted=wanted,
        since=since,
        found=found,
        most=most,
        timeline=timeline(found.days, first, last, choosing.text("by", "day", "week", "month")),
        starts={days: now - timedelta(days - 1) for days in (7, 30, 90, 365)},
    )
