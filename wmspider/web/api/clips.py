"""The API's topics and clips."""

from __future__ import annotations

from flask import Blueprint, abort, request, url_for

from wmspider.reports.clips import as_json
from wmspider.run.topics.overview import TopicOverview, overview
from wmspider.store.clips import reading
from wmspider.store.clips.reading import Filter, State
from wmspider.web import concordance
from wmspider.web.api.paging import Json, page, page_size
from wmspider.web.arguments import refuse, whole_number
from wmspider.web.auth.access import CLIENT, allow, viewer
from wmspider.web.context import centre
from wmspider.web.i18n.formatting import zone

routes = Blueprint("clips", __name__)


def _topic(row: TopicOverview) -> Json:
    """A client is not shown what the agency holds back, nor its jobs and files."""
    summary = {"name": row.name, "clips": row.approved, "clips_url": url_for(".list_clips", topic=row.name)}
    if not viewer().is_staff:
        return summary
    topic = row.topic
    fields = ("boolean", "phrases", "query", "language", "jobs", "within", "once_per", "max_age", "review")
    definition = topic and {name: getattr(topic, name) for name in fields} | {
        "graph": topic.graph and str(topic.graph)
    }
    return summary | {
        "state": row.state,
        "error": row.error,
        "definition": definition,
        "held": row.held,
        "alerts_waiting": row.alerts.waiting,
        "alerts_failed": row.alerts.failed,
        "articles_waiting": row.articles.waiting,
        "articles_undecided": row.articles.undecided,
    }


def _names() -> list[str]:
    return list(filter(viewer().sees, centre().home.topic_files()))


@routes.get("/api/topics")
@allow(CLIENT)
def list_topics() -> Json:
    limit, after = page_size(), request.args.get("after", "")
    names = sorted(name for name in _names() if name > after)
    rows = sorted(overview(centre().home, centre().store, names[:limit]), key=lambda row: row.name)
    return page([_topic(row) for row in rows], len(names) > limit and names[limit - 1])


@routes.get("/api/topics/<name>")
@allow(CLIENT)
def one_topic(name: str) -> Json:
    (row,) = overview(centre().home, centre().store, {name}.intersection(_names())) or abort(404)
    return _topic(row)


def _requested_filter() -> Filter:
    name, state = request.args.get("topic", "").replace("\0", ""), request.args.get("state") or State.APPROVED
    if state not in (*State, "all"):
        refuse("state")
    its = Filter([name], tuple(State)).within(viewer().clips)
    # A deleted topic's clips can still be read.
    if name and name not in _names() and not reading.page_of(centre().store, its, 1):
        abort(404)
    since, until = concordance.requested_period()
    states = tuple(State) if state == "all" else [state]
    return Filter([name] if name else None, states, since, until, whole_number("story"), zone()).within(
        viewer().clips
    )


@routes.get("/api/clips")
@allow(CLIENT)
def list_clips() -> Json:
    limit, after, oldest_first = page_size(), concordance.requested_cursor(), concordance.wants_oldest_first()
    rows = reading.page_of(centre().store, _requested_filter(), limit + 1, after, oldest_first=oldest_first)
    following = len(rows) > limit and f"{rows[limit - 1].dated_at!r}_{rows[limit - 1].id}"
    return page([as_json(clip) for clip in rows[:limit]], following)


@routes.get("/api/clips/<id:clip_id>")
@allow(CLIENT)
def one_clip(clip_id: int) -> Json:
    (clip,) = reading.by_id(centre().store, [clip_id], viewer().clips) or abort(404)
    return as_json(clip)
