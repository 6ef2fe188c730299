import json
import tomllib

import pytest

from tests.support import stored
from tests.support.waiting import dead_url
from wmspider.job import Job
from wmspider.job.fields import settings, tables
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.findings import mentions

URL = dead_url()
BY_HAND = f"""\
# Praćenje predsednika
URL = "{URL}"   # naslovna
Query = "<<^Tadić>>"
timeInterval = 600000
Max-Pages = 50
policy = "LONGEST"
language = "sr-Latn"
deny = [
    '\\.pdf$',  # bez dokumenata
    "/sport/",
]
alarm = "null; saved"
"""


@pytest.fixture
def by_hand(home):
    path = home.jobs / "news.toml"
    path.write_text(BY_HAND, encoding="utf-8")
    return path


def test_a_new_job_needs_only_an_address_and_a_phrase(client, home):
    reply = client.submit("/new", url="www.glasnik.example", phrases="Borisa Tadića")
    assert reply.location == "/jobs/glasnik-borisa-tadica"
    assert tomllib.loads(home.job_file("glasnik-borisa-tadica").read_text("utf-8")) == {
        "url": "https://www.glasnik.example",
        "phrases": ["Borisa Tadića"],
        "language": "sr",
    }
    again = client.submit("/new", url="www.glasnik.example", phrases="Borisa Tadića", action="hold")
    assert again.location == "/jobs/glasnik-borisa-tadica-2"
    assert [job["state"] for job in client.get("/api/jobs").json["items"]] == ["idle", "paused"]


def test_the_form_reaches_every_field_of_a_job(client, by_hand):
    wanted = {name for name in Job.model_fields if name not in ("name", "path", "overrides", *tables(Job))}
    wanted |= {f"{table}.{name}" for table, model in tables(Job).items() for name in model.model_fields}
    assert wanted <= set(client.page("/jobs/news/edit").xpath("//main//form//*/@name"))


def test_the_defaults_that_the_form_shows_are_the_real_ones(client, workspace):
    defaults = {name: field.placeholder for name, field in settings(Job).items() if field.placeholder}
    client.submit("/new", name="a", url=URL, kind="query", query="x")
    client.submit("/new", name="b", url=URL, kind="query", query="x", **defaults)
    assert workspace.load("a").model_dump(exclude={"name", "path"}) == workspace.load("b").model_dump(
        exclude={"name", "path"}
    )


def test_errors_stand_beside_their_fields_and_the_input_is_kept(client, home):
    typed = {"url": URL, "phrases": "<b>Tadić", "interval": "soon", "retries": "-1", "alarm.email": "desk"}
    reply = client.submit("/new", **typed)
    assert (reply.status_code, set(client.errors(reply))) == (422, {"interval", "retries", "alarm.email"})
    assert '<details class="folded" open>' in reply.text
    assert home.job_files() == {}
    client.submit("/new", reply, interval="5m", retries="0", **{"alarm.email": ""})
    (path,) = home.job_files().values()
    assert tomllib.loads(path.read_text("utf-8"))["phrases"] == ["<b>Tadić"]


@pytest.mark.parametrize(
    ("typed", "field", "cause"),
    [
        ({"url": ""}, "url", "required"),
        ({"source": "folder"}, "folder", "required"),
        ({"query": "(a"}, "query", "never closed"),
        ({"unless": "(a"}, "unless", "never closed"),
        ({"query": "<V>", "language": ""}, "query", "dictionary"),
        ({"name": "../up"}, "name", "letters"),
        ({"name": "NEWS"}, "name", "Another job"),
        ({"source": "folder", "folder": "absent"}, "folder", "absent: No such"),
        ({"auth.user": "ana"}, "auth.password", "required"),
    ],
)
def test_a_job_that_could_not_run_is_not_saved(client, home, by_hand, typed, field, cause):
    reply = client.submit("/new", **{"url": URL, "kind": "query", "query": "a"} | typed)
    assert cause in client.errors(reply)[field]
    assert list(home.job_files()) == ["news"]


def test_saving_an_untouched_form_changes_nothing(client, by_hand):
    assert client.submit("/jobs/news/edit").status_code == 303
    assert by_hand.read_text("utf-8") == BY_HAND


def test_an_edit_changes_only_what_was_edited(client, by_hand):
    client.submit("/jobs/news/edit", max_pages="70", url=f"{URL}vesti", unaccented=None)
    expected = BY_HAND.replace("= 50", "= 70").replace(URL, f"{URL}vesti") + "unaccented = false\n"
    assert by_hand.read_text("utf-8") == expected


def test_the_paper_s_spellings_can_be_edited(client, by_hand, workspace):
    assert client.page("/jobs/news/edit").get_element_by_id("interval").value == "10m"
    client.submit(
        "/jobs/news/edit", interval="1h", kind="phrases", phrases="a\r\nb", **{"alarm.digest": "run"}
    )
    job = workspace.load()
    assert (job.interval, job.phrases, job.query, job.alarm.location.name) == (
        3600,
        ("a", "b"),
        None,
        "saved",
    )


def test_an_edit_made_elsewhere_is_noticed_and_both_edits_survive(client, by_hand, workspace):
    shown = client.get("/jobs/news/edit")
    by_hand.write_text(BY_HAND.replace("= 50", "= 60"), encoding="utf-8")
    conflict = client.submit("/jobs/news/edit", shown, levels="3")
    assert (conflict.status_code, workspace.load().levels) == (409, 2)
    client.submit("/jobs/news/edit", conflict)
    assert (workspace.load().levels, workspace.load().max_pages) == (3, 60)


def test_a_copy_keeps_the_comments_under_a_new_name(client, by_hand, home):
    assert client.submit("/jobs/news/copy").location == "/jobs/news-2"
    assert home.job_file("news-2").read_text("utf-8") == BY_HAND.replace('alarm = "null; saved"\n', "")


def test_a_broken_file_can_be_seen_and_mended(client, by_hand):
    by_hand.write_text(BY_HAND.replace('"<<^Tadić>>"', "Tadić"), encoding="utf-8")
    assert "jobs/news.toml:3" in client.page("/").find_class("trouble")[0].text
    assert client.get("/jobs/news/edit").location == "/jobs/news/text"
    page = client.page("/jobs/news/text")
    assert page.find_class("error")[0].text_content().strip().startswith("Line 3")
    assert client.submit("/jobs/news/text").status_code == 422
    client.submit(
        "/jobs/news/text", text=page.get_element_by_id("text").value[1:].replace("= Tadić", '= "<<^Tadić>>"')
    )
    assert by_hand.read_text("utf-8") == BY_HAND


def test_the_text_editor_notices_an_edit_made_elsewhere(client, by_hand):
    shown = client.get("/jobs/news/text")
    by_hand.write_text(BY_HAND + "# theirs\n", encoding="utf-8")
    reply = client.submit("/jobs/news/text", shown, text=BY_HAND + "# mine\n")
    assert (reply.status_code, "# mine" in reply.text, "# theirs" in reply.text) == (409, True, True)
    assert by_hand.read_text("utf-8").endswith("# theirs\n")


def test_folder_and_mailbox_jobs_can_be_set_up(client, home, workspace):
    (home.path / "dokumenti").mkdir()
    (home.path / "desk.mbox").write_text("From a@b Thu Jan  1 00:00:00 2026\nSubject: x\n\ny\n")
    client.submit(
        "/new", name="a", source="folder", folder="dokumenti", include="*.pdf", url=URL, phrases="x"
    )
    client.submit("/new", name="b", source="mailbox", mailbox="desk.mbox", phrases="x")
    assert (workspace.load("a").folder, workspace.load("a").include) == (home.path / "dokumenti", ("*.pdf",))
    assert workspace.load("b").mailbox == home.path / "desk.mbox"
    assert client.page("/jobs/a/edit").get_element_by_id("folder").value == "dokumenti"


def test_start_pause_stop_and_run_now(client, by_hand, workspace, db):
    client.send("/jobs/news/pause")
    assert workspace.load().paused
    client.send("/jobs/news/run")
    assert (workspace.load().paused, schedule.entry(db, "news").requested_at) == (True, db.clock())
    run = runs.start(db, "news")
    client.send("/jobs/news/start")
    assert not workspace.load().paused
    client.send("/jobs/news/stop")
    assert (workspace.load().paused, runs.get(db, run.id).stop_requested) == (True, True)
    assert "# bez dokumenata" in by_hand.read_text("utf-8")


def test_deleting_says_what_happens_to_the_mentions_and_keeps_them(client, by_hand, db):
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao.", "Tadić je otišao."))
    assert "It has 2 mentions" in client.get("/jobs/news/delete").text
    client.submit("/jobs/news/delete")
    assert not by_hand.exists()
    assert len(client.page("/mentions?job=news").find_class("line")) == 2


def test_erasing_waits_for_the_run_to_end(client, by_hand, db):
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao."))
    run = runs.start(db, "news")
    assert client.submit("/jobs/news/delete", mentions="erase").status_code == 409
    runs.finish(db, run, "done", runs.Counts())
    client.submit("/jobs/news/delete", mentions="erase")
    assert (by_hand.exists(), mentions.page_of(db, mentions.Filter(), 9)) == (False, [])


def test_a_job_s_name_may_hold_any_allowed_character(client, workspace):
    workspace.job("Večernje + ћир.v2", url=URL)
    report = client.page("/").xpath("//tbody/tr/th/a/@href")[0]
    client.send(f"{report}/pause")
    assert json.loads(client.get(f"/api{report}").text)["state"] == "paused"
    assert client.page(report).xpath("//input[@name='next']/@value")[0].replace("%2B", "+") == report


@pytest.mark.parametrize("typed", ["a.test", "a.test:8443/vesti", "a.test/?od=http://b.test"])
def test_an_address_needs_no_scheme(client, workspace, typed):
    assert client.errors(client.submit("/new", url=typed, phrases="Tadić", name="news")) == {}
    assert list(workspace.load().url) == [f"https://{typed}"]


def test_without_a_mail_server_the_e_mail_field_says_what_to_do(client):
    assert "cannot send e-mail yet" in client.page("/new").get_element_by_id("alarm.email-help").text
    reply = client.submit("/new", url="a.test", phrases="Tadić", **{"alarm.email": "desk@example.org"})
    assert "leave this empty" in client.errors(reply)["alarm.email"]
    assert reply.text.count("cannot send e-mail yet") == 1
