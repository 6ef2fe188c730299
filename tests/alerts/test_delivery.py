import errno
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest
from sqlalchemy import event, update

from tests.support.stored import read
from tests.support.waiting import eventually, free_port
from wmspider.alerts import report_health, routes
from wmspider.job import load_job
from wmspider.store import StoreError, retention
from wmspider.store.crawling import runs
from wmspider.store.delivery import batches, outbox
from wmspider.store.findings import mentions
from wmspider.store.tables import delivery as tables
from wmspider.store.visits import commit

DAY = 86400


def counts(result):
    return result.sent, result.waiting, result.failed


def test_each_recipient_gets_each_mention_once(any_desk, mail):
    any_desk.alarm(email=["a@example.org", "b@example.org", "a@example.org"], location="saved")
    any_desk.find("jedan", "dva")
    assert counts(any_desk.deliver()) == (6, 0, 0)
    assert counts(any_desk.deliver()) == (0, 0, 0)
    assert sorted(mail.recipients) == [["a@example.org"], ["b@example.org"]]
    assert len(any_desk.saved_names()) == 4


def test_alerts_gather_for_a_moment_and_longer_when_many_come(desk, mail):
    desk.find("jedan")
    assert counts(desk.deliver(final=False)) == (0, 1, 0)
    desk.wait(1)
    desk.find("dva")
    desk.wait(1)
    assert counts(desk.deliver(final=False)) == (2, 0, 0)
    desk.find("tri")
    desk.wait(3)
    assert desk.deliver(final=False).sent == 0
    desk.wait(1)
    assert desk.deliver(final=False).sent == 1
    assert len(mail.messages) == 2


def test_a_large_batch_is_split_into_numbered_mails(any_desk, mail):
    any_desk.find(*(f"w{n}x" for n in range(120)))
    assert counts(any_desk.deliver()) == (120, 0, 0)
    assert mail.messages[0]["Subject"] == "[news] 50 new mentions: Boris Tadić (1/3)"
    assert [mail.text().count(f"rekao w{n}x.") for n in range(120)] == [1] * 120


def test_a_long_queue_is_batched_a_part_at_a_time(desk):
    desk.find("jedan", "dva", "tri")
    step = (desk.store, "news", routes(desk.job)[0], batches.Cutoff(), lambda pages: [sum(pages)])
    assert [batches.create(*step, most=2) for _ in range(2)] == [True, False]
    assert [count for _, _, count in desk.states()] == [1, 2]


def test_a_temporary_refusal_backs_off_and_later_alerts_gather_behind_it(any_desk, mail):
    mail.refuse["*"] = "451 try later"
    any_desk.find("jedan")
    assert any_desk.deliver().errors == ["desk@example.org: the mail server answered 451 try later"]
    mail.refuse.clear()
    for word in ("dva", "tri"):
        any_desk.find(word)
        any_desk.wait(4)
        assert any_desk.deliver(final=False).sent == 0
    any_desk.wait(2)
    assert counts(any_desk.deliver(final=False)) == (3, 0, 0)
    assert len(mail.messages) == 2


def test_an_outage_of_many_runs_ends_in_few_mails(desk, mail):
    up, desk.home = desk.home, replace(desk.home, smtp_url=f"smtp://127.0.0.1:{free_port()}")
    for n in range(12):
        desk.find(f"w{n}")
        assert "Connection refused" in desk.deliver().errors[0]
    desk.home = up
    assert counts(desk.deliver()) == (12, 0, 0)
    assert len(mail.messages) == 3


def test_a_permanent_refusal_is_kept_shown_and_can_be_retried(any_desk, mail):
    any_desk.alarm(email=["a@example.org", "b@example.org"])
    mail.refuse["a@example.org"] = "550 no such user"
    any_desk.find("jedan")
    assert counts(any_desk.deliver()) == (1, 0, 1)
    mail.refuse.clear()
    any_desk.wait(400 * DAY)
    assert counts(any_desk.deliver()) == (0, 0, 1)
    assert retention.expire(any_desk.store, "news", DAY) == 0
    [failed] = outbox.listing(any_desk.store, "news")
    assert (failed.state, failed.error) == ("failed", "the mail server answered 550 no such user")
    assert outbox.retry(any_desk.store, "other", failed.id) == 0
    assert outbox.retry(any_desk.store, "news", failed.id) == 1
    assert counts(any_desk.deliver(final=False)) == (1, 0, 0)
    assert mail.recipients == [["b@example.org"], ["a@example.org"]]
    assert retention.expire(any_desk.store, "news", DAY) == 1


def test_a_hanging_mail_server_holds_up_no_other_channel(desk, hook):
    desk.alarm(email="desk@example.org", location="saved", notify=hook.url)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        desk.home = replace(desk.home, smtp_url=f"smtp://127.0.0.1:{silent.getsockname()[1]}")
        for number, word in enumerate(("jedan", "dva"), 1):
            desk.find(word)
            desk.wait(5)
            eventually(lambda: desk.deliver(final=False, background_after=0.05).waiting == number)  # noqa: B023
            # The mail's sender may start late, and would then take both mentions in one batch.
            eventually(lambda: ("desk@example.org", "sending", 1) in desk.states())
        assert (len(hook.posts), len(desk.saved_names())) == (2, 4)
    assert counts(desk.deliver())[1:] == (2, 0)


def test_the_end_of_a_run_saves_pages_while_the_mail_server_still_hangs(desk):
    desk.alarm(email="desk@example.org", location="saved")
    with ThreadPoolExecutor(1) as pool, socket.create_server(("127.0.0.1", 0)) as silent:
        desk.home = replace(desk.home, smtp_url=f"smtp://127.0.0.1:{silent.getsockname()[1]}")
        desk.find("jedan")
        desk.wait(5)
        earlier = desk.deliver(final=False, background_after=0)
        desk.find("dva")
        ending = pool.submit(desk.deliver)
        eventually(lambda: len(list(desk.saved.glob("2*"))) == 4)
        assert not ending.done()
    assert (earlier.sent + ending.result().sent, len(ending.result().errors)) == (2, 1)


def test_a_message_that_breaks_the_channel_does_not_shut_it_for_good(desk, mail):
    mail.hang_up_on = b"otrov"
    desk.find("otrov")
    desk.deliver()
    desk.find("dobro")
    assert [counts(desk.deliver()) for _ in range(3)] == [(0, 2, 0), (0, 2, 0), (1, 1, 0)]


def test_a_run_does_not_wait_for_ever_on_a_stuck_server(desk):
    desk.find("jedan")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        desk.home = replace(desk.home, smtp_url=f"smtp://127.0.0.1:{silent.getsockname()[1]}")
        result = desk.deliver(stuck_after=0.3)
    assert result.waiting == 1
    assert "no answer" in result.errors[0]


def test_only_the_named_channels_are_served(desk, mail):
    desk.alarm(email="desk@example.org", location="saved")
    desk.find("jedan")
    assert counts(desk.deliver(channels=["email"])) == (1, 1, 0)
    assert not desk.saved.exists()


def fail_transaction(store, number, *, for_good):
    """Make the store's transaction of that number fail as on a full disk."""
    begun = []

    def listener(connection):
        begun.append(connection)
        if len(begun) == number or (for_good and len(begun) > number):
            raise StoreError("database or disk is full")

    event.listen(store.engine, "begin", listener)
    return listener, begun


@pytest.mark.parametrize(("for_good", "reply"), [(False, None), (True, "451 later")])
def test_a_store_that_fails_at_any_step_loses_nothing(desk, mail, for_good, reply):
    desk.alarm(email="desk@example.org", location="saved")
    for number in count(1):
        desk.find(f"w{number}x")
        mail.refuse["*"] = reply
        listener, begun = fail_transaction(desk.store, number, for_good=for_good)
        with suppress(StoreError):
            desk.deliver()
        event.remove(desk.store.engine, "begin", listener)
        mail.refuse.clear()
        desk.wait(61)
        assert desk.deliver().waiting == 0
        assert mail.text().count(f"rekao w{number}x.") == 1
        assert len(desk.saved_names()) == 2 * number
        if len(begun) < number:
            break
    assert number > 10


KILLED_BEFORE_SETTLING = """
import os, signal, sys, threading
from wmspider.alerts import deliver
from wmspider.home import Home
from wmspider.job import load_job
from wmspider.store import Store
from wmspider.store.delivery import batches
both_sent = threading.Barrier(2, lambda: os.kill(os.getpid(), signal.SIGKILL))
batches.mark_sent = lambda *_: both_sent.wait()
home = Home.find()
deliver(Store.open(home, lambda: float(sys.argv[1])), home, load_job(home, "news"), final=True)
"""


def test_a_killed_sender_gives_way_at_once_and_the_resend_is_the_same(any_desk, mail, database_url):
    any_desk.alarm(email="desk@example.org", location="saved")
    any_desk.find("jedan")
    any_desk.workspace.env |= {"WMSPIDER_SMTP_URL": mail.url, "WMSPIDER_DATABASE_URL": database_url}
    killed = any_desk.workspace.run(sys.executable, "-c", KILLED_BEFORE_SETTLING, any_desk.store.clock())
    assert killed.code == -signal.SIGKILL, killed.log
    names = any_desk.saved_names()
    any_desk.wait(1)
    any_desk.find("dva")
    assert counts(any_desk.deliver()) == (4, 0, 0)
    first, resent, _ = mail.messages
    assert first.as_bytes() == resent.as_bytes()
    assert len(names) == 2 and len(any_desk.saved_names()) == 4 and set(names) < set(any_desk.saved_names())


def test_a_sender_on_another_machine_keeps_its_batch_until_it_falls_silent(any_desk, mail):
    mail.refuse["*"] = "451 later"
    any_desk.find("jedan")
    any_desk.deliver()
    mail.refuse.clear()
    other = batches.claim(any_desk.store, "news", routes(any_desk.job)[0])
    with any_desk.store.write() as connection:
        connection.execute(update(tables.batches).values(host="elsewhere"))
    any_desk.wait(50)
    batches.renew(any_desk.store, other)
    any_desk.wait(50)
    assert counts(any_desk.deliver()) == (0, 1, 0)
    any_desk.wait(11)
    assert counts(any_desk.deliver()) == (1, 0, 0)
    batches.mark_unsent(any_desk.store, other, "too late", 10)
    assert any_desk.states() == [("desk@example.org", "sent", 1)]


def test_senders_at_once_never_double_a_mail(any_desk, mail, database_url):
    from wmspider.alerts import deliver
    from wmspider.store import Store

    def rival(_):
        with Store(database_url, any_desk.store.clock) as store:
            return deliver(store, any_desk.home, any_desk.job, final=True).sent

    any_desk.find(*(f"w{n}" for n in range(120)))
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(rival, range(4))) == 120
    assert len(mail.messages) == 3


@pytest.mark.parametrize("reply", ["550 no such user", "451 later"])
def test_alerts_follow_a_corrected_address(any_desk, mail, reply):
    any_desk.alarm(email=["dsek@example.org", "boss@example.org"])
    mail.refuse["dsek@example.org"] = reply
    any_desk.find("jedan")
    any_desk.deliver()
    any_desk.find("dva")
    any_desk.alarm(email=["desk@example.org", "boss@example.org"])
    assert counts(any_desk.deliver()) == (3, 0, 0)
    assert any_desk.states() == [
        *[("boss@example.org", "sent", 1)] * 2,
        ("desk@example.org", "sent", 2),
        *[("dsek@example.org", "moved", 1)] * 2,
    ]


def test_alerts_with_no_recipient_left_are_kept_until_there_is_one(any_desk, mail):
    any_desk.find("jedan")
    any_desk.alarm()
    assert counts(any_desk.deliver()) == (0, 0, 1)
    assert "no longer in the job" in outbox.backlog(any_desk.store)["news"].error
    any_desk.alarm(email="new@example.org")
    assert counts(any_desk.deliver()) == (1, 0, 0)
    assert mail.recipients == [["new@example.org"]]


def test_a_recipient_that_is_put_back_gets_what_was_kept(desk, mail):
    desk.find("jedan")
    desk.alarm()
    desk.deliver()
    desk.alarm(email="desk@example.org")
    assert counts(desk.deliver()) == (1, 0, 0)


def test_an_override_for_one_run_takes_no_alert_from_the_usual_recipient(desk, mail):
    desk.find("jedan")
    desk.job = load_job(desk.home, "news", {"alarm.email": "me@example.org"})
    assert counts(desk.deliver()) == (0, 1, 0)
    assert desk.states() == [("desk@example.org", "waiting", 1)]


def test_a_run_digest_waits_for_the_end_of_the_run_but_pages_are_saved_at_once(any_desk, mail):
    from wmspider.store.findings.sightings import Alerting

    any_desk.alarm(email="desk@example.org", location="saved", digest="run")
    run = runs.start(any_desk.store, "news")
    commit(any_desk.store, run, [read("http://site.test/", "Tadić.")], Alerting(routes(any_desk.job)))
    any_desk.wait(600)
    assert counts(any_desk.deliver(final=False)) == (1, 1, 0)
    assert not mail.messages
    runs.finish(any_desk.store, run, "done", runs.Counts())
    assert counts(any_desk.deliver(final=False)) == (1, 0, 0)
    assert [each.count for each in outbox.listing(any_desk.store, "news", run_id=run.id)] == [1, 1]
    assert outbox.listing(any_desk.store, "news", run_id=run.id + 1) == []


@pytest.mark.parametrize(("digest", "period"), [("hourly", 3600), ("daily 09:00", DAY)])
def test_a_timed_digest_goes_once_a_period_whatever_the_runs(any_desk, mail, digest, period):
    any_desk.alarm(email="desk@example.org", digest=digest)  # The clock stands at 09:00 in Belgrade.
    for word in ("jedan", "dva"):
        any_desk.wait(period / 2 - 1)
        any_desk.find(word)
        assert any_desk.deliver().sent == 0
    any_desk.wait(3)
    any_desk.find("tri")
    assert counts(any_desk.deliver(final=False)) == (2, 1, 0)
    assert counts(any_desk.deliver()) == (0, 1, 0)
    assert len(mail.messages) == 1


def end_run(desk, state):
    runs.finish(desk.store, runs.start(desk.store, "news"), state, runs.Counts(), "no seed could be read")
    report_health(desk.store, desk.job)
    report_health(desk.store, desk.job)
    return desk.deliver().sent


def test_failing_and_recovering_are_each_said_once(any_desk, mail):
    any_desk.alarm(email="desk@example.org", location="saved", digest="daily")
    story = ["failed", "failed", "done", "failed", "failed", "failed", "failed", "stopped", "done", "done"]
    assert [end_run(any_desk, state) for state in story] == [0, 0, 0, 0, 0, 1, 0, 0, 1, 0]
    subjects = [message["Subject"] for message in mail.messages]
    assert subjects == ["[news] This job is failing", "[news] This job works again"]
    assert "The last 3 runs failed: no seed could be read" in mail.text()


def test_no_notice_is_sent_when_after_failures_is_zero(desk):
    desk.alarm(email="desk@example.org", after_failures=0)
    assert [end_run(desk, state) for state in ["failed"] * 4 + ["done"]] == [0] * 5


def test_a_notice_follows_a_corrected_address(any_desk, mail):
    any_desk.alarm(email="dsek@example.org", after_failures=1)
    mail.refuse["dsek@example.org"] = "550 no"
    end_run(any_desk, "failed")
    any_desk.alarm(email="desk@example.org")
    assert counts(any_desk.deliver()) == (1, 0, 0)
    assert "The last run failed" in mail.text()


def test_old_deliveries_are_forgotten_and_their_mentions_stay(any_desk):
    any_desk.find("jedan")
    any_desk.deliver()
    any_desk.wait(31 * DAY)
    any_desk.deliver()
    assert any_desk.states() == []
    assert len(mentions.page_of(any_desk.store, mentions.Filter(), 5)) == 1


def test_a_full_disk_leaves_no_half_written_page(desk, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    desk.alarm(location="saved")
    desk.find("jedan")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert desk.deliver().errors == [
            f"saved pages: cannot write in {desk.saved}: No space left on device"
        ]
    assert desk.saved_names() == []
    assert counts(desk.deliver()) == (1, 0, 0)
