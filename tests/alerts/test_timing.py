from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmspider.alerts import timing

BELGRADE = ZoneInfo("Europe/Belgrade")


def moments(rule, day, hours):
    """Each distinct answer of the rule, in UTC, while the hours pass."""
    start = datetime.fromisoformat(f"{day}T00:00Z").timestamp()
    found = {rule(start + 300 * step) for step in range(12 * hours)}
    return [f"{datetime.fromtimestamp(moment, UTC):%d %H:%M}" for moment in sorted(found) if moment >= start]


@pytest.mark.parametrize(
    ("day", "at", "expected"),
    [
        ("2027-03-27", time(8), ["27 07:00", "28 06:00", "29 06:00"]),
        ("2027-03-27", time(2, 30), ["27 01:30", "28 01:30", "29 00:30"]),
        ("2026-10-24", time(2, 30), ["24 00:30", "25 00:30", "26 01:30"]),
    ],
)
def test_a_daily_digest_comes_once_a_day_across_clock_changes(day, at, expected):
    assert moments(lambda now: timing.last_daily(now, at, BELGRADE), day, 72) == expected


def test_an_hourly_digest_comes_each_local_hour_even_a_repeated_one():
    assert moments(lambda now: timing.last_hour(now, BELGRADE), "2026-10-25", 3) == [
        f"25 0{n}:00" for n in range(3)
    ]
    assert moments(lambda now: timing.last_hour(now, ZoneInfo("Asia/Kolkata")), "2026-10-25", 1) == [
        "25 00:30"
    ]


def test_back_off_doubles_up_to_a_quarter_of_an_hour():
    assert [timing.back_off(n) for n in (1, 2, 3, 8, 10**6)] == [10, 20, 40, 900, 900]


def test_a_page_is_cut_only_when_it_alone_is_too_large():
    assert timing.batch_sizes([3, 3, 12, 1], 5) == [3, 3, 5, 5, 3]
    assert timing.batch_sizes([3, 3, 12, 1], 5, whole_pages=True) == [3, 3, 12, 1]


@given(st.lists(st.integers(1, 130)))
def test_portions_hold_every_mention_within_the_limit(pages):
    sizes = timing.batch_sizes(pages, 50)
    assert sum(sizes) == sum(pages)
    assert all(0 < size <= 50 for size in sizes)
