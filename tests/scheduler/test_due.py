from datetime import datetime
from pathlib import Path

import pytest
import tomlkit

from wmspider.home import Home
from wmspider.job import parse_job
from wmspider.scheduler.rules import due, placement
from wmspider.store.cluster.schedule import Entry

NOW = 1_800_000_000.0


def job(name="news", **fields):
    text = tomlkit.dumps({"url": "http://a.test/", "query": "a", "timezone": "Europe/Belgrade"} | fields)
    return parse_job(text, Path(f"/home/jobs/{name}.toml"), Home(Path("/home")))


def at(text):
    return datetime.fromisoformat(text).timestamp()


def test_a_new_job_is_due_at_once_and_then_after_its_interval():
    assert due.is_due(job(), Entry("news"), NOW)
    assert not due.is_due(job(), Entry("news", NOW), NOW + 1799)
    assert due.is_due(job(), Entry("news", NOW), NOW + 1800)


def test_a_shorter_interval_counts_from_the_last_start():
    assert due.next_due(job(interval="5m"), Entry("news", NOW), NOW + 10) == NOW + 300


def test_punctual_runs_do_not_drift():
    assert due.counted_from(job(), Entry("news", NOW), NOW + 1800.4) == NOW + 1800


def test_after_downtime_a_job_runs_once():
    later = NOW + 86400 * 3 + 1799
    entry = Entry("news", due.counted_from(job(), Entry("news", NOW), later))
    assert due.next_due(job(), entry, later) == later + 1800


def test_a_clock_set_back_does_not_stall_the_job():
    assert due.is_due(job(), Entry("news", NOW + 86400), NOW)


def test_a_request_overrides_the_pause_and_active_hours():
    resting = job(paused=True, active_hours="06:00-07:00")
    assert due.next_due(resting, Entry("news"), NOW) is None
    assert due.is_due(resting, Entry("news", requested_at=NOW), at("2027-01-10T12:00+01:00"))


@pytest.mark.parametrize(
    ("hours", "now", "expected"),
    [
        ("06:00-22:00", "2027-01-10T21:59:30+01:00", "2027-01-10T21:59:30+01:00"),
        ("06:00-22:00", "2027-01-10T22:00+01:00", "2027-01-11T06:00+01:00"),
        ("22:00-06:00", "2027-01-10T03:00+01:00", "2027-01-10T03:00+01:00"),
        ("22:00-06:00", "2027-01-10T06:00:01+01:00", "2027-01-10T22:00+01:00"),
        ("00:00-24:00", "2027-01-10T13:00+01:00", "2027-01-10T13:00+01:00"),
        # On 28 March 02:00 becomes 03:00.
        ("06:00-22:00", "2027-03-27T23:00+01:00", "2027-03-28T06:00+02:00"),
        ("02:30-05:00", "2027-03-27T23:00+01:00", "2027-03-28T03:00+02:00"),
        ("02:10-02:50", "2027-03-27T23:00+01:00", "2027-03-29T02:10+02:00"),
        # On 31 October 03:00 becomes 02:00.
        ("06:00-22:00", "2027-10-30T23:00+02:00", "2027-10-31T06:00+01:00"),
        ("02:10-02:50", "2027-10-30T23:00+02:00", "2027-10-31T02:10+02:00"),
        ("02:10-02:50", "2027-10-31T02:55+02:00", "2027-10-31T02:10+01:00"),
    ],
)
def test_active_hours_follow_the_wall_clock(hours, now, expected):
    assert due.next_due(job(active_hours=hours), Entry("news"), at(now)) == at(expected)
    assert due.is_due(job(active_hours=hours), Entry("news"), at(now)) == (now == expected)


def test_a_job_is_not_overdue_for_the_hours_it_rested():
    daytime, entry = job(active_hours="06:00-22:00"), Entry("news", at("2027-01-10T21:45+01:00"))
    times = ("05:00", "06:01", "06:03")
    assert [due.is_overdue(daytime, entry, 0, at(f"2027-01-11T{t}+01:00")) for t in times] == [
        False,
        False,
        True,
    ]


NODES = ["one", "two", "three"]
SITES = [job(f"job{n}", url=f"http://site{n}.test/") for n in range(30)]


def test_sites_are_spread_evenly():
    placed = list(placement.place(SITES, NODES, {}).values())
    assert [placed.count(node) for node in NODES] == [10, 10, 10]


def test_jobs_linked_by_any_host_share_a_node():
    linked = [
        job("a", url="http://www.x.test/"),
        job("b", url="https://y.test:8443/"),
        job("c", url=["http://x.test/sport", "http://y.test/"]),
    ]
    assert len(set(placement.place(linked, NODES, {}).values())) == 1


@pytest.mark.parametrize("node", NODES)
def test_a_site_stays_where_it_is_being_crawled(node):
    assert placement.place([job("a"), job("b")], NODES, {"a": node})["b"] == node


def test_a_dead_nodes_sites_move_and_most_others_stay():
    before = placement.place(SITES, NODES, {})
    after = placement.place(SITES, NODES[:2], {name: "three" for name in before if before[name] == "three"})
    assert set(after.values()) == {"one", "two"}
    assert sum(after[name] == before[name] for name in before) >= 15
