import csv
import io
import json
import logging

import lxml.html
import pytest
from typer.testing import CliRunner

from tests.support.stored import mention, read
from wmspider.cli import app
from wmspider.errors import WmspiderError


@pytest.fixture
def command(desk, mail, monkeypatch):
    monkeypatch.setenv("WMSPIDER_HOME", str(desk.home.path))
    monkeypatch.setenv("WMSPIDER_SMTP_URL", mail.url)
    monkeypatch.delenv("WMSPIDER_DATABASE_URL", raising=False)
    factory = logging.getLogRecordFactory()
    yield lambda *words: CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    logging.setLogRecordFactory(factory)


def test_csv_opens_in_excel_and_holds_no_formula(desk, command):
    desk.record(read("http://site.test/", mention("http://site.test/", '=Tadić; "da",\nne', output=" @x")))
    for separator in ",;":
        written = command("export", "news", "--separator", separator).stdout_bytes
        assert written.startswith(b"\xef\xbb\xbf")
        [row] = csv.DictReader(io.StringIO(written.decode("utf-8-sig"), newline=""), delimiter=separator)
        assert (row["sentence"], row["output"]) == ('\'=Tadić; "da",\nne', "' @x")
        assert (row["found_at"], row["match"]) == ("2027-01-15 09:00:00", "Tadić")


@pytest.mark.parametrize(
    ("options", "days"),
    [
        ((), [15, 16, 17]),
        (("--since", "2027-01-16"), [16, 17]),
        (("--since", "16.1.2027.", "--until", "16. 01. 2027"), [16]),
        (("--until", "2027-01-16 00:30"), [15]),
        (("--until", "2027-01-15T23:31Z"), [15, 16]),
    ],
)
def test_a_date_range_is_in_the_jobs_time_zone(desk, command, options, days):
    desk.wait(-8.5 * 3600)  # Half past midnight in Belgrade, and still the day before in UTC.
    for day in (15, 16, 17):
        desk.find(day)
        desk.wait(86400)
    rows = map(json.loads, command("export", "news", "-f", "jsonl", *options).stdout.splitlines())
    assert [row["url"] for row in rows] == [f"http://site.test/{day}" for day in days]


def test_the_html_report_stands_alone_even_after_the_job_is_deleted(desk, command, tmp_path):
    desk.record(read("file:///a%20b.txt", "Tadić <script>x</script>."), read("http://site.test/", "Tadiću."))
    desk.job.path.unlink()
    command("export", "news", "-o", tmp_path / "report.HTML")
    report = lxml.html.parse(tmp_path / "report.HTML").getroot()
    assert report.xpath("//mark/text()") == ["Tadić", "Tadiću"]
    assert report.xpath("//@href | //@src | //script") == ["http://site.test/"]
    assert "/a b.txt" in report.text_content() and "2 mentions" in report.text_content()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nwes"], "did you mean 'news'"),
        (["news", "--since", "01/02/2027"], "--since: '01/02/2027' is not a date"),
        (["news", "--since", "1d", "--until", "2d"], "must be earlier"),
        (["news", "-o", "out.ods"], "must be csv, xlsx, jsonl or html"),
        (["news", "-o", "no/such/folder.csv"], "cannot be written"),
    ],
)
def test_export_refuses_bad_arguments(command, words, cause):
    with pytest.raises(WmspiderError, match=cause):
        command("export", *words)


def test_status_shows_a_failed_alert_and_retry_sends_it(desk, command, mail):
    (desk.home.jobs / "bad.toml").write_text("levles = 2")
    mail.refuse["*"] = "550 [bold]no such user"
    desk.find("jedan")
    desk.deliver()
    assert all(part in command("status").stdout for part in ("broken", "levles", "550 [bold]no such user"))
    assert ["desk@example.org", "failed", "1"] in [
        line.split()[:3] for line in command("status", "news").stdout.splitlines()
    ]
    assert command("retry", "news").exit_code == 1
    mail.refuse.clear()
    retried = command("retry", "news")
    assert (retried.exit_code, retried.stdout) == (0, "Alerts: 1 sent, 0 waiting, 0 failed.\n")
    assert "550" not in command("status").stdout


def test_the_test_alert_tries_every_route_and_stores_nothing(desk, command, mail, hook):
    desk.alarm(email=["a@example.org", "b@example.org"], location="saved", notify=hook.url)
    mail.refuse["a@example.org"] = "550 no"
    result = command("test-alert", "news")
    assert result.exit_code == 1
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["failed", "ok", "ok", "ok"]
    assert mail.messages[0]["Subject"] == hook.posts[0]["title"] == "[news] Test alert"
    assert desk.saved_names() == desk.states() == []
