"""What recipients get: mails, notifications, saved pages."""

import logging
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from aiosmtpd.smtp import AuthResult
from sqlalchemy import update

import wmspider
from tests.support.mail import MailServer
from tests.support.stored import mention, read
from tests.support.waiting import free_port
from wmspider.alerts import check_alarm, redaction, templating
from wmspider.alerts.channels.smtp import Server
from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.job import JobError
from wmspider.reports.marks import SAVED_NAME
from wmspider.store.delivery import outbox
from wmspider.store.tables import delivery as tables

URL = "http://site.test/a"


def html_of(message):
    return lxml.html.fromstring(message.get_body(("html",)).get_content())


def test_a_mail_holds_each_whole_sentence_with_its_match_marked(desk, mail):
    sentence = "Tadić kaže" + " vrlo" * 300 + " da je Tadić tu."
    second = mention(URL, sentence, r"(?<=je )Tadić", output="<ime>")
    desk.record(read(URL, replace(second, right=" tu. Susedna rečenica."), title="Вести дана"))
    desk.deliver()
    [message] = mail.messages
    assert (message["Subject"], message["Auto-Submitted"]) == (
        "[news] 1 new mention: Tadić",
        "auto-generated",
    )
    assert all(
        part in mail.text() for part in (sentence, "Вести дана", URL, "2027-01-15 09:00 CET", "→ <ime>")
    )
    assert "Susedna" not in mail.text()
    [marked] = html_of(message).xpath("//b")
    assert (marked.text, marked.tail.strip()) == ("Tadić", "tu.")
    assert html_of(message).xpath("//a/@href") == [URL]
    assert message.as_bytes().isascii()


def test_a_sentence_is_shown_once_and_a_pages_headlines_follow_its_own_text(desk, mail):
    both, headline = "Tadić je sreo Nikolića.", "Tadić ćuti"
    linked = replace(mention("http://site.test/b", headline), title=headline)
    desk.record(read(URL, mention(URL, both), mention(URL, both, "Nikolića"), linked, "Tadić putuje."))
    desk.deliver()
    text = mail.text()
    assert [text.count(part) for part in (both, "* Tadić | Nikolića", headline, "Vesti")] == [1] * 4
    assert text.index("putuje") < text.index(headline)
    html = html_of(mail.messages[0])
    assert [html.text_content().count(part) for part in (both, headline)] == [1, 1]
    assert html.xpath("//b/text()") == ["Tadić", "Nikolića", "Tadić", "Tadić"]


def test_a_pages_text_stays_text(desk, mail):
    hostile = "Tadić\r\nBcc: x@y.z =?utf-8?q?=0AX-Evil:_1?= <script>{{ 7*7 }}"
    visit = read(URL, mention("javascript:alert(1)", hostile, r"(?s).+"), title="<img src=x>\nFrom me")
    desk.record(visit)
    desk.deliver()
    [message] = mail.messages
    assert not {"Bcc", "X-Evil"} & set(message.keys())
    assert not html_of(message).xpath("//script | //img | //a")
    assert "<script>{{ 7*7 }}" in html_of(message).text_content()


def test_addresses_and_names_beyond_ascii_are_sent(desk, mail):
    desk.alarm(email=["desk@пример.срб", "đorđe@example.org"])
    desk.home = replace(desk.home, mail_from="Kliping, Niš <kliping@example.org>")
    desk.find("jedan")
    assert desk.deliver().errors == []
    assert sorted(mail.recipients) == [["desk@xn--e1afmkfd.xn--90a3ac"], ["đorđe@example.org"]]
    [ascii_only] = [message for message in mail.messages if "xn--" in message["To"]]
    assert ascii_only["From"].addresses[0].display_name == "Kliping, Niš"


def test_an_untrusted_relay_gets_mail_only_with_starttls_turned_off(desk, tls, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with closing(MailServer(tls_context=tls)) as server:
        desk.home = replace(desk.home, smtp_url=server.url)
        desk.find("jedan")
        assert "certificate is not trusted" in desk.deliver().errors[0]
        assert server.messages == []
        desk.home = replace(desk.home, smtp_url=f"{server.url}?starttls=no")
        assert (desk.deliver().errors, len(server.messages)) == ([], 1)


def test_starttls_cannot_be_turned_off_for_a_password():
    with pytest.raises(WmspiderError, match="no password"):
        Server.parse("smtp://me:tajna@127.0.0.1?starttls=no")


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_a_password_goes_only_to_a_verified_server(desk, tls, monkeypatch, scheme, option):
    logins = []

    def authenticate(server, session, envelope, mechanism, data):
        logins.append(data.password.decode())
        return AuthResult(success=logins[-1] == "š/ifra", handled=False)

    def attempt(password):
        desk.home = replace(desk.home, smtp_url=f"{scheme}://me%40x:{password}@127.0.0.1:{server.port}")
        return desk.deliver()

    desk.find("jedan")
    with closing(MailServer(authenticator=authenticate, auth_require_tls=False, **{option: tls})) as server:
        with monkeypatch.context() as patch:
            patch.delenv("SSL_CERT_FILE")
            assert "certificate is not trusted" in attempt("wrong").errors[0]
        assert logins == []
        refused = attempt("wrong")
        assert "535" in refused.errors[0] and refused.waiting == 1
        assert attempt("š%2Fifra").sent == 1


def test_a_password_never_goes_out_unencrypted(desk):
    logins = []
    with closing(
        MailServer(authenticator=lambda *said: logins.append(said), auth_require_tls=False)
    ) as server:
        desk.home = replace(desk.home, smtp_url=f"smtp://me:hunter22@127.0.0.1:{server.port}")
        desk.find("jedan")
        assert "offers no encryption" in desk.deliver().errors[0]
        assert logins == server.messages == []


def test_notifications_go_in_small_batches_and_survive_an_outage(desk, hook):
    desk.alarm(notify=hook.url)
    desk.find(*(f"w{n}" for n in range(12)))
    hook.status = 503
    assert desk.deliver().waiting == 12
    hook.status = 200
    assert desk.deliver().sent == 12
    assert hook.posts[1]["title"] == "[news] 2 new mentions: Boris Tadić (2/2)"
    assert "Boris Tadić je rekao w11.\nhttp://site.test/w11" in hook.posts[1]["message"]


def test_a_notification_that_the_service_rejects_fails_for_good(desk, hook):
    desk.alarm(notify=hook.url)
    desk.find("jedan")
    hook.status = 400
    assert desk.deliver().failed == 1


def test_a_notify_secret_reaches_neither_log_nor_store(desk, hook, mail, caplog, monkeypatch):
    monkeypatch.setenv("TOKEN", "t0ken-from-env")
    desk.alarm(notify=[f"{hook.url}/${{TOKEN}}", f"{hook.url}/literal-t0ken"], email="desk@example.org")
    mail.refuse["*"] = "451 what is t0ken-from-env?"
    hook.status = 500
    desk.find("jedan")
    with caplog.at_level(logging.DEBUG):
        errors = desk.deliver().errors
    assert len(errors) == 3
    logged = [record.getMessage() for record in caplog.records if record.name != "mail.log"]
    assert "t0ken" not in f"{errors}{logged}{outbox.listing(desk.store, 'news')}"
    assert not any(b"t0ken" in path.read_bytes() for path in desk.home.var.iterdir())


def test_logging_hides_secrets_in_messages_and_tracebacks(workspace, caplog, monkeypatch):
    monkeypatch.setenv("KEY", "k3y/with space")
    fields = {"headers": {"Authorization": "Bearer ${KEY}"}, "auth": {"user": "ana", "password": "pa55"}}
    workspace.job(url=URL, proxy=f"http://u:pr0xy-pw@127.0.0.1:{free_port()}", **fields)
    factory = logging.getLogRecordFactory()
    try:
        redaction.install(workspace.load(), replace(workspace.home, smtp_url="smtp://a:m%40il-pw@h:25"))
        error = ValueError("k3y%2Fwith%20space pr0xy-pw")
        logging.getLogger("any").error("banana %s %r YW5hOnBhNTU=", "m@il-pw", b"pa55", exc_info=error)
    finally:
        logging.setLogRecordFactory(factory)
    assert "banana *** b'***' ***\nValueError: *** ***" in caplog.text


def test_saved_pages_are_exact_and_no_version_overwrites_another(desk):
    desk.alarm(location="saved")
    bodies = [b"\xff\xfe\r\n\x00prva", b"druga"]
    for word, body in zip(("jedan", "dva"), bodies, strict=True):
        visit = read(URL, f"Tadić {word}.", f"Opet Tadić {word}.", title="../Тадић: шта/даље?")
        desk.record(replace(visit, copy=Copy(body, "text/html", ".html")))
    desk.deliver()
    assert all(SAVED_NAME.fullmatch(name) for name in desk.saved_names())
    pages = {path.read_bytes(): path for path in desk.saved.glob("2027-01-15_0900_tadic-sta-dalje_*.html")}
    assert set(pages) == set(bodies)
    beside = pages[b"druga"].with_suffix(".concordance.txt").read_text(encoding="utf-8")
    assert "Opet Tadić dva." in beside and URL in beside and "jedan" not in beside


def test_a_resend_keeps_a_file_that_someone_has_edited(desk):
    desk.alarm(location="saved")
    desk.find("jedan")
    desk.deliver()
    with desk.store.write() as connection:
        connection.execute(update(tables.batches).values(state="waiting"))
    [page] = desk.saved.glob("*.html")
    original = page.read_bytes()
    page.write_bytes(b"edited")
    desk.deliver()
    assert sorted(path.read_bytes() for path in desk.saved.glob("*.html")) == [original, b"edited"]


def own_templates(desk, encoding="utf-8", **templates):
    folder = desk.workspace.path / "jobs/words"
    folder.mkdir(exist_ok=True)
    for name, text in templates.items():
        (folder / name.replace("_", ".")).write_bytes(text.encode(encoding))
    desk.alarm(email="desk@example.org", templates="words")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
def test_a_users_templates_word_the_mail(desk, mail, encoding):
    body = "{% for m in mentions %}\r\nPiše {{ m.title }}: {{ m.sentence }}{{ m.output }}\r\n{% endfor %}"
    own_templates(desk, encoding, Subject_TXT="Nađeno: {{ count }}\r\n", mail_txt=body)
    check_alarm(desk.job, desk.home)
    desk.find("jedan")
    desk.deliver()
    assert mail.messages[0]["Subject"] == "Nađeno: 1"
    assert mail.messages[0].get_content() == "Piše Vesti: Boris Tadić je rekao jedan.\r\n"


def test_a_template_that_fails_at_send_time_gives_way_to_ours(desk, mail, caplog):
    own_templates(desk, mail_html="{{ mentions[1].sentence }}", subject_txt=" ")
    check_alarm(desk.job, desk.home)
    desk.find("jedan")
    assert desk.deliver().sent == 1
    assert "rekao jedan" in html_of(mail.messages[0]).text_content()
    assert mail.messages[0]["Subject"].startswith("[news] 1 new")
    assert "mail.html:1:" in caplog.text


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("\n{% for %}", "mail.txt:2: Expected an expression"),
        ("\n\n{{ mentions[0].sentense }}", "mail.txt:3: no value 'sentense'"),
        ("{{ job.__class__.__mro__ }}", "unsafe"),
        ("{% include '../news.toml' %}", "no template ../news.toml"),
        ("{{ 'x' * 10000000000 }}", "limited"),
        ("{% for a in range(99999) %}{{ job * 1000 }}{% endfor %}", "longer than"),
    ],
)
def test_a_bad_template_is_refused_with_its_line(desk, template, cause):
    own_templates(desk, mail_txt=template)
    with pytest.raises(JobError, match=rf"alarm.templates: .*{cause}"):
        check_alarm(desk.job, desk.home)


def test_a_silent_loop_in_a_template_is_stopped(desk):
    own_templates(desk, mail_txt="{% set s = 'x' * 999 %}\n" + "{% for a in s %}" * 5 + "{% endfor %}" * 5)
    with pytest.raises(WmspiderError, match=r"mail.txt:2: it takes longer"):
        templating.render(desk.job.alarm.templates, "mail.txt", {}, seconds=0.05)


@pytest.mark.parametrize(
    ("alarm", "settings", "cause"),
    [
        ({"email": "a@b.c"}, {"smtp_url": None}, "alarm.email: .*set WMSPIDER_SMTP_URL"),
        ({"email": "a@b.c"}, {"smtp_url": "smtp://me:hunter/22@host"}, "alarm.email: .*%2F"),
        ({"email": "a@b.c"}, {"smtp_url": "host:25"}, "must be smtp://"),
        ({"email": "a@b.c"}, {"mail_from": "nobody"}, "WMSPIDER_MAIL_FROM"),
        ({"notify": "nosuch://hunter22"}, {}, "alarm.notify: this is not a complete Apprise URL"),
        ({"notify": "${WMSPIDER_TEST_UNSET}"}, {}, "alarm.notify: .*is not set"),
        ({"location": "jobs/news.toml/x"}, {}, "alarm.location: .*is a file"),
        ({"templates": "."}, {}, "holds none of subject.txt"),
    ],
)
def test_an_alarm_that_could_never_work_is_refused(desk, alarm, settings, cause):
    desk.alarm(**alarm)
    with pytest.raises(JobError, match=cause) as caught:
        check_alarm(desk.job, replace(desk.home, **settings))
    assert "hunter" not in str(caught.value)


def test_templates_load_from_a_zipped_package(workspace, tmp_path):
    root = Path(wmspider.__file__).parent
    with zipfile.ZipFile(tmp_path / "wmspider.egg", "w") as egg:
        for path in (*root.rglob("*.py"), *root.glob("alerts/templates/*")):
            egg.write(path, path.relative_to(root.parent))
    workspace.env["PYTHONPATH"] = str(tmp_path / "wmspider.egg")
    script = "from wmspider.reports.rendering import built_in\n"
    script += "print(built_in('wmspider.alerts').get_template('mail.html').filename)"
    assert "wmspider.egg" in workspace.run(sys.executable, "-c", script).out
