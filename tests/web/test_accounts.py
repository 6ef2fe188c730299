"""Logging in, sessions, tokens, private feeds, read marks and their screens."""

import unicodedata
from dataclasses import replace
from urllib.parse import urlsplit

import feedparser
import pytest

from tests.support import stored
from tests.support.clips import clipped
from tests.support.waiting import dead_url
from tests.web.conftest import PASSWORD, client_of
from wmspider.alerts.topics import register
from wmspider.store import erasure
from wmspider.store.accounts import credentials, users
from wmspider.store.accounts.credentials import Kind
from wmspider.store.accounts.roles import Role
from wmspider.store.clips.writing import Policy
from wmspider.store.tables import findings
from wmspider.web.auth.throttle import ATTEMPTS

THEIRS = "duga lozinka č"


@pytest.fixture(autouse=True)
def banka(workspace):
    workspace.job(url=dead_url())
    return workspace.topic("banka")


def is_in(client, **options):
    return client.get("/api/topics", **options).status_code == 200


def issued(client, opens, page="/account"):
    client.send(f"{page}/credentials", opens=opens, label="čitač")
    (secret,) = client.page(page).xpath("//*[@id='issued']/text()")
    assert secret not in client.get(page).text
    return urlsplit(secret).path


def test_the_first_user_closes_the_open_door(client, db):
    assert is_in(client)
    users.add(db, "Đorđe", Role.ANALYST, password=THEIRS)
    assert client.get("/").location == "/login?next=/" and not is_in(client)
    wrong = [
        client.log_in(*each) for each in (("wrong", "Đorđe"), (THEIRS, "nobody"), (THEIRS, ""), ("", ""))
    ]
    assert {(each.status_code, *client.errors(each).values()) for each in wrong} == {
        (403, "The name or the password is wrong.")
    }
    assert client.log_in(unicodedata.normalize("NFD", THEIRS), " đorđe ").status_code == 303
    assert is_in(client)


def test_a_user_with_no_password_cannot_log_in(client, db):
    users.add(db, "program", Role.ADMIN)
    assert client.log_in("", "program").status_code == 403
    assert not is_in(client, auth=("program", ""))


def test_with_users_it_may_listen_beyond_loopback_and_never_opens_to_others(home, db):
    user = users.add(db, "ana", Role.ADMIN, password=THEIRS)
    remote = client_of(home, db, "0.0.0.0")
    remote.environ_base["REMOTE_ADDR"] = "192.0.2.7"
    assert is_in(remote, auth=("ana", THEIRS), headers={"Host": "192.0.2.1"})
    users.remove(db, user)
    assert remote.get("/api/topics").status_code == 403


def test_the_server_s_password_stays_an_admin_s_beside_users(guarded, db):
    users.add(db, "morava", Role.CLIENT, password=THEIRS)
    bearer = {"Authorization": "Bearer " + PASSWORD.encode().decode("latin-1")}
    for options in ({"auth": ("anyone", PASSWORD)}, {"auth": ("morava", PASSWORD)}, {"headers": bearer}):
        assert guarded.get("/users", **options).status_code == 200
    assert guarded.get("/users", auth=("morava", THEIRS)).status_code == 403
    guarded.log_in()
    assert guarded.get("/users").status_code == 200


@pytest.mark.parametrize("end", ["log out", "new password", "removal", "30 days"])
def test_a_copied_cookie_ends_with_its_session(as_user, client, db, end):
    as_user("admin")
    ana = as_user("analyst")
    client.set_cookie("wmspider8080", ana.get_cookie("wmspider8080").value)
    assert is_in(client)
    if end == "log out":
        ana.send("/logout")
    elif end == "new password":
        users.set_password(db, ana.user, THEIRS)
    elif end == "removal":
        users.remove(db, ana.user)
        as_user("analyst")
    else:
        db.clock.now += 30 * 86400
    assert not is_in(client)
    assert is_in(client, headers=ana.bearer) == (end != "removal")


def test_the_token_of_the_last_user_does_not_become_the_owner_s(as_user, client, db):
    morava = as_user("client")
    users.remove(db, morava.user)
    assert is_in(client) and client.get("/api/jobs", headers=morava.bearer).status_code == 401


def test_changing_one_s_password_needs_the_present_one_and_ends_the_other_logins(as_user, client):
    ana = as_user("client", password=THEIRS)
    client.log_in(THEIRS, "client")
    for current, new, cause in (
        ("wrong", "nova lozinka", "present password"),
        (THEIRS, "kratka", "from 8 to"),
    ):
        reply = ana.submit("/account", current=current, password=new)
        assert reply.status_code == 422 and cause in reply.text and is_in(client)
    assert ana.submit("/account", current=THEIRS, password="nova lozinka").status_code == 303
    assert is_in(ana) and not is_in(client)
    assert [client.log_in(each, "client").status_code for each in (THEIRS, "nova lozinka")] == [403, 303]


def test_no_secret_is_stored_as_it_is(as_user, db):
    ana = as_user("analyst", password=THEIRS)
    secrets = [THEIRS, issued(ana, "token"), issued(ana, "topic/banka")[-57:-5]]
    with db.read() as connection:
        dump = "".join(connection.connection.dbapi_connection.iterdump())
    assert "$argon2id$" in dump and not any(secret in dump for secret in secrets)


def test_a_token_works_until_its_user_or_an_admin_revokes_it(as_user, client, db):
    ana, other, admin = as_user("client"), as_user("analyst"), as_user("admin")
    for revoker, works in ((other, True), (ana, False), (admin, False)):
        token = issued(ana, "token")
        assert is_in(client, auth=("anyone", token))
        made = credentials.listed(db, ana.user)[-1]
        assert (made.label, made.used_at) == ("čitač", db.clock.now)
        revoker.send(f"/account/credentials/{made.id}/revoke")
        assert is_in(client, headers={"Authorization": f"Bearer {token}"}) == works


def test_a_feed_reader_with_an_old_secret_locks_nobody_out(guarded, as_user, db):
    ana = users.add(db, "ana", Role.ANALYST, password=THEIRS)
    token, old_token = (credentials.issue(db, ana, Kind.TOKEN) for _ in range(2))
    old_path = credentials.feed_path(credentials.issue(db, ana, Kind.FEED, topic="banka"))
    for each in credentials.listed(db)[1:]:
        credentials.revoke(db, each.id)
    for _ in range(ATTEMPTS + 1):
        assert guarded.get(old_path).status_code == 404
        assert guarded.get("/api/clips", auth=("ana", old_token)).status_code == 401
        last = guarded.get("/feeds/news.atom", auth=("ana", "an old password"))
    assert last.status_code == 429
    assert guarded.get("/feeds/news.atom", auth=("", token)).status_code == 200
    assert is_in(guarded, auth=("", PASSWORD))
    assert guarded.application.test_client().log_in().status_code == 303
    assert guarded.log_in(THEIRS, "ana").status_code == 303


def test_one_user_s_typing_locks_out_no_other_at_the_same_address(client, db):
    for name in ("ana", "bora"):
        users.add(db, name, Role.ANALYST, password=THEIRS)
    for name in ["ana", "nobody"] * ATTEMPTS:
        client.log_in("wrong", name)
    assert [client.log_in(THEIRS, name).status_code for name in ("ANA", "nobody", "bora")] == [429, 429, 303]


def test_a_topic_s_feed_holds_its_approved_clips_and_a_private_one_pages_by_itself(as_user, client, db):
    visits = [
        clipped(f"http://a.test/{n}", f"Tadić <b>&\x01 {n}.", topics=["banka"], title=f"Vest {n}")
        for n in range(101)
    ]
    stored.record(
        db, *visits, clipped("http://a.test/held", "Tadić čeka.", topics=[Policy("banka", review=True)])
    )
    for theirs in (as_user("client", ["banka"]), as_user("analyst")):
        own = feedparser.parse(theirs.get("/feeds/topics/banka.atom").data)
        path, entries = issued(theirs, "topic/banka"), []
        while path:
            reply = client.get(path, headers={"X-Forwarded-Proto": "https"})
            feed = feedparser.parse(reply.data)
            assert not feed.bozo
            entries += feed.entries
            path = next((each.href for each in feed.feed.links if each.rel == "next"), None)
            assert not path or path.startswith("https://localhost/feeds/private/")
        assert [each.link for each in entries] == [f"http://a.test/{n}" for n in reversed(range(101))]
        assert [each.id for each in own.entries] == [each.id for each in entries[:100]]
        assert (entries[0].title, entries[0].author) == ("Vest 100", "a.test")
        assert "<strong>Tadić</strong> &lt;b&gt;&amp;" in entries[0].content[0].value


def test_a_private_address_opens_one_feed_while_its_user_may_read_it(as_user, client, db):
    ana = as_user("analyst")
    paths = [issued(ana, opens) for opens in ("topic/banka", "job/news")]
    secret = paths[0][-57:-5]
    assert not is_in(client, auth=("", secret))
    assert client.get(credentials.feed_path(issued(ana, "token"))).status_code == 404
    for role, topics, statuses in (
        ("analyst", [], [200, 200]),
        ("client", ["banka"], [200, 404]),
        ("client", [], [404, 404]),
    ):
        users.assign(db, users.by_id(db, ana.user.id), Role(role), topics)
        assert [client.get(path).status_code for path in paths] == statuses
    for opens in ("topic/banka", "job/news", "topic/none", "label/x", ""):
        assert ana.send("/account/credentials", opens=opens).status_code == 400


def test_the_owner_has_private_feeds_too(guarded, home, db):
    guarded.log_in()
    path = issued(guarded, "job/news")
    assert client_of(replace(home, password="another"), db).get(path).status_code == 200


def test_a_client_follows_a_renamed_topic_and_does_not_get_a_namesake(as_user, client, workspace, banka, db):
    morava = as_user("client", ["banka"])
    feed = issued(morava, "topic/banka")
    register(db, workspace.home)
    renamed = banka.rename(banka.with_stem("morava"))
    register(db, workspace.home)
    assert [each["name"] for each in morava.get("/api/topics").json["items"]] == ["morava"]
    assert client.get(feed).status_code == 200
    renamed.unlink()
    register(db, workspace.home)
    workspace.topic("morava", query="reka")
    register(db, workspace.home)
    assert morava.get("/api/topics").json["items"] == [] and client.get(feed).status_code == 404


@pytest.mark.parametrize(
    ("is_deleted", "query", "email", "keeps"),
    [
        (False, "reka", "drugi@example.org", False),
        (True, "reka", "desk@example.org", False),
        (False, "reka", "desk@example.org", True),
        (True, "banka", "drugi@example.org", True),
    ],
)
def test_a_client_loses_a_topic_whose_file_now_serves_another(
    as_user, client, workspace, db, is_deleted, query, email, keeps
):
    file = workspace.topic("banka", query="banka", alarm={"email": "desk@example.org"})
    morava = as_user("client", ["banka"])
    feed = issued(morava, "topic/banka")
    register(db, workspace.home)
    if is_deleted:
        file.unlink()
        register(db, workspace.home)
    workspace.topic("banka", query=query, alarm={"email": email})
    register(db, workspace.home)
    assert len(morava.get("/api/topics").json["items"]) == keeps
    assert client.get(feed).status_code == (200 if keeps else 404)


def test_an_admin_sets_up_users_from_an_open_home(client, db):
    refused = client.submit("/users", name="morava", password=THEIRS, role="client")
    assert refused.status_code == 422 and "There must be an admin" in refused.text
    assert client.submit("/users", name="ana", password=THEIRS).status_code == 303
    assert client.submit("/users", name="morava", password=THEIRS, topic="banka").status_code == 303
    for name, cause in (
        ("ANA", "is taken"),
        ("Owner", "is taken"),
        ("a:b", "A name has"),
        ("", "A name has"),
    ):
        reply = client.submit("/users", name=name, password=THEIRS)
        assert reply.status_code == 422 and cause in reply.text and THEIRS not in reply.text
    ana, morava = users.every(db)
    assert [(each.role, each.topics) for each in (ana, morava)] == [("admin", ()), ("client", ("banka",))]
    theirs, page = client.application.test_client(), f"/users/{morava.id}"
    assert theirs.get(issued(client, "topic/banka", page)).status_code == 200
    theirs.log_in(THEIRS, "morava")
    client.send(page, role="analyst")
    assert theirs.get("/api/jobs").status_code == 200
    client.send(page, role="analyst", password="nova lozinka")
    assert not is_in(theirs)
    for change in ({"action": "remove"}, {"role": "analyst"}):
        assert client.send(f"/users/{ana.id}", **change).status_code == 422
    client.send(page, action="remove")
    assert users.every(db) == [ana] and credentials.listed(db) == []


class TestReadMarks:
    @pytest.fixture
    def db(self, store):
        """Each of the two databases."""
        return store

    @staticmethod
    def found(db, *numbers, **options):
        stored.record(
            db, *(stored.read(f"http://a.test/{n}", f"Tadić {'ide ' * n}.") for n in numbers), **options
        )

    @staticmethod
    def unread(client, **options):
        """The ids, once the list, the filter and the counts agree on them."""
        items = client.get("/api/mentions?order=oldest", **options).json["items"]
        ids = [each["id"] for each in items if not each["read"]]
        for query in ("", "&job=news", "&text=tadic"):
            listed = client.get(f"/api/mentions?order=oldest&unread=1{query}", **options).json["items"]
            assert [each["id"] for each in listed] == ids
            page = client.page(f"/mentions?{query}", **options)
            assert len(page.find_class("unread")) == len(ids)
            assert f"{len(ids)} unread" in page.get_element_by_id("totals").text_content()
        assert client.get("/api/jobs/news", **options).json["unread"] == len(ids)
        assert client.page("/", **options).xpath("//*[@id='unread-news']/text()") == [str(len(ids))] * bool(
            ids
        )
        assert client.get("/api/mentions/1", **options).json["read"] == (1 not in ids)
        return ids

    def test_they_are_each_user_s_own_and_start_as_the_owner_s(self, client, as_user, db):
        self.found(db, 1, 2)
        client.send("/mentions/mark", id=1)
        ana, bora = as_user("admin"), as_user("analyst")
        self.found(db, 3)
        self.found(db, 4, silent=True)
        assert self.unread(ana) == self.unread(bora) == [2, 3]
        ana.send("/mentions/mark", id=2)
        bora.send("/mentions/mark", id=[1, 2, 99], **{"as": "unread"})
        assert (self.unread(ana), self.unread(bora)) == ([3], [1, 2, 3])
        bora.send("/mentions/mark?unread=1&job=news", up_to=2, undoable="")
        (key,) = bora.page("/mentions").xpath("//button[@name='key']/@value")
        assert (self.unread(ana), self.unread(bora)) == ([3], [3])
        bora.send("/mentions/undo", key=key)
        assert self.unread(bora) == [1, 2, 3]
        ana.send("/mentions/mark", up_to=9)
        assert self.unread(ana) == []
        for each in (ana, bora):
            users.remove(db, each.user)
        assert self.unread(client) == [2, 3]

    def test_a_long_backlog_is_listed_like_a_short_one(self, as_user, db):
        self.found(db, 1)
        with db.write() as connection:
            row = dict(connection.execute(findings.mentions.select()).one()._mapping)
            connection.execute(findings.mentions.insert(), [row | {"id": n} for n in range(2, 10_005)])
        ana = as_user("analyst")
        ana.send("/mentions/mark", id=10_003)
        listed = ana.get("/api/mentions?unread=1&limit=2").json["items"]
        assert [each["id"] for each in listed] == [10_004, 10_002]

    def test_they_go_with_their_mentions(self, as_user, db):
        ana = as_user("analyst")
        self.found(db, 1)
        erasure.erase(db, "news")
        assert ana.get("/api/jobs/news").json["unread"] == 0


def test_on_a_phone_an_admin_adds_a_client_who_gets_a_feed(served, tab, db):
    def fits(name):
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, name

    stored.record(db, clipped("http://a.test/1", "Tadić je stigao.", topics=["banka"]))
    tab.context.add_cookies(
        [
            {"name": name, "value": value, "url": served}
            for name, value in (("language", "sr"), ("theme", "dark"))
        ]
    )
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{served}/users")
    for name in ("ana", "Banka Morava"):
        tab.fill("#name", name)
        tab.fill("#password", THEIRS)
        if name != "ana":
            tab.get_by_label("banka").check()
        tab.get_by_text("Dodaj korisnika").click()
        tab.get_by_text(f"Nalog {name} je sačuvan.").wait_for()
    fits("users")
    tab.get_by_role("link", name="Banka Morava").click()
    tab.locator("#credentials").wait_for()
    fits("user")
    tab.locator(".top .opener").click()
    tab.get_by_role("button", name="Odjav").click()
    tab.fill("#login-name", "banka morava")
    tab.fill("#login-password", THEIRS)
    fits("login")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Banka Morava").click()
    tab.get_by_role("button", name="Napravi").click()
    address = tab.inner_text("#issued")
    fits("account")
    assert "a.test/1" in tab.request.get(address).text()
    tab.get_by_text("Opozovi").click()
    tab.get_by_text("Opozvano je.").wait_for()
    assert tab.request.get(address).status == 404
