"""The API's topics and clips."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.alerts.topics import register, review
from wmspider.errors import WmspiderError
from wmspider.job import Problem
from wmspider.job.topic import Topic
from wmspider.reports.clips import as_json
from wmspider.run.topics.overview import TopicOverview, overview
from wmspider.store import erasure
from wmspider.store.clips import actions, editing, reading
from wmspider.store.clips.actions import Step
from wmspider.store.clips.editing import LONGEST_COMMENT, LONGEST_TAG, MOST_TAGS
from wmspider.store.clips.reading import Clip, Filter, State, Tone
from wmspider.store.database import StoreError
from wmspider.web import concordance
from wmspider.web.api import writing
from wmspider.web.api.paging import Json, page, page_size
from wmspider.web.arguments import LARGEST_ID, refuse, whole_number
from wmspider.web.auth.access import ANALYST, CLIENT, allow, viewer
from wmspider.web.context import centre
from wmspider.web.editor import removal
from wmspider.web.i18n.formatting import zone
from wmspider.web.topics.form import clips_under

routes = Blueprint("clips", __name__)
MOST_REVIEWED = 1000
_BROKEN = re.compile("[\ud800-\udfff]")


def _topic(row: TopicOverview) -> Json:
    """A client is not shown what the agency holds back, nor its jobs and files."""
    summary = {"name": row.name, "clips": row.approved, "clips_url": url_for(".list_clips", topic=row.name)}
    if not viewer().is_staff:
        return summary
    topic = row.topic
    fields: tuple[str, ...] = (
        "boolean",
        "phrases",
        "query",
        "language",
        "jobs",
        "within",
        "once_per",
        "max_age",
    )
    fields += ("review", "paused")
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


def _file(name: str) -> Path:
    return centre().home.topic_files().get(name) or abort(404)


def _saved(path: Path, sent: Json, *, is_new: bool) -> Json:
    home, store = centre().home, centre().store
    register(store, home)
    warnings = writing.save(path, sent, Topic, is_new=is_new)
    register(store, home)
    return one_topic(path.stem) | {"warnings": warnings}


@routes.get("/api/topics/<name>/fields")
@allow(ANALYST)
def fields_of_topic(name: str) -> ResponseReturnValue:
    return writing.fields_of(_file(name), Topic)


@routes.post("/api/topics")
@allow(ANALYST)
def create_topic() -> ResponseReturnValue:
    home, sent = centre().home, writing.body()
    name = writing.new_name(sent, home.topic_files())
    if clips_under(name) and request.args.get("leftovers") != "keep":
        cause = "a deleted topic had it, whose clips may pass on; choose another, or send leftovers=keep"
        writing.reject([Problem("name", cause)], 409)
    return (
        _saved(home.topic_file(name), sent, is_new=True),
        201,
        {"Location": url_for(".one_topic", name=name)},
    )


@routes.patch("/api/topics/<name>")
@allow(ANALYST)
def edit_topic(name: str) -> Json:
    return _saved(_file(name), writing.body(), is_new=False)


@routes.post("/api/topics/<name>/<any(pause, resume):action>")
@allow(ANALYST)
def pause_topic(name: str, action: str) -> Json:
    writing.set_paused(_file(name), action == "pause")
    return one_topic(name)


@routes.delete("/api/topics/<name>")
@allow(ANALYST)
def delete_topic(name: str) -> ResponseReturnValue:
    """A topic that is deleted already can still be erased."""
    store, erases = centre().store, writing.wants_erasure()
    if erases and not viewer().is_admin:
        abort(403, "Only an admin may erase clips.")
    is_left_over = name not in _names() and clips_under(name)
    if not (erases and is_left_over):
        writing.require_unchanged(_file(name))
        removal.delete_topic(_file(name))
    if erases:
        erasure.erase_topic(store, name)
    return "", 204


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


def _clip(clip: Clip) -> Json:
    return as_json(clip) | ({"tags": list(clip.tags)} if viewer().is_staff else {})


@routes.get("/api/clips")
@allow(CLIENT)
def list_clips() -> Json:
    limit, after, oldest_first = page_size(), concordance.requested_cursor(), concordance.wants_oldest_first()
    rows = reading.page_of(centre().store, _requested_filter(), limit + 1, after, oldest_first=oldest_first)
    following = len(rows) > limit and f"{rows[limit - 1].dated_at!r}_{rows[limit - 1].id}"
    return page([_clip(clip) for clip in rows[:limit]], following)


@routes.get("/api/clips/<id:clip_id>")
@allow(CLIENT)
def one_clip(clip_id: int) -> Json:
    (clip,) = reading.by_id(centre().store, [clip_id], viewer().clips) or abort(404)
    return _clip(clip)


def _is_tag(tag: object) -> bool:
    return isinstance(tag, str) and 0 < len(tag) <= LONGEST_TAG and tag == tag.strip() and tag.isprintable()


_REVIEWED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "state": (lambda state: state in list(State), "must be approved, rejected or held"),
    "tone": (lambda tone: tone in [*Tone, None], "must be positive, neutral, negative or null"),
    "tags": (
        lambda tags: isinstance(tags, list) and len(tags) <= MOST_TAGS and all(map(_is_tag, tags)),
        f"must be a list of up to {MOST_TAGS} texts, each of 1 to {LONGEST_TAG} characters",
    ),
    "comment": (
        lambda text: isinstance(text, str) and 0 < len(text) <= LONGEST_COMMENT and not _BROKEN.search(text),
        f"must be a text of 1 to {LONGEST_COMMENT:,} characters",
    ),
}


def _review(ids: list[int], sent: Json) -> int:
    """Returns how many clips changed. If one of them cannot, none does."""
    problems = [Problem(name[:100], "no such field") for name in list(sent)[:20] if name not in _REVIEWED]
    for name in sent.keys() & _REVIEWED.keys() or ["state"]:
        is_valid, rule = _REVIEWED[name]
        if not is_valid(sent.get(name)):
            problems.append(Problem(name, rule))
    if problems:
        writing.reject(problems)
    if unknown := set(ids) - {clip.id for clip in reading.by_id(centre().store, ids)}:
        abort(404, f"There is no clip {min(unknown)}.")
    store, step = centre().store, Step(viewer().name)
    try:
        if "state" in sent:
            review(store, centre().home, ids, State(sent["state"]), step)
    except StoreError:
        raise
    except WmspiderError as error:  # the topic is broken or deleted, so nobody knows whom to alert
        abort(409, str(error))
    if "tone" in sent:
        editing.put(store, ids, "tone", sent["tone"], step)
    if "tags" in sent:
        editing.put(store, ids, "tags", list(dict.fromkeys(sent["tags"])), step)
    if "comment" in sent:
        editing.comment(store, ids, sent["comment"], step)
    return len({action.clip_id for action in actions.of_clips(store, ids) if action.step == step.key})


@routes.patch("/api/clips/<id:clip_id>")
@allow(ANALYST)
def review_clip(clip_id: int) -> Json:
    _review([clip_id], writing.body())
    return one_clip(clip_id)


@routes.post("/api/clips/review")
@allow(ANALYST)
def review_clips() -> Json:
    sent = writing.body()
    ids = sent.pop("ids", None)
    is_list = isinstance(ids, list) and 0 < len(ids) <= MOST_REVIEWED
    if not (is_list and all(type(each) is int and 0 < each <= LARGEST_ID for each in ids)):
        writing.reject([Problem("ids", f"must be a list of 1 to {MOST_REVIEWED:,} ids")])
    return {"changed": _review(sorted(set(ids)), sent)}
