"""Every route against every role. They come from the route table, so a new one is tested unasked."""

from urllib.parse import urlsplit

import lxml.html
import pytest

from tests.support import stored
from tests.support.clips import clipped
from tests.support.waiting import dead_url
from tests.web.routes import every_route
from wmspider.store import StoreError
from wmspider.store.accounts.roles import Role
from wmspider.store.clips import reading
from wmspider.store.clips.reading import State
from wmspider.store.clips.review import decide
from wmspider.store.clips.writing import Policy
from wmspider.web.auth import access

UNDECIDED = """say who may use these routes: under @routes.…, put @allow(ADMIN), @allow(ANALYST) or
@allow(CLIENT) from wmspider.web.auth.access. Until then they are for admins alone"""
ANYBODY = {"static", "session.login", "session.preferences", "api.health", "feeds.private"}
CLIENTS_CHANGE = {"session.logout", "users.account", "users.issue_own", "users.revoke"}
# Whoever changes a job can make the server fetch any address and read its files.
ADMINS_READ = ("/users", "/new", "/workbench", "/jobs/news/edit", "/jobs/news/text", "/jobs/news/copy")
ADMINS_READ += ("/jobs/news/delete", "/jobs/news/runs/1.log", "/api/jobs/news/fields")
ADMINS_CHANGE = (*ADMINS_READ, "/jobs/", "/api/jobs")
OF_JOBS = ("/jobs/", "/mentions", "/api/jobs", "/api/runs", "/api/mentions", "/feeds/news.atom")
# All that the client "morava" must not learn of has this in it.
HIDDEN = "tajn"
REPRINTED = (
    "Boris Tadić je u ponedeljak otvorio novu poslovnicu u Kragujevcu i najavio povoljnije kredite za mala "
    "preduzeća, poljoprivrednike i mlade bračne parove, koji će biti dostupni već od početka sledeće godine."
)


@pytest.fixture
def agency(workspace, db, as_user):
    """Two clients, whose clips share a story. The first also has one that is held and one rejected."""
    workspace.job("tajni-posao", url=dead_url())
    workspace.topic("banka", jobs=["tajni-posao"], alarm={"email": "tajna@example.org"})
    workspace.topic("tajna-tema", query="tajno")
    as_user("client", ["tajna-tema"], "tajni klijent")
    stored.record(
        db,
        clipped("http://a.test/1", REPRINTED, topics=["banka"], title="Otvorena poslovnica"),
        clipped("http://tajni-list.test/2", REPRINTED, topics=["tajna-tema"], title="Tajni naslov"),
        clipped("http://tajni-list.test/3", "Tadić tajno čeka.", topics=[Policy("banka", review=True)]),
        clipped("http://tajni-list.test/4", "Tadić tajno ode.", topics=["banka"]),
        stored.read("http://tajni-list.test/5", "Tadić je tajno pomenut."),
        job="tajni-posao",
    )
    decide(db, Policy("banka"), [4], State.REJECTED)
    clips = reading.by_id(db, [1, 2, 3, 4])
    assert [clip.state for clip in clips] == ["approved", "approved", "held", "rejected"]
    assert clips[0].story_id == clips[1].story_id
    return as_user("client", ["banka"], "morava")


def decisions(client):
    with client.application.app_context():
        return [(*route, access.needed(*route[:2])) for route in every_route(client)]


def test_every_route_says_who_may_use_it(client):
    with client.application.app_context():
        undecided = {endpoint for endpoint, _, _ in every_route(client) if not access.declared(endpoint)}
    assert not undecided, f"{sorted(undecided)}: {UNDECIDED}"


def test_what_is_declared_keeps_to_the_roles(client):
    for endpoint, method, path, role in decisions(client):
        is_change, route = method not in access.READING, f"{method} {path}"
        assert (role is None) == (endpoint in ANYBODY), f"{route}: only ANYBODY is public"
        if is_change and role is Role.CLIENT:
            assert endpoint in CLIENTS_CHANGE, f"{route}: a client only reads; use changes=ANALYST"
        if path.startswith(ADMINS_CHANGE if is_change else ADMINS_READ):
            assert role is Role.ADMIN, f"{route} is for admins"
        if path.startswith(OF_JOBS):
            assert role is not Role.CLIENT, f"{route}: a client learns nothing of jobs"


@pytest.mark.parametrize("by_token", [False, True])
@pytest.mark.parametrize("role", Role)
def test_a_role_is_let_through_exactly_where_it_is_declared(client, as_user, role, by_token):
    theirs = as_user(role)
    # A change that comes from another site is stopped right after the role is checked, so nothing is done.
    headers = {"Sec-Fetch-Site": "cross-site"} | (theirs.bearer if by_token else {})
    for _, method, path, needed in decisions(client):
        if method not in ("HEAD", "OPTIONS") and path != "/":
            reply = (client if by_token else theirs).open(path, method=method, headers=headers)
            is_refused = reply.status_code == 403 and "Your account may not" in reply.text
            assert is_refused == bool(needed and not theirs.user.has(needed)), f"{method} {path}"
            assert reply.status_code != 401 and not (reply.location or "").startswith("/login")


def test_a_route_that_declares_nothing_is_an_admin_s(home, db, as_user):
    from tests.web.conftest import client_of

    later = client_of(home, db)
    later.application.add_url_rule("/later", "later", lambda: "secret")
    statuses = [later.get("/later", headers=as_user(role).bearer).status_code for role in Role]
    assert statuses == [403, 403, 200]


def open_to_clients(client, **values):
    with client.application.app_context():
        routes = [each for each in every_route(client, **values) if each[1] == "GET" and each[0] != "static"]
        return [path for endpoint, _, path in routes if access.needed(endpoint, "GET") in (None, Role.CLIENT)]


def test_a_client_reads_its_own_approved_clips_and_nothing_else(agency):
    seen = b""
    for query in ("", "?topic=banka", "?state=all", "?state=held", "?state=rejected", "?story=1"):
        for path in open_to_clients(agency, name="banka"):
            reply = agency.get(path + query, follow_redirects=True)
            assert HIDDEN.encode() not in reply.data.lower(), f"{path}{query}: read within viewer().clips"
            seen += reply.data
    assert b"Otvorena poslovnica" in seen
    assert [each["id"] for each in agency.get("/api/clips?state=all").json["items"]] == [1]
    assert agency.get("/api/topics").json["items"] == [
        {"name": "banka", "clips": 1, "clips_url": "/api/clips?topic=banka"}
    ]
    assert agency.get("/health").json == {"ok": False}


@pytest.mark.parametrize(("name", "number"), [("tajna-tema", 2), ("tajni-posao", 3), ("Tajna-tema", 4)])
def test_to_a_client_what_is_another_s_looks_like_what_does_not_exist(agency, name, number):
    def answers(name, number):
        found = {}
        paths = [path for _, method, path in every_route(agency, name=name, number=number) if method == "GET"]
        asked = [
            f"{path}?{key}={name}"
            for path in open_to_clients(agency, name="banka")
            for key in ("topic", "job")
        ]
        for at, path in enumerate(each for each in paths + asked if name in each or f"/{number}" in each):
            reply = agency.get(path)
            page = lxml.html.fromstring(reply.text) if reply.mimetype == "text/html" else None
            text = reply.data.decode(errors="replace") if page is None else page.text_content()
            found[at, path.replace(name, "NAME").replace(str(number), "ID")] = (
                reply.status_code,
                text.replace(name, "NAME")
                if reply.status_code != 200
                else HIDDEN in text.replace(name, "").lower(),
            )
        return found

    assert answers(name, number) == answers("nepoznato", 987)


@pytest.mark.parametrize("role", ["client", "analyst"])
def test_no_page_links_to_where_its_viewer_is_refused(agency, as_user, client, role):
    theirs = agency if role == "client" else as_user(role)
    urls, pages = client.application.url_map.bind("localhost"), 0
    paths = {path for name in ("banka", "tajni-posao") for _, _, path in every_route(client, name=name)}
    for path in sorted(paths):
        if (reply := theirs.get(path)).mimetype == "text/html" and reply.status_code == 200:
            page, pages = lxml.html.fromstring(reply.text), pages + 1
            links = [("GET", href) for href in page.xpath("//a/@href")]
            links += [(form.method, form.action) for form in page.forms if form.action]
            for method, link in (each for each in links if each[1].startswith("/") and each[1] != "/"):
                with client.application.app_context():
                    needed = access.needed(urls.match(urlsplit(link).path, method)[0], method)
                assert not needed or theirs.user.has(needed), f"{path} shows {link}: hide it with may()"
    assert pages >= (1 if role == "client" else 5)


def test_a_client_starts_on_a_page_of_its_own(agency):
    assert agency.get("/", follow_redirects=True).status_code == 200
    assert agency.get("/no/such/page").status_code == 404


def test_a_fault_of_the_server_is_explained_only_to_staff(agency, as_user, monkeypatch):
    def fail(*_, **__):
        raise StoreError("the disk is full", path="/srv/tajna.db")

    analyst = as_user("analyst")
    monkeypatch.setattr(reading, "page_of", fail)
    replies = [each.get("/api/clips") for each in (agency, analyst)]
    assert [(each.status_code, HIDDEN in each.text) for each in replies] == [(503, False), (503, True)]


def test_no_page_shows_an_analyst_a_secret(as_user, client, workspace, db):
    hook = {"notify": [f"json://u:{HIDDEN}@127.0.0.1:1"]}
    workspace.job(url=dead_url(), headers={"X-Key": HIDDEN}, alarm=hook)
    workspace.topic("news", alarm=hook)
    for broken in (workspace.job("broken"), workspace.topic("broken")):
        broken.write_text(f'[alarm]\nnotify = "json://u:{HIDDEN}@127.0.0.1:1\n')
    stored.record(db, stored.read("http://a.test/1", "Tadić je stigao."))
    analyst = as_user("analyst")
    for path in {path for name in ("news", "broken") for _, _, path in every_route(client, name=name)}:
        assert HIDDEN.encode() not in analyst.get(path).data, path


@pytest.mark.parametrize("file", ["notes.txt", "var/old.grf", "jobs/news.toml"])
def test_why_not_reads_no_file_for_an_analyst_but_a_graph(as_user, home, file):
    (home.path / file).write_text(f"{HIDDEN}\n")
    analyst = as_user("analyst")
    for kind, typed in (("graph", file), ("boolean", f'graph:"../../{file}"')):
        reply = analyst.send("/why", kind=kind, text="Tadić", **{kind: typed})
        assert reply.status_code == 422 and HIDDEN not in reply.text
        assert "must end in" in reply.text or "own files" in reply.text, reply.text
