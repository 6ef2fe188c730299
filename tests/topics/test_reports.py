import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from tests.support.news import WIRE
from tests.support.reports import pdf_text
from tests.support.site import page
from tests.support.waiting import eventually
from tests.topics.conftest import news
from wmspider.alerts.topics import review
from wmspider.alerts.topics.periods import around
from wmspider.alerts.topics.reporting import queue_reports
from wmspider.errors import WmspiderError
from wmspider.job import values
from wmspider.job.topic import load_topic
from wmspider.scheduler.delivery import Dispatcher
from wmspider.store import erasure
from wmspider.store.clips import reports
from wmspider.store.clips.reading import State

ZONE = ZoneInfo("Europe/Belgrade")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE).timestamp()


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("daily", ("daily", time(8), 0)),
        (" Daily at 7.30 ", ("daily", time(7, 30), 0)),
        ("weekly on Fri, 15h", ("weekly", time(15), 4)),
        ("weekly 09:00", ("weekly", time(9), 0)),
        ("monthly 06:00", ("monthly", time(6), 0)),
        (False, None),
    ],
)
def test_a_schedule_is_read_as_people_write_it(written, read):
    assert values.report_time(written) == read


@pytest.mark.parametrize(
    "written", ["", True, "yearly", "daily monday", "monthly 15", "daily 25:00", "08:00"]
)
def test_an_unclear_schedule_is_refused(written):
    with pytest.raises(ValueError, match="is not"):
        values.report_time(written)


@pytest.mark.parametrize(
    ("schedule", "now", "since", "until"),
    [
        ("daily 08:00", "2026-12-29 07:59", "2026-12-27 08:00", "2026-12-28 08:00"),
        ("daily 08:00", "2026-12-29 08:00", "2026-12-28 08:00", "2026-12-29 08:00"),
        ("weekly", "2026-12-28 07:00", "2026-12-14", "2026-12-21"),
        ("weekly friday", "2027-01-01 09:00", "2026-12-25", "2027-01-01"),
        ("monthly", "2027-02-01 07:00", "2026-12-01", "2027-01-01"),
        ("monthly", "2028-03-31 12:00", "2028-02-01", "2028-03-01"),
    ],
)
def test_what_a_report_covers(schedule, now, since, until):
    assert around(at(now), values.report_time(schedule), ZONE)[0][:2] == (at(since), at(until))


@pytest.mark.parametrize("start", ["2026-03-27 12:00", "2026-10-23 12:00"])
def test_a_change_of_clocks_neither_skips_nor_repeats_a_day(start):
    when = values.report_time("daily 02:30")
    periods = sorted({around(at(start) + 1800 * step, when, ZONE)[0] for step in range(4 * 48)})
    assert len(periods) == 5 and all(one.until == other.since for one, other in pairwise(periods))


class Desk:
    """An agency whose clock stands where it is put, in days and hours from 1 March 2027."""

    def __init__(self, agency):
        self.agency, self.store = agency, agency.store
        self.go(0, 12)

    def go(self, day, hour=9):
        now = at("2027-03-01") + timedelta(day, hours=hour).total_seconds()
        self.store.clock = lambda: now

    def topic(self, name="a", alarm=None, **fields):
        alarm = {"report": "daily 08:00", "report_only": True} | (alarm or {})
        return self.agency.topic(name, alarm, timezone=ZONE.key, **fields)

    def deliver(self, *days):
        for day in days:
            self.go(day)
            assert self.agency.deliver() == []

    def mailed(self, name="a"):
        """The articles in each mail's PDF."""
        files = [next(mail.iter_attachments()).get_content() for mail in self.agency.mails(name)]
        return [sorted(map(int, re.findall(r"Vest (\d+)", pdf_text(each)))) for each in files]

    def kept(self, name="a"):
        return reports.listing(self.store, name, 99)[::-1]


@pytest.fixture
def desk(agency):
    return Desk(agency)


def test_each_period_and_each_clip_is_reported_once(on_each_database):
    desk = Desk(agency := on_each_database)
    desk.topic(review=True)
    agency.run(news(1), news(2), news(3), news(4))
    one, two, three, _ = (clip.id for clip in agency.clips("a"))
    review(agency.store, agency.home, [one], State.APPROVED)
    review(agency.store, agency.home, [three], State.REJECTED)
    desk.go(1)
    with ThreadPoolExecutor() as nodes:
        assert list(nodes.map(lambda _: queue_reports(agency.store, agency.home), range(3))) == [[]] * 3
    desk.deliver(1, 1)
    assert desk.mailed() == [[1]]
    review(agency.store, agency.home, [two], State.APPROVED)
    review(agency.store, agency.home, [one], State.REJECTED)
    desk.deliver(1, 5, 0, 3, 5, 6)
    assert desk.mailed() == [[1], [2], []]
    assert "approved since the last report: 1." in agency.mails("a")[1].get_body().get_content()
    assert [each.report.period for each in desk.kept()][1] == "2 March 2027 08:00 – 6 March 2027 08:00"
    for attached in agency.mails("a")[0].iter_attachments():
        name, _, ending = attached.get_filename().rpartition(".")
        assert name == "a_2027-03-01_2027-03-02"
        assert reports.file(agency.store, desk.kept()[0].id, ending)[1] == attached.get_content()
    erasure.erase_topic(agency.store, "a")
    assert desk.kept() == []


def test_the_scheduler_mails_a_report_with_no_run(desk):
    desk.topic()
    scheduler = Dispatcher(desk.agency.home, desk.store)
    scheduler.dispatch_topics()
    desk.go(1)
    eventually(lambda: scheduler.dispatch_topics() or desk.mailed() == [[]])
    eventually(lambda: not desk.kept()[0].waiting)


def test_plain_runs_mail_a_report_once_and_the_command_makes_one(desk, site):
    agency, workspace = desk.agency, desk.agency.workspace
    agency.store.clock = lambda: (datetime.now(ZONE) - timedelta(3)).timestamp()
    desk.topic(query="Morava")
    agency.run()
    site.pages["/"], site.pages["/krediti"] = page(links=["/krediti"]), page(*WIRE, title="Vest 1")
    workspace.job(url=site.url, query=None)
    assert [workspace.crawl().code for _ in range(2)] == [0, 0]
    assert desk.mailed() == [[]]  # the clip is of today, which is not over
    (workspace.path / "agency.toml").write_text('name = "Kliping"')
    workspace.run("wmspider", "clips", "a", "-o", "a.pdf")
    assert re.search("Kliping.* 1 clip .*Vest 1", pdf_text((workspace.path / "a.pdf").read_bytes()))


def test_a_report_goes_only_to_its_topic_s_present_recipients(desk):
    agency = desk.agency
    desk.topic(alarm={"language": "sr", "report_title": "Banka Đerdap", "report_files": "html"})
    desk.topic("b", {"report": "weekly", "report_only": False}, query="most")
    agency.run(news(1))
    agency.mail.refuse["a@example.org"] = "451 later"
    desk.go(1)
    assert agency.deliver() and desk.kept()[0].waiting == 1
    desk.topic(alarm={"email": "new@example.org"})
    desk.deliver(1.1, 1.2)
    (mail,) = agency.mails("new")
    assert "Izveštaj o medijskim objavama: 1. mart 2027. 08:00" in mail["Subject"]
    assert [each.get_filename() for each in mail.iter_attachments()] == [
        "Banka-Đerdap_2027-03-01_2027-03-02.html"
    ]
    assert (agency.mails("a"), agency.mailed("b"), len(agency.mails("b"))) == ([], [1], 1)


def test_reports_follow_a_rename_but_not_a_namesake(desk):
    agency, topics = desk.agency, desk.agency.home.topics
    desk.topic()
    agency.run(news(1))
    desk.deliver(1)
    (topics / "a.toml").rename(topics / "b.toml")
    agency.run(news(2))
    desk.deliver(2)
    assert (desk.mailed(), len(desk.kept("b"))) == ([[1], [2]], 2)
    agency.run(news(3))
    (topics / "b.toml").unlink()
    desk.deliver(3)
    desk.topic("b", query="nešto")
    agency.run()
    desk.deliver(4)
    assert (desk.mailed(), desk.mailed("b"), len(desk.kept("b"))) == ([[1], [2]], [[]], 1)


def test_a_paused_or_broken_topic_s_report_waits(desk):
    desk.topic()
    desk.agency.run(news(1))
    desk.topic(paused=True)
    desk.deliver(1)
    (desk.agency.home.topics / "a.toml").write_text("query = ")
    desk.go(2)
    assert "its report waits" in desk.agency.deliver()[0] and desk.mailed() == []
    desk.topic()
    (desk.agency.home.path / "agency.toml").write_text("name = ")
    desk.deliver(2.1)
    assert desk.mailed() == [[1]]


def test_reports_go_on_once_a_wrong_clock_is_put_right(desk):
    desk.topic()
    desk.agency.run()
    desk.deliver(1, 20, 2)
    desk.agency.run(news(1))
    desk.deliver(3)
    assert desk.mailed() == [[], [], [], [1]]


def test_a_new_schedule_goes_on_where_the_old_one_ended_and_leaves_history_out(desk):
    desk.topic()
    desk.agency.run(news(1, published="2027-02-27"), news(2, published="2020-01-01"))
    desk.deliver(1)
    desk.agency.run(news(3))
    desk.topic(alarm={"report": "monthly"})
    desk.agency.run()
    desk.deliver(2, 30, 31)
    assert desk.mailed() == [[1], [3]]
    assert desk.kept()[1].report.period == "2 March 2027 08:00 – 31 March 2027"


def test_only_reports_and_no_report_is_a_mistake(desk):
    desk.topic(alarm={"report": "off"})
    with pytest.raises(WmspiderError, match=r"alarm\.report_only: needs a time"):
        load_topic(desk.agency.home, "a")
