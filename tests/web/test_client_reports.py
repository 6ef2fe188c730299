from io import BytesIO

import pytest

from tests.support import stored
from tests.support.clips import clipped
from tests.support.reports import LOGO, pdf_text
from wmspider.alerts.topics import register, review
from wmspider.alerts.topics.reporting import queue_reports
from wmspider.reports.client import agency
from wmspider.store.clips.reading import State
from wmspider.store.clips.writing import Policy


@pytest.fixture
def morava(workspace, home, db, as_user):
    """The client of `banka`. That topic and another have each had a report."""
    for name in ("banka", "druga"):
        workspace.topic(name, alarm={"report": "daily", "report_title": f"Tema {name}", "language": "sr"})
    register(db, home)
    stored.record(
        db,
        clipped("http://a.test/1", "Tadić dolazi.", topics=["banka"], title="Odobreno"),
        clipped("http://a.test/2", "Tadić čeka.", topics=[Policy("banka", review=True)], title="Zadržano"),
        clipped("http://a.test/3", "Tadić odlazi.", topics=["druga"], title="Tuđe"),
    )
    db.clock.now += 2 * 86400
    assert queue_reports(db, home) == []
    return as_user("client", ["banka"])


def test_a_client_makes_a_report_of_its_own_approved_clips(morava):
    form = morava.page("/reports").get_element_by_id("make")
    asked = dict(form.form_values()) | {"since": "", "until": "", "state": "all"}
    pdf, xlsx, html = (morava.get(path, query_string=asked) for path in form.xpath(".//@formaction"))
    for text in (pdf_text(pdf.data), html.text):
        assert "Tema banka" in text and "Odobreno" in text and "Pregled objava" in text
        assert "Zadržano" not in text and "Tuđe" not in text
    assert xlsx.headers["Content-Disposition"].startswith("attachment; filename=Tema-banka_")
    assert html.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "Stories" in morava.get("/reports/report.html?topic=banka&language=en").text
    assert "Odobreno" not in morava.get("/reports/report.html?topic=banka&until=2020-01-01").text


def test_a_sent_report_opens_unchanged_and_only_for_its_own_client(morava, as_user, home, db):
    client = as_user("analyst")
    paths = morava.page("/reports").xpath("//*[@id='sent']//a[contains(@class, 'button')]/@href")
    before = [morava.get(path).data for path in paths]
    review(db, home, [1], State.REJECTED)
    agency.file_of(home).write_text('name = "Nova agencija"')
    assert [morava.get(path).data for path in paths] == before and b"Odobreno" in before[2]
    others = client.page("/reports?topic=druga").xpath("//*[@id='sent']//a/@href")
    for path in (*others, "/reports?topic=druga", "/reports/report.pdf?topic=druga"):
        assert (client.get(path).status_code, morava.get(path).status_code) == (200, 404)
    assert others and "druga" not in morava.get("/reports").text


@pytest.mark.parametrize(
    "query", ["since=x", "until=9999-12-31", "language=de", "since=2026-02-02&until=2026-02-01"]
)
def test_a_bad_period_or_language_is_refused(workspace, client, query):
    workspace.topic("banka")
    assert client.get(f"/reports/report.pdf?topic=banka&{query}").status_code == 400


def test_an_admin_sets_the_name_and_logo(client, home):
    def send(**fields):
        return client.send("/reports/agency", name='Kliping "Š"', contact="", **fields)

    assert send(logo=(BytesIO(LOGO), "znak.PNG")).status_code == 303
    refused = send(logo=(BytesIO(b"<svg/>"), "znak.png"))
    assert refused.status_code == 422 and "PNG or JPEG picture" in refused.text
    assert send().status_code == 303
    assert agency.load(home) == ('Kliping "Š"', "", ("png", LOGO))
    assert client.get(client.page("/reports/agency").xpath("//main//img/@src")[0]).data == LOGO
    send(no_logo="on")
    assert agency.load(home).logo is None


def test_a_lost_logo_is_told_to_staff_and_does_not_keep_a_report_from_a_client(morava, as_user, home):
    agency.file_of(home).write_text('logo = "nema.png"')
    path = "/reports/report.html?topic=banka"
    assert "agency.toml" in as_user("analyst").get(path).text
    assert "Odobreno" in morava.get(path).text


def test_the_form_names_the_topic_s_time_zone_if_it_is_not_the_browser_s(workspace, client):
    workspace.topic("banka", timezone="Europe/Belgrade")
    for zone, is_named in (("Europe%2FBelgrade", False), ("Asia%2FTokyo", True)):
        client.set_cookie("zone", zone)
        assert (
            "Europe/Belgrade" in client.page("/reports").get_element_by_id("make").text_content()
        ) == is_named
