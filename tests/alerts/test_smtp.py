"""What the mail server is told, and what is made of its answers."""

import email
import email.policy
import time
from contextlib import closing
from dataclasses import replace
from email.header import decode_header, make_header

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.mail import MailServer
from tests.support.stored import read
from wmspider.alerts import Audience, check_alarm
from wmspider.alerts.channels import mail as channel
from wmspider.alerts.channels import smtp
from wmspider.alerts.message import Outgoing
from wmspider.home import Home
from wmspider.job.alarm import Alarm


def test_the_answer_to_the_final_dot_may_take_longer_than_any_other(mail):
    mail.before_accepting = lambda: time.sleep(2.5)
    waits = smtp.Waits(greeting=2, command=2)
    replace(smtp.Server.parse(mail.url), waits=waits).send("a@example.org", "b@example.org", b"To: b\r\n\r\n")
    assert len(mail.messages) == 1
    assert smtp.Waits().final_dot == 600


def test_a_mail_that_is_too_large_fails_and_the_next_one_goes(desk):
    with closing(MailServer(data_size_limit=10_000)) as server:
        desk.home = replace(desk.home, smtp_url=server.url)
        desk.record(read("http://site.test/", f"Tadić {'dugo ' * 2000}govori."))
        assert "552" in desk.deliver().errors[0]
        desk.find("jedan")
        result = desk.deliver()
    assert (result.sent, result.waiting, result.failed) == (1, 0, 1)


@pytest.mark.parametrize(
    ("reply", "state"),
    [("554 5.3.4 too big", "failed"), ("550 5.7.1 bad sender", "waiting"), ("452 4.3.1 full", "waiting")],
)
def test_a_refused_sender_waits_for_the_settings_unless_the_mail_is_at_fault(desk, mail, reply, state):
    mail.refuse_sender = reply
    desk.find("jedan")
    assert reply in desk.deliver().errors[0]
    assert desk.states() == [("desk@example.org", state, 1)]


def test_the_server_is_greeted_by_the_name_that_is_set_and_told_of_8_bit_headers(desk, mail):
    desk.alarm(email="đorđe@example.org")
    desk.home = replace(desk.home, smtp_helo=" kliping.example.org ")
    desk.find("jedan")
    desk.deliver()
    [(name, options)] = mail.sessions
    assert name == "kliping.example.org"
    assert {"SMTPUTF8", "BODY=8BITMIME"} <= set(options)


@pytest.mark.parametrize(
    ("host", "sender", "name"),
    [
        ("mx.example.org", "a@example.com", "mx.example.org"),
        ("box", "Kliping <a@example.com>", "example.com"),
        ("Ana-MacBook.local", "a@пример.срб", "xn--e1afmkfd.xn--90a3ac"),
        ("box", "wmspider <wmspider@localhost>", "box"),
        ("my box", "wmspider@localhost", "localhost"),
    ],
)
def test_the_greeting_is_a_domain_if_one_is_known(tmp_path, host, sender, name):
    assert smtp.client_name(Home(tmp_path, mail_from=sender), host) == name


def test_a_domain_is_never_turned_into_another(desk, mail):
    desk.alarm(email=["desk@straße.example", "desk@βόλος.example", "desk@my_host.example"])
    desk.find("jedan")
    assert desk.deliver().errors == []
    domains = ["my_host", "xn--nxasmm1c", "xn--strae-oqa"]
    assert sorted(mail.recipients) == [[f"desk@{domain}.example"] for domain in domains]


WORDS = st.lists(
    st.sampled_from(["Тадић", "је", "Đorđe", "a", "x" * 70, "=?utf-8?q?=0A?=", "(1/2),"]), min_size=1
)


@settings(max_examples=30)
@given(WORDS.map(" ".join), st.sampled_from(["desk", "đorđe"]))
def test_folding_keeps_a_subject_and_a_senders_name_as_they_are(tmp_path_factory, text, user):
    name = "Прес клипинг агенција Морава из Ниша, одељење за медије"
    origin = channel.sender(Home(tmp_path_factory.getbasetemp(), mail_from=f"{name} <{user}@example.org>"))
    audience, notice = Audience("k", "news", Alarm(), None), Outgoing("t", "notice", 0, title=text)
    raw = channel.compose(audience, origin, origin, notice).as_bytes()
    assert (
        email.message_from_bytes(raw, policy=email.policy.default)["Subject"]
        == f"[news] {text}"[:200].strip()
    )
    sender = email.message_from_string(raw.decode())["From"].rpartition("<")[0]
    assert str(make_header(decode_header(sender))).strip() == name
    assert b"\n" not in raw.replace(b"\r\n", b"")


@pytest.mark.parametrize("faulty", [{"smtp_url": None}, {"smtp_url": "host:25"}, {"smtp_helo": "a b"}])
def test_a_run_only_warns_of_the_mail_settings_and_its_mails_wait(desk, faulty):
    working, desk.home = desk.home, replace(desk.home, **faulty)
    [warning] = check_alarm(desk.job, desk.home, for_run=True)
    desk.find("jedan")
    result = desk.deliver()
    assert "WMSPIDER_SMTP_" in warning and "WMSPIDER_SMTP_" in result.errors[0]
    assert (result.waiting, result.failed) == (1, 0)
    desk.home = working
    assert desk.deliver().sent == 1
