import itertools
import mailbox
import os
import socket
import time
import uuid
from contextlib import closing
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from imapclient import imap_utf7

from tests.sources.conftest import Reader
from tests.sources.dovecot import PASSWORD
from tests.support.waiting import dead_url
from wmspider.alerts import Audience, wording
from wmspider.alerts.channels import mail as alert_mail
from wmspider.alerts.message import Outgoing
from wmspider.errors import WmspiderError
from wmspider.job import JobError
from wmspider.sources import check_source, imap, mbox
from wmspider.sources.messages import identify
from wmspider.store.crawling import bookmarks


def letter(name, body="Dobar dan.\nFrom here on, in English.\n", **headers):
    message = EmailMessage()
    fields = {
        "From": "Ana Ilić <ana@example.org>",
        "Subject": f"Pismo {name}",
        "Message-ID": f"<{name}@example.org>",
    }
    for field, value in ({"Date": "Fri, 25 Dec 2026 09:00:00 +0100"} | fields | headers).items():
        if value is not None:
            message[field] = value
    message.set_content(body)
    return message


class LocalMbox:
    def __init__(self, path):
        self.path, self.fields = path, {"mailbox": str(path)}
        path.touch()

    def add(self, *messages):
        box = mailbox.mbox(self.path)
        for message in messages:
            box.add(message.as_bytes())
        box.close()

    def reshuffle(self):
        """As a mail program does: the first message is deleted, and the rest are marked as read."""
        box = mailbox.mbox(self.path)
        first, *rest = box.keys()
        box.remove(first)
        for key in rest:
            box[key] = box.get_bytes(key).replace(b"\n\n", b"\nStatus: RO\nX-UID: 7\n\n", 1)
        box.close()

    def snapshot(self):
        return self.path.read_bytes(), self.path.stat().st_mtime_ns


class LocalMaildir:
    def __init__(self, path):
        self.path, self.fields, self._numbers = path, {"mailbox": str(path)}, itertools.count(1000)
        mailbox.Maildir(path)

    def add(self, *messages):
        for message in messages:
            (self.path / f"new/{next(self._numbers)}.host").write_bytes(message.as_bytes())

    def reshuffle(self):
        first, second, *rest = sorted(self.path.glob("new/*"))
        first.unlink()
        second.rename(self.path / "cur/0001.synced:2,")
        for path in rest:
            path.rename(self.path / f"cur/{path.name}:2,S")

    def snapshot(self):
        return {path: path.read_bytes() for path in self.path.glob("*/*")}


class ImapFolder:
    def __init__(self, dovecot):
        self.server, name = dovecot, f"Pošta & вести {uuid.uuid4().hex[:6]}"
        self.fields = {"mailbox": f"{dovecot.url}/{name}", "password": "${MAIL_PASSWORD}"}
        self.name = f'"{imap_utf7.encode(name).decode()}"'
        with dovecot.session() as session:
            session.create(self.name)

    def add(self, *messages):
        with self.server.session() as session:
            for message in messages:
                assert session.append(self.name, None, None, message.as_bytes())[0] == "OK"

    def reshuffle(self):
        """The folder is made anew without its first message: a new UIDVALIDITY, and other UIDs."""
        old = self.name[:-1] + '-old"'
        with self.server.session() as session:
            before = session.status(self.name, "(UIDVALIDITY)")
            session.rename(self.name, old)
            session.create(self.name)
            session.select(old)
            assert session.copy("2:*", self.name)[0] == "OK"
            assert session.status(self.name, "(UIDVALIDITY)") != before

    def snapshot(self):
        with self.server.session() as session:
            session.select(self.name, readonly=True)
            return session.fetch("1:*", "(UID FLAGS)")


@pytest.fixture
def imap_folder(dovecot, workspace, monkeypatch):
    for name, value in {"SSL_CERT_FILE": str(dovecot.authority), "MAIL_PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(name, value)
        workspace.env[name] = value
    return ImapFolder(dovecot)


@pytest.fixture(params=["mbox", "maildir", "imap"])
def box(request, workspace, tmp_path):
    local = {"mbox": LocalMbox, "maildir": LocalMaildir}.get(request.param)
    box = local(tmp_path / "mail") if local else request.getfixturevalue("imap_folder")
    workspace.job(**box.fields)
    return box


def names(fetched):
    return [each.url.removeprefix("mid:").partition("@")[0] for each in fetched]


def test_only_new_messages_are_read_and_the_mailbox_stays_as_it_was(box, reader):
    assert reader.run() == []
    box.add(letter("a"), letter("b"))
    before = box.snapshot()
    fetched = reader.run()
    assert names(fetched) == ["b", "a"]
    assert fetched[1].body.replace(b"\r\n", b"\n") == letter("a").as_bytes()
    assert box.snapshot() == before
    box.add(letter("c"))
    assert (names(reader.run()), reader.unchanged) == (["c"], 2)


def test_a_message_that_was_not_committed_comes_again(box, reader):
    box.add(letter("a"))
    assert names(reader.run(save=False)) == names(reader.run()) == ["a"]


def test_a_message_is_known_after_the_mailbox_is_rewritten(box, reader):
    box.add(letter("a"), letter("b"), letter("c", **{"Message-ID": None}), letter("d"))
    assert len(reader.run()) == 4
    box.reshuffle()
    box.add(letter("e"))
    assert (names(reader.run()), reader.unchanged) == (["e"], 3)
    assert len(bookmarks.of_job(reader.store, "news")) == 4


def test_our_own_alert_is_skipped_with_its_reason_and_fetched_only_once(box, reader):
    box.add(letter("a", **{"X-Application": "wmspider"}))
    assert (reader.run(), list(reader.ignored.values())) == ([], ["own_alert"])
    assert (reader.run(), reader.ignored, reader.unchanged) == ([], {}, 1)


def test_two_messages_with_one_id_are_both_read_once(box, reader):
    box.add(letter("a", "Jedno."))
    reader.run()
    box.add(letter("a", "Drugo."))
    assert [len(reader.run()), len(reader.run())] == [1, 0]


def test_a_new_revision_and_max_pages_get_through_all_with_new_mail_first(box, reader, workspace):
    box.add(*map(letter, "abc"))
    reader.run()
    workspace.job(max_pages=2, **box.fields)
    assert (names(reader.run("r2")), reader.postponed) == (["c", "b"], 1)
    box.add(letter("d"))
    assert [names(reader.run("r2")), reader.run("r2")] == [["d", "a"], []]


def test_an_oversize_message_is_reported_and_starves_no_other(box, reader, workspace):
    workspace.job(max_size=2000, max_pages=1, **box.fields)
    box.add(letter("a"), letter("big", "reč\n" * 1000))
    assert names(reader.run()) == ["a"]
    assert ["max_size" in reason for reason in reader.faults.values()] == [True]
    workspace.job(**box.fields)
    assert names(reader.run()) == ["big"]


def test_bookmarks_work_on_each_database(workspace, store, tmp_path):
    box, reader = LocalMbox(tmp_path / "mail"), Reader(workspace, store)
    workspace.job(**box.fields)
    box.add(letter("a"), letter("b"))
    reader.run()
    box.reshuffle()
    assert (reader.run(), reader.unchanged, len(bookmarks.of_job(store, "news"))) == ([], 1, 1)


def test_our_alerts_and_their_echoes_are_ignored_but_not_a_persons_reply(workspace):
    workspace.job(url=dead_url())
    job, address = Audience.of(workspace.load()), alert_mail.sender(workspace.home)
    alert = alert_mail.compose(job, address, address, Outgoing("t0", "mentions", 0, wording.samples(job, 0)))
    answer = {"In-Reply-To": alert["Message-ID"], "Subject": "Re: Tadić"}
    forward = letter("f", Subject="Fwd: vesti")
    forward.add_attachment(alert)
    echoes = [
        alert,
        forward,
        letter("bounce", f"Undelivered:\n\nMessage-ID: {alert['Message-ID']}\n", Subject="Failure notice"),
        letter("away", **answer, **{"Auto-Submitted": "auto-replied"}),
    ]
    assert [identify(each.as_bytes()).ours for each in echoes] == [True] * 4
    others = [letter("reply", **answer), letter("news", **{"Auto-Submitted": "auto-generated"})]
    assert [identify(each.as_bytes()).ours for each in others] == [False] * 2


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_an_mbox_is_cut_only_at_separators_wherever_its_chunks_end(tmp_path, newline):
    messages = [letter(name, "Uvod.\n\nFrom what I hear\nNote: unquoted.\n").as_bytes() for name in "abc"]
    text = b"".join(b"From - Fri Dec 25 09:00:00 2026\n" + message + b"\n" for message in messages)
    (tmp_path / "mail").write_bytes(text.replace(b"\n", newline))
    for chunk in (7, 100, len(text) // 3, 1 << 20):
        with closing(mbox.Mbox(tmp_path / "mail", 10**6, chunk)) as box:
            assert list(map(box.read, box.keys())) == [each.replace(b"\n", newline) for each in messages]


def test_a_message_that_is_being_appended_waits_for_the_next_run(reader, workspace, tmp_path):
    box = LocalMbox(tmp_path / "mail")
    workspace.job(**box.fields)
    box.add(letter("a"), letter("b"))
    box.path.write_bytes(box.path.read_bytes()[:-10])
    assert names(reader.run()) == ["a"]
    os.utime(box.path, (time.time() - 1000,) * 2)
    assert names(reader.run()) == ["b"]


def test_a_maildir_follows_no_link(reader, workspace, tmp_path):
    box = LocalMaildir(tmp_path / "mail")
    workspace.job(**box.fields)
    (tmp_path / "private").write_bytes(letter("a").as_bytes())
    (box.path / "new/link").symlink_to(tmp_path / "private")
    os.mkfifo(box.path / "cur/pipe")
    assert reader.run() == []


def test_what_is_no_mailbox_is_refused_before_the_run(workspace, tmp_path):
    (tmp_path / "notes.txt").write_text("Notes")
    os.mkfifo(tmp_path / "pipe")
    causes = {
        "absent": "No such file",
        "notes.txt": "not an mbox",
        "pipe": "not an ordinary",
        ".": "not a Maildir",
    }
    for name, cause in causes.items():
        workspace.job(mailbox=str(tmp_path / name))
        with pytest.raises(JobError, match=rf"news.toml:\d: mailbox: .*{cause}"):
            check_source(workspace.load())


def test_imap_faults_are_told_in_plain_words(imap_folder, dovecot, reader, workspace, monkeypatch):
    def fault(**fields):
        workspace.job(**imap_folder.fields | fields)
        with pytest.raises(WmspiderError) as caught:
            reader.run()
        return str(caught.value)

    assert "there are: INBOX, Pošta & вести" in fault(mailbox=f"{dovecot.url}/Nema")
    refusal = fault(password="pogrešna")
    assert "the login of desk@example.org was refused" in refusal and "pogrešna" not in refusal
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timed out" in fault(mailbox=f"imaps://a@127.0.0.1:{silent.getsockname()[1]}", timeout=0.2)
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate is not trusted" in fault(verify_tls=False)


def test_a_large_imap_folder_is_listed_in_parts(imap_folder):
    imap_folder.add(*map(letter, "abcde"))
    with closing(imap.Imap(imap.Account.parse(imap_folder.fields["mailbox"]), PASSWORD, 60, 10**6)) as box:
        assert len(box.keys()) == 5 and box.keys(at_once=2) == box.keys()


@given(st.binary())
def test_any_bytes_have_an_identity(message):
    assert identify(b"Message-ID: " + message).url.isascii()


def test_a_run_alerts_on_subject_body_and_attachment_and_never_on_its_own_alert(box, workspace, mail):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(alarm={"email": "desk@example.org", "location": "saved"}, **box.fields)
    message = letter("a", Subject="Tadić u Briselu")
    message.set_content("<p>Stigao je <b>T</b>adić.</p>", subtype="html", charset="cp1250", cte="base64")
    message.add_attachment("O Tadiću piše prilog.", filename="prilog.txt")
    box.add(message, letter("b"))
    first = workspace.crawl()
    assert first.code == 0, first.log
    assert first.mentions() == ["O Tadiću piše prilog.", "Stigao je Tadić.", "Tadić u Briselu"]
    assert "Ana Ilić <ana@example.org>: Tadić u Briselu (2026-12-25 09:00 +0100)" in mail.text()
    assert "Message-ID <a@example.org>" in mail.text()
    [saved] = workspace.path.glob("saved/*.eml")
    assert saved.read_bytes().replace(b"\r\n", b"\n") == message.as_bytes()

    box.add(mail.messages[0], letter("c", "Opet Tadić."))
    box.reshuffle()
    assert workspace.crawl().mentions() == ["Opet Tadić."]
