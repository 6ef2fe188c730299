import base64
import re
import time
from dataclasses import replace
from functools import partial

import pytest

from tests.support import stored
from tests.support.waiting import dead_url
from tests.web.conftest import PASSWORD, client_of
from tests.web.routes import every_route
from wmspider.errors import WmspiderError
from wmspider.web.auth import throttle

OPEN_ON_PURPOSE = {"static", "session.login", "session.preferences", "api.health", "feeds.private"}
ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}


@pytest.fixture(autouse=True)
def news(workspace, db):
    stored.record(db, stored.read("http://a.test/1", "Boris Tadić je stigao."))
    return workspace.job(url=dead_url())


def test_every_route_is_closed_unless_opened_on_purpose(guarded):
    answered, token = set(), guarded.token()
    for endpoint, method, path in every_route(guarded):
        reply = guarded.open(path, method=method, data={"csrf": token})
        sent_to_log_in = reply.status_code == 303 and reply.location.startswith("/login")
        if not (reply.status_code == 401 or sent_to_log_in):
            answered.add(endpoint)
        assert "Tadić" not in reply.text
        assert "news" not in reply.text or sent_to_log_in
    assert answered == OPEN_ON_PURPOSE


@pytest.mark.parametrize(
    "request_", [{"environ_base": ELSEWHERE}, {"headers": {"X-Forwarded-For": "192.0.2.7"}}]
)
def test_without_a_password_every_route_is_closed_to_other_machines(client, request_):
    for endpoint, method, path in every_route(client):
        if endpoint not in OPEN_ON_PURPOSE:
            assert client.open(path, method=method, **request_).status_code == 403, path


def test_a_route_added_later_is_closed_too(home, db):
    guarded = client_of(replace(home, password=PASSWORD), db)
    guarded.application.add_url_rule("/later", "later", lambda: "secret")
    assert guarded.get("/later").location == "/login?next=/later"


@pytest.mark.parametrize("logged_in", [False, True])
def test_every_change_needs_the_session_s_token_from_our_own_page(client, guarded, logged_in, news):
    if logged_in:
        guarded.log_in()
    user, before = guarded if logged_in else client, news.read_bytes()
    token, foreign = user.token(), user.application.test_client().token()
    changes = [
        (method, path) for _, method, path in every_route(user) if method not in ("GET", "HEAD", "OPTIONS")
    ]
    assert len(changes) >= 13
    for method, path in changes:
        send = partial(user.open, path, method=method)
        for headers in ({"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}):
            assert send(data={"csrf": token}, headers=headers).status_code == 403, path
        for origin in ("null", "http://localhost:1", "http://localhost.example"):
            assert send(json={}, headers={"Origin": origin}).status_code == 403, path
        if path.startswith("/api/") and not logged_in:
            continue  # a program on this machine needs no token
        for data in ({}, {"csrf": ""}, {"csrf": "č"}, {"csrf": foreign}):
            assert send(data=data).status_code == 403, path
    assert news.read_bytes() == before


def test_every_page_answers_with_a_strict_policy_and_changes_nothing(client, news):
    before = news.read_bytes(), client.get("/api/jobs").json
    for endpoint, method, path in every_route(client):
        if method == "GET":
            reply = client.get(path)
            assert reply.status_code in (200, 303, 404) or endpoint == "api.health", path
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
            assert reply.headers["X-Content-Type-Options"] == "nosniff"
            is_download = "attachment" in reply.headers.get("Content-Disposition", "")
            if reply.mimetype == "text/html" and endpoint != "mentions.layout" and not is_download:
                assert not re.search(r"<style|\sstyle=|\son\w+=|<script>|\ssrc=\"(?!/\w)", reply.text), path
    assert (news.read_bytes(), client.get("/api/jobs").json) == before


def test_no_value_of_any_parameter_breaks_a_page(client):
    names = [
        "job",
        "text",
        "since",
        "until",
        "run",
        "sort",
        "page",
        "after",
        "before",
        "limit",
        "known",
        "order",
    ]
    values = [
        "\0",
        "-1",
        "9" * 30,
        "²",
        "0001-01-01",
        "9999-12-31",
        "1970-01-01",
        "2200-01-01",
        "nan_1",
        "'%_\\",
    ]
    for path in ("/mentions", "/api/mentions", "/api/runs", "/jobs/news", "/mentions/arrivals", "/workbench"):
        for name in names:
            for value in values if path == "/mentions" else values[:4]:
                assert client.get(path, query_string={name: value}).status_code in (200, 400, 404)
    assert client.get(f"/mentions/{'9' * 30}").status_code == 404


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "desk.example.org"])
def test_it_refuses_to_listen_beyond_loopback_without_a_password(home, db, host):
    with pytest.raises(WmspiderError, match="WMSPIDER_PASSWORD"):
        client_of(home, db, host)


def test_only_known_host_names_are_answered(client, home, db, monkeypatch):
    def answered(client):
        hosts = [
            "localhost:9",
            "127.0.0.1",
            "[::1]:8080",
            "192.0.2.1",
            "Desk.example.org:443",
            "other.example",
        ]
        hosts += ["localhost.example", "127.0.0.1.example"]
        return [host for host in hosts if client.get("/login", headers={"Host": host}).status_code != 400]

    monkeypatch.setenv("WMSPIDER_HOSTS", "a.example, desk.example.org")
    assert answered(client_of(home, db)) == ["localhost:9", "127.0.0.1", "[::1]:8080"]
    assert answered(client_of(replace(home, password="x"), db))[3:] == ["192.0.2.1", "Desk.example.org:443"]


def test_logging_in_and_out(guarded):
    assert guarded.log_in("wrong").status_code == 403
    reply = guarded.send("/login", password=PASSWORD, next="/mentions?job=news")
    assert reply.location == "/mentions?job=news"
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    assert "Tadić" in guarded.get(reply.location).text
    cookie = guarded.get_cookie("wmspider8080").value
    guarded.send("/logout")
    assert guarded.get("/mentions").status_code == 303
    guarded.set_cookie("wmspider8080", cookie)
    assert guarded.get("/mentions").status_code == 303


@pytest.mark.parametrize("target", ["//other.example", "/\\other.example", "https://other.example", "/\t/x"])
def test_a_login_never_leads_to_another_site(guarded, target):
    assert guarded.send("/login", password=PASSWORD, next=target).location == "/"


def test_a_session_outlives_a_restart_but_not_a_new_password(home, db):
    guarded = client_of(replace(home, password=PASSWORD), db)
    guarded.log_in()
    for password, status in ((PASSWORD, 200), ("another", 303)):
        restarted = client_of(replace(home, password=password), db)
        restarted.set_cookie("wmspider8080", guarded.get_cookie("wmspider8080").value)
        assert restarted.get("/").status_code == status


@pytest.mark.parametrize("path", ["/api/jobs", "/feeds/news.atom"])
def test_programs_send_the_password_by_basic_or_bearer(guarded, path):
    basic = "Basic " + base64.b64encode(f"anyone:{PASSWORD}".encode()).decode()
    for header in (basic, "Bearer " + PASSWORD.encode().decode("latin-1")):
        assert guarded.get(path, headers={"Authorization": header}).status_code == 200
    for header in ("Bearer wrong", "Bearer", "Basic !"):
        assert guarded.get(path, headers={"Authorization": header}).status_code == 401
    assert guarded.get(path).headers["WWW-Authenticate"].startswith("Basic realm=")


def test_wrong_passwords_shut_an_address_out_for_a_while(guarded, monkeypatch):
    for _ in range(throttle.ATTEMPTS):
        assert guarded.log_in("wrong").status_code == 403
        assert guarded.get("/health", auth=("", "wrong")).json.keys() == {"ok"}
    assert guarded.log_in().status_code == 429
    assert 200 < int(guarded.get("/api/jobs", auth=("another", PASSWORD)).headers["Retry-After"]) <= 300
    assert guarded.get("/api/jobs", auth=("", PASSWORD), environ_base=ELSEWHERE).status_code == 200
    monkeypatch.setattr(time, "time", partial(float, time.time() + 301))
    assert guarded.log_in().status_code == 303


def test_health_tells_a_stranger_only_whether_all_is_well(guarded, db):
    from wmspider.store.cluster import schedule

    assert (guarded.get("/health").status_code, guarded.get("/health").json) == (503, {"ok": False})
    schedule.lead(db, {})
    assert guarded.get("/health", auth=("", PASSWORD)).json["jobs"] == 1


def test_an_export_asked_for_with_a_wrong_password_is_refused_not_redirected(guarded):
    assert guarded.get("/mentions.csv", auth=("anyone", "wrong")).status_code == 401
