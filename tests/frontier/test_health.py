"""A blind job says so."""

import pytest

from tests.crawl.support import redirect
from tests.frontier.conftest import SITE
from tests.frontier.samples import DAY, HOUR, MAINTENANCE, PROSE, article, feed, front
from tests.support.site import Reply, page
from wmspider.frontier.health import SiteVisits, judge_site
from wmspider.frontier.stand_ins import Verdict
from wmspider.items import Fault
from wmspider.store.crawling.health import Health, Symptom

SHELL = '<div id="app"></div><script src="/app.js"></script>'
SOUND = f"<article>{article()}</article>"


def publish(web, answer, count=6):
    paths = [f"/vest{len(web.pages) + n}" for n in range(count)]
    web.pages |= dict.fromkeys(paths, answer) | {"/": front(*paths)}


@pytest.mark.parametrize(
    ("answer", "symptom"),
    [
        (Reply(status=403), "refused"),
        (Reply(status=500), "failing"),
        ("disallowed", "robots"),
        (MAINTENANCE, "wall"),
        (page("Hamarosan visszatérünk."), "wall"),
        (redirect("/", 301), "wall"),
        (redirect("https://other.test/"), "out-of-scope"),
        (SHELL, "needs-render"),
        ("<p> </p><img src=a.png>", "no-text"),
        (article(), "selector"),
    ],
)
def test_a_site_whose_new_pages_cannot_be_read_is_named_with_the_cause_until_it_recovers(
    web, caplog, answer, symptom
):
    web.job(select="article" if symptom == "selector" else None)
    publish(web, SOUND)
    web.run()
    assert web.symptoms() == {}
    publish(web, answer)
    web.run()
    assert web.symptoms() == {"news.test": symptom} and "news.test: " in caplog.text
    publish(web, SOUND, 1)
    web.run()
    assert web.symptoms() == {}


@pytest.mark.parametrize(
    ("answer", "symptom"),
    [
        (Reply(status=403), "refused"),
        (Reply(status=404), "failing"),
        ("disallowed", "robots"),
        (page("Uključite JavaScript i učitajte stranu ponovo."), "wall"),
        (SHELL, "needs-render"),
        (SHELL + '<a href="/"><img src="logo.png"></a>', "needs-render"),
        (page(PROSE), "no-links"),
        (page(PROSE, links=["/", "/o-nama"]), "no-links"),
        (front("/", "/o-nama", *(f"https://other.test/{n}" for n in range(6))), "out-of-scope"),
        (front(*(f"https://other.test/{n}" for n in range(6))), "out-of-scope"),
    ],
)
def test_one_seed_is_judged_against_its_own_past(web, answer, symptom):
    web.job(url=[SITE + "/", SITE + "/o-nama"])
    web.pages["/o-nama"] = page(PROSE)  # which never had links
    publish(web, SOUND)
    web.run()
    before, web.pages["/"] = web.pages["/"], answer
    for _ in range(2):  # the second time, a page that answers does so with a 304
        web.run()
        assert web.symptoms() == {"/": symptom}
    web.pages["/"] = before
    web.run()
    assert web.symptoms() == {}


@pytest.mark.parametrize(
    ("links", "symptoms"), [(["https://mreza.test/mi"], {}), (["/vest"], {"/": "out-of-scope"})]
)
def test_a_wrong_allow_is_told_from_the_start_and_a_site_of_one_page_is_not(web, links, symptoms):
    web.pages = {"/": page(PROSE, links=["/", *links])}
    web.job(allow="/vesti/")
    web.run()
    assert web.symptoms() == symptoms


def test_news_that_moves_to_another_host_is_noticed_although_the_menu_stays(web):
    web.job()
    publish(web, SOUND, 12)
    web.run()
    web.pages["/"] = front("/vest0", *(f"https://vesti.news.test/{n}" for n in range(12)))
    web.run()
    assert web.symptoms() == {"/": "out-of-scope"}


def test_a_feed_that_holds_nothing_of_the_allowed_section_just_now_is_no_alarm(web):
    others = [f"/svet/{n}" for n in range(6)]
    web.pages = {"/": feed("/sport/1", *others), "/sport/1": SOUND}
    web.job(allow="/sport/")
    web.run()
    web.pages["/"] = feed(*others)
    web.run()
    assert web.symptoms() == {}
    web.pages["/"] = feed(*(f"https://other.test{path}" for path in others))
    web.run()
    assert web.symptoms() == {"/": "out-of-scope"}


def test_a_short_page_that_is_checked_again_is_no_recovery(web):
    web.job(revisit="0s")
    web.pages = {"/": front("/kontakt"), "/kontakt": Reply(page("Pišite nam."), 200, {"ETag": None})}
    web.run()
    publish(web, Reply(status=403))
    for _ in range(2):
        web.run()
        assert web.symptoms() == {"news.test": "refused"}


def test_a_single_page_that_loses_its_text_is_blind_and_an_empty_feed_is_not(web):
    web.pages = {"/": page(PROSE), "/feed": feed(*"abcdef")}
    web.job(url=[SITE + "/", SITE + "/feed"], levels=1)
    web.run()
    web.pages = {"/": page("Dobro došli."), "/feed": feed()}
    web.run()
    assert web.symptoms() == {"/": "no-text"}


def test_one_notice_tells_of_it_and_one_of_the_recovery(web, mail):
    web.workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    web.job(alarm={"email": "desk@example.org", "after_failures": 2})
    publish(web, Reply(status=403))
    told = [(web.run(), len(mail.messages))[1] for _ in range(4)]
    assert told == [0, 1, 1, 1] and "HTTP 403" in mail.text() and "give the job a login" in mail.text()
    web.pages |= {path: article() for path in web.pages if path != "/"}
    assert [(web.run(), len(mail.messages))[1] for _ in range(2)] == [2, 2]
    assert "recovered" in mail.messages[1]["Subject"]


def live(hours, publishes, fault=lambda hour: None):
    """A site that is checked every hour. Gives its symptom in each."""
    state, symptoms = Health("news.test", 0), []
    for hour in range(hours):
        visits = SiteVisits()
        for _ in range(publishes(hour)):
            visits.add(Verdict(fault(hour)), is_first_try=True)
        state = judge_site(state, visits, is_watched=True, now=hour * HOUR)
        symptoms.append(state.symptom)
    return symptoms


@pytest.mark.parametrize("first_day", range(7))
def test_a_quiet_weekend_is_no_alarm_even_a_long_one(first_day):
    def office_hours(hour):
        day = hour // 24 + first_day
        return day % 7 < 5 and day not in (25, 28) and 8 <= hour % 24 < 16

    assert not any(live(6 * 7 * 24, office_hours))


def test_a_busy_site_that_falls_silent_is_noticed_in_half_a_day():
    last = 10 * 24
    symptoms = live(last + 48, lambda hour: hour <= last or hour == last + 47)
    assert symptoms.index(Symptom.SILENT) == last + DAY // 2 // HOUR + 1 and symptoms[-1] is None


def test_a_site_that_publishes_one_page_at_a_time_is_judged_on_its_last_ten():
    symptoms = live(40, lambda _: 1, lambda hour: Fault.REFUSED if hour >= 20 else None)
    assert 25 <= symptoms.index(Symptom.REFUSED) < 30


def test_links_that_have_always_been_closed_are_no_alarm():
    assert not any(live(60, lambda _: 1, lambda hour: Fault.ROBOTS if hour % 3 else None))
