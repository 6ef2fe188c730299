"""Job files that are edited, deleted and replaced while alerts wait."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC

import pytest

from tests.store.test_migrations import FORMATS, restored
from tests.support.stored import read
from wmspider.alerts import Audience, deliver, delivery, notice_routes, recipients, routes
from wmspider.job import load_job
from wmspider.job.alarm import Alarm
from wmspider.store.cluster import bundles
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings.sightings import Alerting
from wmspider.store.visits import commit

OLD, NEW = "old@example.org", "new@example.org"


def write(desk, **fields):
    """Write the job's file, and leave `desk.job` as a run under way would have it."""
    desk.workspace.job(**{"url": desk.url, "alarm": {"email": NEW}} | fields)


def find_in_run(desk, run, word):
    visit = read(f"http://site.test/{word}", f"Tadić {word}.")
    commit(desk.store, run, [visit], Alerting(routes(desk.job)))


def leave_waiting(desk, mail, **alarm):
    desk.alarm(email=OLD, **alarm)
    desk.find("tajna")
    mail.refuse["*"] = "451 later"
    desk.deliver(channels=["email"])
    mail.refuse.clear()
    desk.find("druga-tajna")


def run_new_job(desk, **fields):
    write(desk, **fields)
    desk.job = desk.workspace.load()
    desk.find("novo")
    return desk.deliver()


@pytest.mark.parametrize("overrides", [{}, {"max_pages": "5"}])
def test_a_recipient_removed_during_a_run_gets_nothing_more(any_desk, mail, overrides):
    any_desk.alarm(email=[OLD, "boss@example.org"])
    any_desk.job = load_job(any_desk.home, "news", overrides)
    run = runs.start(any_desk.store, "news")
    find_in_run(any_desk, run, "jedan")
    any_desk.deliver()
    write(any_desk, alarm={"email": ["boss@example.org", NEW]})
    find_in_run(any_desk, run, "dva")
    assert any_desk.deliver().waiting == 0
    assert sorted(to for [to] in mail.recipients[2:]) == ["boss@example.org", NEW]


def test_a_recipient_removed_between_two_mails_gets_no_second(desk, mail):
    desk.alarm(email=OLD)
    desk.find(*(f"w{n}" for n in range(60)))
    mail.before_accepting = lambda: write(desk)
    desk.deliver()
    desk.deliver()
    assert mail.recipients == [[OLD], [NEW]]
    assert ("new@example.org", "sent", 10) in desk.states()


def test_a_folder_changed_during_a_run_gets_no_more_pages(desk):
    desk.alarm(location="saved")
    desk.find("jedan")
    write(desk, alarm={"location": "other"})
    assert desk.deliver().sent == 1
    assert not desk.saved.exists() and len(list(desk.saved.with_name("other").iterdir())) == 2


def test_another_node_learns_from_the_store_who_was_removed(desk, mail, tmp_path):
    desk.alarm(email=[OLD, NEW])
    node = replace(desk.home, path=tmp_path / "node")
    copy = bundles.load(desk.store, node, bundles.publish(desk.store, desk.home, desk.job, []))
    desk.find("jedan")
    write(desk)
    recipients.refresh(desk.store, desk.home, desk.workspace.load())
    deliver(desk.store, node, copy, final=True)
    assert mail.recipients == [[NEW]]


def test_a_broken_file_keeps_its_last_recipients(desk, mail):
    desk.alarm(email=[OLD, NEW])
    write(desk)
    desk.deliver()
    desk.job.path.write_text("url = [")
    desk.find("jedan")
    desk.deliver()
    assert mail.recipients == [[NEW]]


def test_a_recipient_given_for_one_run_is_not_taken_for_removed(desk, mail):
    desk.job = load_job(desk.home, "news", {"alarm.email": "me@example.org"})
    desk.find("jedan")
    desk.deliver()
    assert mail.recipients == [["me@example.org"]]


@pytest.mark.parametrize(
    "fields", [{"query": "Nikolić"}, {"url": "http://other.test/"}, {"query": None, "graph": "x.grf"}]
)
def test_a_file_replaced_by_another_jobs_passes_no_alert_on(any_desk, mail, caplog, fields):
    leave_waiting(any_desk, mail, location="saved")
    result = run_new_job(any_desk, alarm={"email": NEW, "location": "other"}, **fields)
    assert (result.sent, result.waiting, result.failed) == (2, 0, 0)
    assert mail.recipients == [[NEW]] and "tajna" not in mail.text()
    assert not any(b"tajna" in path.read_bytes() for path in any_desk.saved.with_name("other").iterdir())
    assert f"alerts for {OLD} are cancelled (2)" in caplog.text
    assert outbox.retry(any_desk.store, "news") == 0


def test_a_file_that_was_seen_to_be_gone_passes_no_alert_on_to_its_twin(desk, mail):
    leave_waiting(desk, mail)
    desk.job.path.unlink()
    assert desk.deliver().waiting == 2
    run_new_job(desk)
    assert mail.recipients == [[NEW]] and "tajna" not in mail.text()


def test_a_file_that_is_put_back_loses_no_alert(desk, mail):
    leave_waiting(desk, mail)
    away = desk.job.path.rename(desk.job.path.with_suffix(".off"))
    assert desk.deliver().sent == 0
    away.rename(desk.job.path)
    assert desk.deliver().sent == 2


def test_what_a_deleted_jobs_run_still_finds_reaches_nobody(any_desk, mail):
    leave_waiting(any_desk, mail)
    run = runs.start(any_desk.store, "news")
    any_desk.job.path.unlink()
    delivery.cancel_all(any_desk.store, "news")
    assert outbox.backlog(any_desk.store) == {}
    write(any_desk)
    for word in ("jedan", "dva"):
        find_in_run(any_desk, run, word)
        assert any_desk.deliver().waiting == 0
    assert mail.messages == []


def test_an_edit_of_seeds_phrases_and_address_together_is_still_an_edit(desk, mail):
    before = {"query": None, "language": "sr", "phrases": ["Boris Tadić"], "alarm": {"email": OLD}}
    write(desk, **before)
    desk.job = desk.workspace.load()
    desk.find("jedan")
    desk.deliver(channels=[])
    more = {
        "url": [desk.url, "http://other.test/"],
        "phrases": ["boris tadić", "DS"],
        "alarm": {"email": NEW},
    }
    assert run_new_job(desk, **before | more).sent == 2


@pytest.mark.parametrize(
    ("old", "new", "sent"),
    [
        ("Tadić", "Tadić + Niko", 2),
        ("<N+Hum> Morava", "<N+Hum> Dunav", 1),
        ("(a+b) Morava", "(a+b) Dunav", 1),
    ],
)
def test_a_query_that_keeps_a_whole_alternative_is_the_same_jobs(desk, old, new, sent):
    write(desk, query=old, alarm={"email": OLD})
    desk.job = desk.workspace.load()
    desk.find("jedan")
    desk.deliver(channels=[])
    assert run_new_job(desk, query=new).sent == sent


def test_an_audience_needs_no_job_and_a_notice_carries_any_text(any_desk, mail, hook):
    alarm = Alarm(email="pr@example.org", notify=hook.url, digest="daily")
    audience = Audience("topics/banka", "banka", alarm, UTC)
    for text in ("Uzrok: {{ 403 }}.\nLek: pitajte.", "Opet radi."):
        with any_desk.store.write() as connection:
            notice = (audience.key, notice_routes(audience), "Сајт је\nслеп", text)
            outbox.add_notice(connection, *notice, now=any_desk.store.clock())
    assert deliver(any_desk.store, any_desk.home, audience, final=True).sent == 4
    assert mail.messages[0]["Subject"] == hook.posts[0]["title"] == "[banka] Сајт је слеп"
    assert mail.messages[0].get_content().splitlines() == ["Uzrok: {{ 403 }}.", "Lek: pitajte."]
    assert hook.posts[1]["message"] == "Opet radi."


def test_what_the_first_format_kept_for_nobody_or_for_the_folder_is_delivered(workspace, mail):
    path = restored(FORMATS / "0001.sql", workspace.path / "var/wmspider.db")
    with closing(sqlite3.connect(path)) as database, database:
        reason = "no longer in the job; add a recipient of this kind and the alerts go there"
        database.execute("UPDATE batches SET state = 'failed', error = ?", [reason])
        columns = "job, mention_id, run_id, created_at"
        database.execute(
            f"INSERT INTO outbox ({columns}, channel, recipient) SELECT {columns}, 'location', '' FROM outbox"
        )
    workspace.job(url="http://a.test/", alarm={"email": "desk@example.org", "location": "saved"})
    with workspace.store() as store:
        result = deliver(store, replace(workspace.home, smtp_url=mail.url), workspace.load(), final=True)
    assert (result.sent, result.waiting, result.failed) == (4, 0, 0)
