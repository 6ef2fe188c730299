"""JSON Schemas of what the API takes and gives."""

from __future__ import annotations

from wmspider.job import Job
from wmspider.job.fields import File, Setting, settings
from wmspider.job.topic import Topic
from wmspider.store.clips.reading import State, Status, Tone
from wmspider.web.api.paging import Json

TEXT: Json = {"type": "string"}
WHOLE: Json = {"type": "integer"}
NUMBER: Json = {"type": "number"}
SWITCH: Json = {"type": "boolean"}
TIME: Json = {"type": "string", "format": "date-time"}
_PUBLISHED: Json = {"type": ["string", "null"], "description": "An ISO 8601 time, or a bare day."}


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def choice(*values: str) -> Json:
    return {"type": "string", "enum": list(map(str, values))}


def many(schema: Json) -> Json:
    return {"type": "array", "items": schema}


def maybe(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}


def each(names: str, schema: Json) -> Json:
    return dict.fromkeys(names.split(), schema)


def record(always: Json, sometimes: Json | None = None) -> Json:
    return {"type": "object", "properties": always | (sometimes or {}), "required": list(always)}


def page_of(name: str, **more: Json) -> Json:
    return record({"items": many(ref(name)), "next": maybe(TEXT)} | more)


def _setting(field: Setting) -> Json:
    """A file is lenient about types, as in one address for a list of them, or 90 for "90s"."""
    kinds = {"switch": ["boolean"], "number": ["number", "string"], "pairs": ["object"]}
    schema: Json = {"type": [*kinds.get(field.kind or "", ["string", "number", "array"]), "null"]}
    schema |= {"title": field.label, "description": field.help, "examples": list(field.choices)}
    return {key: value for key, value in (schema | {"writeOnly": field.is_secret}).items() if value}


def _fields(model: type[File]) -> Json:
    found: Json = {}
    for name, field in settings(model).items():
        table, _dot, inner = name.rpartition(".")
        if table:
            found.setdefault(table, {"type": ["object", "null"], "properties": {}})
        (found[table]["properties"] if table else found)[inner] = _setting(field)
    return found


def _written(kind: str, model: type[File]) -> Json:
    fields = _fields(model)
    return {
        f"New{kind}": record({"name": TEXT}, fields),
        f"{kind}Fields": record({}, fields),
        f"{kind}File": record({"fields": ref(f"{kind}Fields"), "secrets": many(TEXT)}),
    }


def components() -> Json:
    query = {"phrases": many(TEXT), "paused": SWITCH} | each("query graph language", maybe(TEXT))
    source = {"url": many(TEXT), "levels": WHOLE, "interval": NUMBER} | each("folder mailbox", maybe(TEXT))
    topic = {"boolean": maybe(TEXT), "once_per": TEXT, "max_age": NUMBER, "review": SWITCH}
    line = each("left match right sentence", TEXT) | each("output role", maybe(TEXT))
    alerts, warnings = each("alerts_waiting alerts_failed", WHOLE), {"warnings": many(TEXT)}
    sighting = record(each("url title", TEXT) | {"first_seen": TIME, "gone_at": maybe(TIME)})
    return {
        "Error": record({"error": TEXT}, {"problems": many(record({"field": maybe(TEXT), "cause": TEXT}))}),
        "Job": record(
            {
                "name": TEXT,
                "state": choice("running", "queued", "idle", "resting", "paused", "failing", "broken"),
                "error": maybe(TEXT),
                "definition": maybe(record(source | query)),
                **each("mentions unread", WHOLE),
                **alerts,
                **each("active_run last_run", maybe(ref("Run"))),
                "next_run_at": maybe(TIME),
                "overdue": SWITCH,
                "blind": many(record(each("subject symptom cause detail remedy", TEXT) | {"since": TIME})),
            },
            warnings,
        ),
        "Run": record(
            {
                "id": WHOLE,
                "job": TEXT,
                "state": choice("running", "done", "failed", "stopped", "died"),
                "started_at": TIME,
                "finished_at": maybe(TIME),
                "note": maybe(TEXT),
                "counts": record(
                    each("pages unchanged skipped failed unreadable waiting mentions alerts", WHOLE)
                ),
            },
            {"failures": many(record(each("url reason", TEXT)))},
        ),
        "UnreadPage": record(
            each("url reason", TEXT) | {"cause": maybe(TEXT), "tries": WHOLE, "checked_at": maybe(TIME)}
        ),
        "Mention": record(
            {
                **each("id run pages", WHOLE),
                **each("job url title page_url", TEXT),
                **line,
                **each("outlet copy article_copy", maybe(TEXT)),
                "found_at": TIME,
                "published": _PUBLISHED,
                "authors": many(TEXT),
                "read": SWITCH,
            },
            {"sightings": many(sighting)},
        ),
        "Topic": record(
            {"name": TEXT, "clips": WHOLE, "clips_url": TEXT},
            {
                "state": choice("ok", "behind", "paused", "broken"),
                "error": maybe(TEXT),
                "definition": maybe(record(topic | query | each("jobs within", many(TEXT)))),
                **each("held articles_waiting articles_undecided", WHOLE),
                **alerts,
                **warnings,
            },
        ),
        "Clip": record(
            {
                **each("id story", WHOLE),
                **each("topic outlet url title sha256", TEXT),
                **each("found_at copied_at", TIME),
                "published": _PUBLISHED,
                "authors": many(TEXT),
                "state": choice(*State),
                "status": choice(*Status),
                "partial": SWITCH,
                "tone": maybe(choice(*Tone)),
                "mentions": many(record(line)),
            },
            {"tags": many(TEXT)},
        ),
        "Health": record(
            {"ok": SWITCH},
            {
                "scheduler": SWITCH,
                **each("jobs running", WHOLE),
                **each("overdue broken failing blind", many(TEXT)),
                "nodes": {"type": "object", "additionalProperties": SWITCH},
            },
        ),
        **_written("Job", Job),
        **_written("Topic", Topic),
    }
