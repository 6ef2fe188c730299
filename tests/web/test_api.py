import re
from pathlib import Path

import feedparser
import pytest

from tests.support import stored
from tests.support.waiting import dead_url
from tests.web.routes import paths_of
from wmspider.store.crawling import runs

DOCS = Path(__file__).parents[2] / "docs" / "api.md"


@pytest.fixture
def db(store):
    """Each of the two databases."""
    return store


@pytest.fixture(autouse=True)
def news(workspace, db):
    for name in ("news", "news-2", "other"):
        workspace.job(name, url=dead_url())
    for number in range(5):
        stored.record(db, stored.read(f"http://a.test/{number}", f"Rekao je Boris Tadić u {number}."))
        db.clock.now += 0.1


def every(client, path):
    while path:
        page = client.get(path).json
        yield from page["items"]
        path = page["next"]


@pytest.mark.parametrize("path", ["/api/mentions", "/mentions.jsonl"])
def test_a_mistyped_filter_is_refused_rather_than_ignored(client, path):
    statuses = [
        client.get(f"{path}?{query}").status_code for query in ("unread=yes", "order=new", "job=nwes")
    ]
    assert statuses == [400, 400, 404]


def test_an_export_can_start_from_the_oldest(client):
    newest, oldest = (client.get(f"/mentions.jsonl?order={end}").text for end in ("newest", "oldest"))
    assert oldest.splitlines() == newest.splitlines()[::-1] != newest.splitlines()


def test_a_mention_has_its_fixed_fields(client):
    assert client.get("/api/mentions?job=news").json["items"][-1] == {
        "id": 1, "job": "news", "run": 1, "found_at": "2027-01-15T08:00:00Z",
        "url": "http://a.test/0", "title": "Vesti", "page_url": "http://a.test/0",
        "left": "Rekao je ", "match": "Boris Tadić", "right": " u 0.",
        "sentence": "Rekao je Boris Tadić u 0.", "output": None,
        "read": False, "pages": 1, "copy": "/mentions/1/original",
        "role": None, "outlet": "a.test", "published": None, "authors": [], "article_copy": None,
    }  # fmt: skip


def test_every_list_is_paged(client):
    assert [job["name"] for job in every(client, "/api/jobs?limit=1")] == ["news", "news-2", "other"]
    assert [run["id"] for run in every(client, "/api/runs?job=news&limit=2")] == [5, 4, 3, 2, 1]
    assert [each["id"] for each in every(client, "/api/mentions?limit=2")] == [5, 4, 3, 2, 1]
    assert [each["id"] for each in every(client, "/api/mentions?limit=2&order=oldest")] == [1, 2, 3, 4, 5]
    assert client.get("/api/mentions?job=other").json == {"items": [], "next": None}


@pytest.mark.parametrize(
    "wanted",
    ["role=lead", "outlet=b.test", "author=Ana", "published_since=2026-12-01", "published_until=2026-12-01"],
)
def test_the_next_page_keeps_a_filter_on_the_article(client, db, wanted):
    for n in range(3):
        facts = {"authors": ("Ana Lipić",), "published": "2026-12-01", "title": f"Vest {n}"}
        stored.record(db, stored.article(f"http://b.test/{n}", ("lead", f"Tadić dolazi {n}. put."), **facts))
    found = every(client, f"/api/mentions?limit=1&{wanted}")
    assert [each["url"] for each in found] == [f"http://b.test/{n}" for n in (2, 1, 0)]


@pytest.mark.parametrize(
    ("since", "count"), [("2027-01-15T08:00:00Z", 5), ("2027-01-15T09:00:00.25+01:00", 2), ("2027-01-17", 0)]
)
def test_mentions_since_a_time(client, since, count):
    assert len(client.get(f"/api/mentions?since={since}").json["items"]) == count


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/mentions?job=nwes", 404),
        ("/api/runs/99", 404),
        ("/api/nothing", 404),
        ("/feeds/nwes.atom", 404),
        ("/api/mentions?limit=1001", 400),
        ("/api/mentions?after=x", 400),
        ("/api/mentions?since=yesterday", 400),
    ],
)
def test_a_bad_request_gets_an_error_in_json(client, path, status):
    reply = client.get(path)
    assert (reply.status_code, list(reply.json)) == (status, ["error"])


def test_a_run_lists_its_failed_pages(client, db):
    run = runs.start(db, "other")
    runs.beat(db, run, runs.Counts(failed=1), [("http://a.test/x", "HTTP 404")])
    assert client.get(f"/api/runs/{run.id}").json["failures"] == [
        {"url": "http://a.test/x", "reason": "HTTP 404"}
    ]
    assert client.get("/api/jobs/other").json["active_run"]["counts"]["failed"] == 1


def test_the_feed_is_valid_atom_with_lasting_ids(client):
    reply = client.get("/feeds/news.atom")
    feed = feedparser.parse(reply.data)
    assert (feed.version, feed.bozo, feed.entries[0].link) == ("atom10", 0, "http://a.test/4")
    assert "<strong>Boris Tadić</strong>" in feed.entries[0].content[0].value
    elsewhere = feedparser.parse(client.get("/feeds/news.atom", headers={"Host": "127.0.0.1"}).data)
    assert len({entry.id for entry in feed.entries + elsewhere.entries}) == 5
    assert client.get("/feeds/news.atom", headers={"If-None-Match": reply.headers["ETag"]}).status_code == 304
    assert feedparser.parse(client.get("/feeds/other.atom").data).bozo == 0


def test_every_route_and_field_is_documented(client):
    def names(value):
        for name, inner in value.items() if isinstance(value, dict) else ():
            yield from (name, *names(inner[0] if isinstance(inner, list) and inner else inner))

    docs = DOCS.read_text("utf-8")
    for rule in client.application.url_map.iter_rules():
        if rule.endpoint.startswith(("api.", "feeds.")):
            for path in paths_of(rule, name="NAME", secret="SECRET", number="ID"):
                assert path in docs
    for path in ("/api/jobs", "/api/runs/1", "/api/mentions/1", "/health"):
        assert {
            name for name in names(client.get(path).json) if not re.search(f'[`"]{name}[`"]', docs)
        } == set()
