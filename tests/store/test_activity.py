from datetime import date
from zoneinfo import ZoneInfo

from tests.support import stored
from tests.support.clips import clipped
from wmspider.store.archive import activity
from wmspider.store.clips import names


def test_an_article_counts_once_for_each_job_on_its_local_day(store):
    dates = ["2027-01-14", "2027-01-14T04:59:59+00:00", "2027-01-14T05:00:00+00:00", None, "2020-01-01"]
    for job, text in (("a", "Prva verzija"), ("a", "Druga verzija"), ("b", "Druga verzija")):
        visits = (
            stored.article(f"http://a.test/{n}", f"{text} {n}.", published=at) for n, at in enumerate(dates)
        )
        stored.record(store, *visits, job=job)
    now, days = store.clock(), {date(2027, 1, 13): 1, date(2027, 1, 14): 2, date(2027, 1, 15): 1}
    assert activity.by_job_and_day(store, now - 10**6, now + 1, ZoneInfo("America/New_York")) == {
        "a": days,
        "b": days,
    }


def test_every_topic_with_clips_is_named_once(store):
    stored.record(store, *(clipped(f"http://a.test/{n}", f"Tadić {n}.", topics=["b", "a/1"]) for n in (1, 2)))
    assert names.every(store) == ["a/1", "b"]
