"""The API's OpenAPI description. The roles in it come from the routes themselves."""

from __future__ import annotations

import re
from http import HTTPStatus
from typing import NamedTuple

from flask import current_app, request

from wmspider import __version__
from wmspider.store.clips.reading import State, Tone
from wmspider.web.api import schemas
from wmspider.web.api.clips import MOST_REVIEWED
from wmspider.web.api.paging import Json
from wmspider.web.api.schemas import SWITCH, TEXT, WHOLE, choice, each, many, maybe, page_of, record, ref
from wmspider.web.auth import access


class Operation(NamedTuple):
    """`gives` and `takes` are the schemas of the bodies, and `query` has those of the parameters."""

    name: str
    summary: str
    gives: Json | None
    query: Json | None = None
    takes: Json | None = None
    status: int = 200


_PAGING = {"limit": WHOLE | {"minimum": 1, "maximum": 1000, "default": 100}, "after": TEXT}
_BY_TIME = _PAGING | each("since until", TEXT) | {"order": choice("newest", "oldest")}
_OF_MENTIONS = _BY_TIME | each("job text role outlet author published_since published_until", TEXT)
_OF_CLIPS = _BY_TIME | {"topic": TEXT, "state": choice(*State, "all"), "story": WHOLE}
_REVIEW = {"state": choice(*State), "tone": maybe(choice(*Tone)), "tags": many(TEXT), "comment": TEXT}
_IDS = {"ids": many(WHOLE) | {"minItems": 1, "maxItems": MOST_REVIEWED}}
_JOB, _TOPIC, _ERASE = ref("Job"), ref("Topic"), {"erase": SWITCH}
_ATOM: Json = {"type": "string", "contentMediaType": "application/atom+xml"}

# fmt: off
OPERATIONS = {
    "GET /api/jobs": Operation("listJobs", "List the jobs, by name", page_of("Job"), _PAGING),
    "POST /api/jobs": Operation(
        "createJob", "Create a job", _JOB, {"leftovers": choice("keep", "erase")}, ref("NewJob"), 201),
    "GET /api/jobs/{name}": Operation("getJob", "Get a job", _JOB),
    "PATCH /api/jobs/{name}": Operation(
        "editJob", "Set a job's fields; null unsets one", _JOB, takes=ref("JobFields")),
    "DELETE /api/jobs/{name}": Operation(
        "deleteJob", "Delete a job, and with `erase` its mentions", None, _ERASE, status=204),
    "GET /api/jobs/{name}/fields": Operation(
        "getJobFields", "Get what a job's file sets, without its secrets", ref("JobFile")),
    "GET /api/jobs/{name}/pages": Operation(
        "listUnreadPages", "List the pages that a job has not read",
        page_of("UnreadPage", counts={"type": "object", "additionalProperties": WHOLE}),
        _PAGING | {"reason": many(TEXT)}),
    "POST /api/jobs/{name}/pause": Operation("pauseJob", "Start no more runs", _JOB),
    "POST /api/jobs/{name}/resume": Operation("resumeJob", "Run at the job's interval again", _JOB),
    "POST /api/jobs/{name}/run": Operation("runJob", "Ask for a run, even of a paused job", _JOB, status=202),
    "POST /api/jobs/{name}/stop": Operation("stopJob", "Stop the run under way", _JOB, status=202),
    "GET /api/runs": Operation("listRuns", "List the runs", page_of("Run"), _PAGING | {"job": TEXT}),
    "GET /api/runs/{id}": Operation("getRun", "Get a run, with its failed pages", ref("Run")),
    "GET /api/mentions": Operation(
        "listMentions", "List the jobs' mentions", page_of("Mention"),
        _OF_MENTIONS | {"unread": SWITCH, "run": WHOLE}),
    "GET /api/mentions/{id}": Operation("getMention", "Get a mention, with its pages", ref("Mention")),
    "GET /api/topics": Operation("listTopics", "List the topics, by name", page_of("Topic"), _PAGING),
    "POST /api/topics": Operation(
        "createTopic", "Create a topic", _TOPIC, {"leftovers": choice("keep")}, ref("NewTopic"), 201),
    "GET /api/topics/{name}": Operation("getTopic", "Get a topic", _TOPIC),
    "PATCH /api/topics/{name}": Operation(
        "editTopic", "Set a topic's fields; null unsets one", _TOPIC, takes=ref("TopicFields")),
    "DELETE /api/topics/{name}": Operation(
        "deleteTopic", "Delete a topic; an admin may `erase` its clips", None, _ERASE, status=204),
    "GET /api/topics/{name}/fields": Operation(
        "getTopicFields", "Get what a topic's file sets, without its secrets", ref("TopicFile")),
    "POST /api/topics/{name}/pause": Operation("pauseTopic", "Make no more clips", _TOPIC),
    "POST /api/topics/{name}/resume": Operation("resumeTopic", "Make clips again", _TOPIC),
    "GET /api/clips": Operation("listClips", "List clips, by default approved", page_of("Clip"), _OF_CLIPS),
    "GET /api/clips/{id}": Operation("getClip", "Get a clip", ref("Clip")),
    "PATCH /api/clips/{id}": Operation("reviewClip", "Review a clip", ref("Clip"), takes=record({}, _REVIEW)),
    "POST /api/clips/review": Operation(
        "reviewClips", "Review many clips", record({"changed": WHOLE}), takes=record(_IDS, _REVIEW)),
    "GET /api/openapi.json": Operation("getDescription", "Get this description", {"type": "object"}),
    "GET /feeds/{name}.atom": Operation("getJobFeed", "A job's mentions, as Atom", _ATOM, {"after": TEXT}),
    "GET /feeds/topics/{name}.atom": Operation(
        "getTopicFeed", "A topic's approved clips, as Atom", _ATOM, {"after": TEXT}),
    "GET /feeds/private/{secret}.atom": Operation(
        "getPrivateFeed", "The feed that a private address opens", _ATOM, {"after": TEXT}),
    "GET /health": Operation("getHealth", "Whether all is well; staff also get the details", ref("Health")),
}
# fmt: on
_WHO = {None: "anybody", "client": "clients and staff", "analyst": "analysts and admins", "admin": "admins"}


def _content(schema: Json) -> Json:
    return {"content": {schema.get("contentMediaType", "application/json"): {"schema": schema}}}


def _described(method: str, path: str, operation: Operation) -> Json:
    endpoint = current_app.url_map.bind("").match(re.sub(r"\{\w+\}", "1", path), method)[0]
    role = access.needed(endpoint, method)
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": WHOLE if name == "id" else TEXT}
        for name in re.findall(r"\{(\w+)\}", path)
    ]
    parameters += [
        {"name": name, "in": "query", "schema": its} for name, its in (operation.query or {}).items()
    ]
    if method in ("PATCH", "DELETE") and "{name}" in path:
        parameters.append({"name": "If-Match", "in": "header", "schema": TEXT})
    answer = {"description": HTTPStatus(operation.status).phrase}
    answer |= _content(operation.gives) if operation.gives else {}
    responses = {str(operation.status): answer, "default": {"$ref": "#/components/responses/Error"}}
    if path == "/health":
        responses["503"] = answer | {"description": "No scheduler is running, or a job is overdue"}
    described: Json = {
        "operationId": operation.name,
        "summary": operation.summary,
        "description": f"For {_WHO[role]}.",
        "parameters": parameters,
        "responses": responses,
    }
    if operation.takes:
        described["requestBody"] = {"required": True} | _content(operation.takes)
    return described if role else described | {"security": [{}, {"token": []}, {"password": []}]}


def document() -> Json:
    paths: Json = {}
    for key, operation in OPERATIONS.items():
        method, path = key.split()
        paths.setdefault(path, {})[method.lower()] = _described(method, path, operation)
    return {
        "openapi": "3.1.0",
        "info": {"title": "wmspider", "version": __version__},
        "servers": [{"url": request.script_root or "/"}],
        "security": [{"token": []}, {"password": []}],
        "paths": paths,
        "components": {
            "schemas": schemas.components(),
            "responses": {"Error": {"description": "The cause, in words"} | _content(ref("Error"))},
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "password": {"type": "http", "scheme": "basic"},
            },
        },
    }
