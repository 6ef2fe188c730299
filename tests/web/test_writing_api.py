"""Writing through the API. Every request and answer here is held to the OpenAPI description."""

import re
import tomllib

import jsonschema
import openapi_spec_validator
import pytest

from tests.support import stored
from tests.support.clips import clipped
from tests.support.waiting import dead_url
from tests.web.routes import paths_of
from wmspider.search.topics import TopicSet
from wmspider.store.clips.writing import Policy
from wmspider.store.crawling import runs
from wmspider.web.api.openapi import OPERATIONS

UNDESCRIBED = "describe each route in wmspider/web/api/openapi.py, and its fields in schemas.py"
SECRET = "s3cret-word"


def strict(schema):
    """In which a field that is not described is a fault."""
    if isinstance(schema, list):
        return list(map(strict, schema))
    if not isinstance(schema, dict):
        return schema
    closed = {"additionalProperties": False} if "properties" in schema else {}
    return closed | {name: strict(each) for name, each in schema.items()}


class Api:
    """A program that checks the description as it goes. `used` are the operations that have succeeded."""

    def __init__(self, client, headers=None):
        self.client, self.headers, self.used = client, headers or {}, set()
        self.document = strict(client.get("/api/openapi.json", headers=headers).json)

    def __call__(self, request, sent=None, *, gives=None, **headers):
        method, address = request.split(" ", 1)
        path, _, query = address.partition("?")
        fitting = (
            each for each in self.document["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", each), path)
        )
        template = next(each for each in fitting if method.lower() in self.document["paths"][each])
        operation = self.document["paths"][template][method.lower()]
        assert set(re.findall(r"(\w+)=", query)) <= {each["name"] for each in operation["parameters"]}
        reply = self.client.open(address, method=method, json=sent, headers=self.headers | headers)
        assert reply.status_code == gives if gives else reply.status_code < 300, reply.text
        described = operation["responses"].get(str(reply.status_code))
        if described:
            self.used.add(f"{method} {template}")
            if sent is not None:
                self._check(sent, operation["requestBody"])
        else:
            assert reply.status_code >= 400
        described = described or self.document["components"]["responses"]["Error"]
        if "content" in described:
            self._check(reply.json if reply.is_json else reply.text, described, reply.mimetype)
        self.reply = reply
        return reply.json if reply.is_json else None

    def _check(self, value, described, media_type="application/json"):
        schema = described["content"][media_type]["schema"] | {"components": self.document["components"]}
        faults = [each.message for each in jsonschema.Draft202012Validator(schema).iter_errors(value)]
        assert not faults, UNDESCRIBED

    def refuses(self, request, sent):
        return [each["field"] for each in self(request, sent, gives=422)["problems"]]


@pytest.fixture
def api(client):
    return Api(client)


@pytest.fixture
def analyst(client, as_user):
    return Api(client, as_user("analyst").bearer)


def test_the_description_is_valid_and_has_every_route(client):
    openapi_spec_validator.validate(client.get("/api/openapi.json").json)
    routes = {
        f"{method} {path}"
        for rule in client.application.url_map.iter_rules()
        for path in paths_of(rule, name="{name}", number="{id}", secret="{secret}")
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if path.startswith(("/api/", "/feeds/", "/health"))
    }
    assert routes == set(OPERATIONS), UNDESCRIBED


def test_a_program_can_do_the_whole_day(api, client, db, home):
    job = {"name": "Вести 1", "url": dead_url(), "interval": "10m", "phrases": ["Tadić"], "language": "sr"}
    assert api("POST /api/jobs", job, gives=201)["definition"]["interval"] == 600
    assert api(f"GET {api.reply.location}")["name"] == "Вести 1"
    api("POST /api/jobs", {"name": "news", "url": [dead_url()], "headers": {"X-Key": SECRET}})
    assert api("PATCH /api/jobs/news", {"levels": 3})["definition"]["levels"] == 3
    assert api("GET /api/jobs/news/fields")["secrets"] == ["headers"] and SECRET not in api.reply.text
    assert api("POST /api/jobs/news/pause")["state"] == "paused"
    assert api("POST /api/jobs/news/run", gives=202)["state"] == "queued"
    assert api("POST /api/jobs/news/stop")["state"] == "paused"
    assert api("POST /api/jobs/news/resume")["state"] == "idle"

    topic = {"name": "banka", "boolean": "Tadić NOT oglas", "language": "sr", "alarm": {"language": "sr"}}
    assert api("POST /api/topics", topic, gives=201)["state"] == "ok"
    assert api("PATCH /api/topics/banka", {"review": True, "alarm": None})["definition"]["review"]
    assert api("GET /api/topics/banka/fields")["fields"] == {
        "boolean": "Tadić NOT oglas",
        "language": "sr",
        "review": True,
    }
    assert api("POST /api/topics/banka/pause")["state"] == "paused"
    assert not TopicSet(home, job="news").summaries
    assert api("POST /api/topics/banka/resume")["state"] == "ok"
    assert list(TopicSet(home, job="news").summaries) == ["banka"]

    held = [
        clipped(f"http://a.test/{n}", f"Tadić {n}.", topics=[Policy("banka", review=True)]) for n in range(3)
    ]
    stored.record(db, *held, stored.read("http://a.test/m", "Tadić je stigao."))
    assert api("PATCH /api/clips/1", {"state": "rejected"})["state"] == "rejected"
    assert api("POST /api/clips/review", {"ids": [2, 3, 3], "state": "approved"}) == {"changed": 2}
    assert [each["id"] for each in api("GET /api/clips?topic=banka&order=oldest")["items"]] == [2, 3]
    assert api("GET /api/topics/banka")["clips"] == 2

    client.send("/account/credentials", opens="topic/banka")
    (private,) = re.findall(r"/feeds/private/\w+\.atom", client.get("/account").text)
    api("GET /health", gives=503)
    for path in (key[4:] for key in OPERATIONS.keys() - api.used if key.startswith("GET")):
        name = "banka" if "topics" in path else "news"
        api(f"GET {private if 'secret' in path else path.format(name=name, id=1)}")

    api("DELETE /api/topics/banka", gives=204)
    assert len(api("GET /api/clips?topic=banka")["items"]) == 2
    api("DELETE /api/topics/banka?erase=true")
    api("GET /api/clips?topic=banka", gives=404)
    api("DELETE /api/jobs/news")
    assert len(api("GET /api/mentions?job=news")["items"]) == 1
    api("DELETE /api/jobs/news?erase=true")
    api("GET /api/mentions?job=news", gives=404)
    assert (list(home.job_files()), home.topic_files()) == (["Вести 1"], {})
    assert api.used == set(OPERATIONS), "use each operation here"


def test_an_edit_keeps_the_rest_of_the_file_and_can_insist_on_the_version_it_read(api, workspace):
    path = workspace.job(url=dead_url())
    path.write_text(
        f'# Ours\n{path.read_text()}levels = 2  # enough\n[alarm]\nnotify = "json://u:{SECRET}@127.0.0.1:1"\n'
    )
    before, shown = path.read_text(), api("GET /api/jobs/news/fields")
    version = {"If-Match": api.reply.headers["ETag"]}
    api("PATCH /api/jobs/news", shown["fields"] | {"levels": 3}, **version)
    assert path.read_text() == before.replace("levels = 2", "levels = 3")
    api("PATCH /api/jobs/news", {"levels": 4}, gives=412, **version)
    api("DELETE /api/jobs/news", gives=412, **version)
    api("PATCH /api/jobs/news", {"levels": None, "alarm": {"digest": "hourly"}})
    now = tomllib.loads(path.read_text())
    assert "levels" not in now and now["alarm"].keys() == {"notify", "digest"}


@pytest.mark.parametrize(
    ("sent", "field"),
    [
        ({"levles": 2}, "levles"),
        ({"levels": "many"}, "levels"),
        ({"levels": 10**30}, "levels"),
        ({"levels": [[1]]}, "levels"),
        ({"url": [None]}, "url"),
        ({"url": {"a": "b"}}, "url"),
        ({"url": None}, "url"),
        ({"name": "renamed"}, "name"),
        ({"query": "(a"}, "query"),
        ({"alarm": "a@example.org; /tmp"}, "alarm"),
        ({"alarm": {"location": "../outside"}}, "alarm.location"),
        ({"alarm": {"Location": "../outside"}}, "alarm.Location"),
        ({"alarm.templates": "../var"}, "alarm.templates"),
        ({"url": None, "folder": "../var"}, "folder"),
        ({"cookies": {"a": "${HOME}"}}, "cookies"),
        ({"alarm": {"notify": ["json://127.0.0.1:1/${HOME}"]}}, "alarm.notify"),
        ({"headers": {"X-Key": "••••••••"}}, "headers"),
        ({"url": "http://127.0.0.1:1/elsewhere"}, "headers"),
    ],
)
def test_what_the_form_would_refuse_is_refused_by_field(api, workspace, sent, field):
    path = workspace.job(url=dead_url(), headers={"X-Key": SECRET})
    before = path.read_bytes()
    assert api.refuses("PATCH /api/jobs/news", sent) == [field]
    assert path.read_bytes() == before and SECRET not in api.reply.text


@pytest.mark.parametrize("text", ['a"b', "a\\b", "a\nb = 1", "'''", "a\0b", "a\x7fb", "${HOME}"])
def test_text_cannot_break_out_of_its_field(api, client, workspace, text):
    path = workspace.job(url=dead_url())
    fields = tomllib.loads(path.read_text()).keys()
    assert client.patch("/api/jobs/news", json={"outlet": text}).status_code in (200, 422)
    assert tomllib.loads(path.read_text()).keys() - {"outlet"} == fields


def test_a_body_must_be_a_small_json_object(client):
    def status(data, content_type="application/json"):
        reply = client.post("/api/topics", data=data, content_type=content_type)
        assert reply.json["error"]
        return reply.status_code

    assert [status(each) for each in ("", "{", "[]", "null", "[" * 100_000, b"\xff", "9" * 5000)] == [400] * 7
    assert status(r'{"\ud800": 1}') == 400
    assert status('{"name": "a"}', "text/plain") == 415
    assert status(" " * 2_000_000) == 413


def test_a_name_is_new_and_leads_nowhere_else(api, workspace, db):
    job = {"url": dead_url()}
    for name in ("../x", "topics/x", ".x", "", "x" * 101, "x\n.", 7, None):
        assert api.refuses("POST /api/jobs", job | {"name": name}) == ["name"]
    workspace.job(url=dead_url())
    api("POST /api/jobs", job | {"name": "NEWS"}, gives=409)
    stored.record(db, stored.read("http://a.test/1", "Tadić je stigao."))
    run = runs.start(db, "news")
    api("DELETE /api/jobs/news?erase=true", gives=409)
    runs.finish(db, run, "done", runs.Counts())
    for leftovers, mentions in (("keep", 1), ("erase", 0)):
        api("DELETE /api/jobs/news")
        api("POST /api/jobs", job | {"name": "news"}, gives=409)
        assert api(f"POST /api/jobs?leftovers={leftovers}", job | {"name": "news"})["mentions"] == mentions


def test_a_broken_job_is_not_run_but_can_be_paused_and_mended(api, workspace):
    workspace.job(url=dead_url(), levels="many")
    assert "levels" in api("POST /api/jobs/news/run", gives=409)["error"]
    assert api("POST /api/jobs/news/pause")["state"] == "broken"
    assert api("PATCH /api/jobs/news", {"levels": 1})["state"] == "paused"


def test_a_review_changes_all_of_its_clips_or_none(api, workspace, db):
    workspace.topic("banka")
    stored.record(
        db,
        clipped(
            "http://a.test/1", "Tadić.", topics=[Policy(each, review=True) for each in ("banka", "gone")]
        ),
    )
    api("POST /api/clips/review", {"ids": [1, 99], "state": "approved"}, gives=404)
    api("POST /api/clips/review", {"ids": [1, 2], "state": "approved"}, gives=409)
    for ids in ([], [True], ["1"], [2**70], 1, None, [1] * 1001):
        assert api.refuses("POST /api/clips/review", {"ids": ids, "state": "approved"}) == ["ids"]
    for state in ("done", None, ["approved"]):
        assert api.refuses("PATCH /api/clips/1", {"state": state}) == ["state"]
    assert api.refuses("PATCH /api/clips/1", {"state": "approved", "colour": "red"}) == ["colour"]
    assert len(api("GET /api/clips?state=held")["items"]) == 2


@pytest.mark.parametrize(
    ("sent", "field"),
    [
        ({"alarm": {"location": "saved"}}, "alarm.location"),
        ({"alarm": {"templates": "../../mails"}}, "alarm.templates"),
        ({"alarm": {"notify": "json://127.0.0.1:1"}}, "alarm.notify"),
        ({"alarm": {"notify": None}}, "alarm.notify"),
        ({"alphabet": "../../notes.txt"}, "alphabet"),
        ({"alphabet": "../../Alphabet.txt"}, "alphabet"),
        ({"dictionaries": ["../../notes.txt"]}, "dictionaries"),
        ({"dictionaries": ["../../../outside.dic"]}, "dictionaries"),
        ({"query": None, "graph": "../../var/web.key"}, "graph"),
        ({"query": None, "language": "sr", "boolean": 'graph:"../../notes.txt"'}, "boolean"),
        ({"query": None, "language": "sr", "boolean": 'a OR graph:"../../../outside.grf"'}, "boolean"),
        ({"query": ":../../../outside"}, "query"),
        ({"unitex_folder": "../../var"}, "unitex_folder"),
        ({"repository": "../../.."}, "repository"),
    ],
)
def test_an_analyst_reaches_no_secret_and_no_file_through_a_topic(analyst, workspace, home, sent, field):
    for each in (home.path / "notes.txt", home.path.parent / "outside.dic", home.path.parent / "outside.grf"):
        each.write_text(f"{SECRET}\n")
    (home.path / "Alphabet.txt").symlink_to(home.path / "notes.txt")
    path = workspace.topic("banka", alarm={"notify": [f"json://u:{SECRET}@127.0.0.1:1"]})
    before = path.read_bytes()
    assert analyst.refuses("PATCH /api/topics/banka", sent) == [field]
    assert path.read_bytes() == before and SECRET not in analyst.reply.text


def test_an_analyst_edits_around_what_an_admin_has_set(analyst, workspace, monkeypatch):
    monkeypatch.setenv("HOOK", SECRET)
    alarm = {"notify": ["json://127.0.0.1:1/${HOOK}"], "location": "saved"}
    path = workspace.topic("banka", alarm=alarm)
    shown = analyst("GET /api/topics/banka/fields")
    assert (shown["fields"]["alarm"], shown["secrets"]) == ({"location": "saved"}, ["alarm.notify"])
    analyst("PATCH /api/topics/banka", shown["fields"] | {"query": "kredit"})
    assert tomllib.loads(path.read_text()) == {"query": "kredit", "alarm": alarm}
    analyst("DELETE /api/topics/banka?erase=true", gives=403)


def test_a_deleted_topic_s_client_does_not_get_the_next_of_its_name(analyst, as_user):
    topic = {"name": "banka", "query": "kredit"}
    analyst("POST /api/topics", topic)
    morava = as_user("client", ["banka"])
    assert Api(morava)("GET /api/topics/banka")["clips"] == 0
    analyst("DELETE /api/topics/banka")
    analyst("POST /api/topics", topic)
    assert morava.get("/api/topics/banka").status_code == 404


def test_a_new_topic_does_not_take_over_a_deleted_one_s_clips_unasked(analyst, db):
    topic = {"name": "banka", "query": "Tadić"}
    analyst("POST /api/topics", topic)
    stored.record(db, clipped("http://a.test/1", "Tadić je stigao.", topics=["banka"]))
    analyst("DELETE /api/topics/banka")
    assert "leftovers=keep" in analyst("POST /api/topics", topic, gives=409)["error"]
    assert analyst("GET /api/topics")["items"] == []
    assert analyst("POST /api/topics?leftovers=keep", topic)["clips"] == 1
