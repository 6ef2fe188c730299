from dataclasses import replace

import pytest

from tests.support import stored
from tests.support.waiting import dead_url, free_port
from tests.web.conftest import client_of
from wmspider.alerts import deliver, routes
from wmspider.run import artifacts
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox


@pytest.fixture(autouse=True)
def news(workspace):
    workspace.job(url=dead_url(), alarm={"email": "desk@example.org"}, cookies={"id": "SECRET-123"})


def test_the_report_shows_progress_and_failed_pages(client, db):
    run = runs.start(db, "news")
    runs.beat(db, run, runs.Counts(pages=3, failed=1, waiting=6), [("http://a.test/x", "HTTP 404 Not Found")])
    page = client.page("/jobs/news")
    assert (page.find(".//progress").get("value"), page.find(".//progress").get("max")) == ("4", "10")
    assert "HTTP 404 Not Found" in page.get_element_by_id("failures").text_content()


def test_the_table_tells_the_state_the_unread_and_the_error(client, db):
    stored.record(db, stored.read("http://a.test/", "Tadić jedan.", "Tadić dva."))
    runs.finish(db, runs.start(db, "news"), "failed", runs.Counts(), "no seed could be read")
    page = client.page("/")
    shown = [page.find_class(name)[0].text_content() for name in ("state", "count", "trouble")]
    assert shown == ["Failing", "2", "The last run failed: no seed could be read"]
    assert page.find_class("spark")[0].get("aria-label").startswith("2 mentions since")


def test_older_runs_are_reached_page_by_page(client, db):
    for _ in range(12):
        stored.record(db)
    (older,) = client.page("/jobs/news").xpath("//a[.='Older runs']/@href")
    assert client.page(older).xpath("//tbody//a/@id") == ["run-2", "run-1"]


def test_a_run_s_log_and_feed_are_served_without_secrets(client, db, home, workspace):
    stored.record(db)
    workspace.job("other", url=dead_url())
    log = artifacts.log_path(home, "news", 1)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("first line\n" + "filler\n" * 5000 + "sent SECRET-123\n")
    artifacts.feed_path(home, "news", 1).write_text('{"job": "news"}\n')
    tail = client.page("/jobs/news").findtext(".//pre")
    assert tail.startswith("filler\n")
    assert tail.endswith("sent ***\n")
    assert client.get("/jobs/news/runs/1.log").text == log.read_text().replace("SECRET-123", "***")
    assert client.get("/jobs/news/runs/1.jsonl").text == '{"job": "news"}\n'
    assert client.get("/jobs/other/runs/1.log").status_code == 404


def test_an_alert_that_could_not_be_sent_is_retried_with_a_button(client, db, home, workspace, mail):
    job = workspace.load()
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao."), routes=routes(job))
    deliver(db, replace(home, smtp_url=f"smtp://127.0.0.1:{free_port()}"), job, final=True)
    (delivery,) = client.page("/jobs/news").find_class("deliveries")[0]
    assert all(word in delivery.text_content() for word in ("desk@example.org", "Waiting", "refused"))
    assert outbox.listing(db, "news")[0].due_at > db.clock()
    client.send(delivery.find("form").get("action"))
    assert outbox.listing(db, "news")[0].due_at <= db.clock()
    deliver(db, replace(home, smtp_url=mail.url), job, final=True)
    assert "Delivered" in client.page("/jobs/news").find_class("deliveries")[0].text_content()


def test_a_test_alert_is_sent_on_request(home, db, mail):
    client = client_of(replace(home, smtp_url=mail.url), db)
    reply = client.send("/jobs/news/test-alert")
    assert "A test alert went to desk@example.org" in client.get(reply.location).text
    assert len(mail.messages) == 1


def test_deleting_a_job_cancels_its_alerts_and_a_new_one_shows_that(client, workspace, db):
    workspace.job(url="http://a.test/", alarm={"email": "old@example.org"})
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao."), routes=routes(workspace.load()))
    client.submit("/jobs/news/delete")
    workspace.job(url="http://a.test/", alarm={"email": "new@example.org"})
    assert deliver(db, workspace.home, workspace.load(), final=True).waiting == 0
    assert [each.state for each in outbox.listing(db, "news")] == ["cancelled"]
    assert "Cancelled" in client.get("/jobs/news").text


def test_a_stop_is_not_given_as_the_cause_of_a_failure(client, db):
    runs.finish(db, runs.start(db, "news"), "failed", runs.Counts(), "no seed could be read")
    runs.finish(db, runs.start(db, "news"), "stopped", runs.Counts(), "stopped on request")
    assert client.page("/").find_class("trouble") == client.page("/jobs/news").find_class("trouble") == []


@pytest.mark.parametrize(
    ("digest", "when"),
    [("daily 08:00", "of 16 Jan, 08:00"), ("hourly", "of 15 Jan, 10:00"), ("run", "run ends")],
)
def test_a_digest_s_alerts_say_when_they_will_leave(client, db, workspace, digest, when):
    client.set_cookie("zone", "Europe/Belgrade")
    alarm = {"email": "desk@example.org", "digest": digest}
    workspace.job(url=dead_url(), timezone="Europe/Belgrade", alarm=alarm)
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao."), routes=routes(workspace.load()))
    assert when in client.page("/jobs/news").find_class("deliveries")[0].text_content()


def test_alerts_count_for_the_run_that_found_them_whoever_sends_them(client, db, home, workspace, mail):
    job = workspace.load()
    stored.record(db, stored.read("http://a.test/1", "Tadić jedan.", "Tadić dva."), routes=routes(job))
    stored.record(db, stored.read("http://a.test/2", "Tadić tri."), routes=routes(job))
    third = runs.start(db, "news")
    deliver(db, replace(home, smtp_url=mail.url), job, final=True)
    runs.finish(db, third, "done", runs.Counts(alerts=3))
    pages = [client.page(f"/jobs/news?run={run}") for run in (1, 2, 3)]
    assert [page.xpath("string(//dt[.='Alerts sent']/../dd)") for page in pages] == ["2", "1", "0"]
