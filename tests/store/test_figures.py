import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.clips import clipped
from tests.support.stored import record
from wmspider.store import erasure
from wmspider.store.clips import counting, editing, figures, reading, review
from wmspider.store.clips.actions import Step
from wmspider.store.clips.figures import Tally
from wmspider.store.clips.reading import ALL, TONES, Filter, State
from wmspider.store.clips.writing import Policy

BELGRADE = ZoneInfo("Europe/Belgrade")
START = datetime(2023, 1, 1, tzinfo=BELGRADE)


def news(chance, numbers):
    for n in numbers:
        at = (START + timedelta(hours=chance.randrange(24 * 1200))).astimezone(UTC)
        yield clipped(
            f"http://{chance.choice('abc')}.example/{n}",
            f"Tadić je stigao {n}. put.",
            title=f"Vest {n}",
            topics=chance.sample(["a", "b", "c"], 2),
            published=chance.choice([f"{at:%Y-%m-%dT%H:%M:%SZ}", f"{at:%Y-%m-%d}"]),
            authors=tuple(chance.sample(["Ana", "ana", "Ana Ilić"], chance.randrange(3))),
        )


def assert_agree(store, wanted):
    clips, found = list(reading.every(store, wanted)), figures.of(store, wanted)
    assert found.total == Tally(**Counter(clip.tone or "unrated" for clip in clips))
    for tallies, values in (
        (found.days, [counting.day_of(c.dated_at, c.published, wanted.zone) for c in clips]),
        (found.topics, [clip.topic for clip in clips]),
        (found.outlets, [clip.outlet for clip in clips]),
        (found.authors, [author for clip in clips for author in clip.authors]),
    ):
        assert {key: tally.clips for key, tally in tallies.items()} == Counter(values)
    return found


def test_figures_equal_the_clips_of_any_filter_after_every_kind_of_change(store):
    chance = random.Random(1)
    record(store, *news(chance, range(20)))
    for zone in (BELGRADE, UTC):
        assert assert_agree(store, Filter(zone=zone)).total.clips == 40
    record(store, *news(chance, range(20, 40)))
    ids = [clip.id for clip in reading.every(store, ALL)]
    review.decide(store, Policy("a"), chance.sample(ids, 30), State.REJECTED)
    for tone in ("positive", "negative", "neutral", None):
        editing.put(store, chance.sample(ids, 20), "tone", tone, Step())
    editing.put(store, ids[:3], "published", "2024-03-30T23:30:00Z", Step())
    editing.put(store, ids[2:6], "authors", ["Iva"], Step())
    erasure.erase_topic(store, "c")
    assert not {"c"} & assert_agree(store, ALL).topics.keys()
    for _ in range(40):
        days = sorted(chance.sample(range(1200), 2))
        since, until = (chance.choice([None, (START + timedelta(n)).timestamp()]) for n in days)
        wanted = Filter(chance.choice([None, ["a"], ["a", "b"], []]), since=since, until=until, zone=BELGRADE)
        assert_agree(store, replace(wanted, tone=chance.choice([None, None, *TONES])))
    for author, tally in figures.of(store, Filter()).authors.items():
        assert assert_agree(store, Filter(author=author)).total == tally


def test_a_day_is_the_viewers_and_a_bare_day_is_itself_in_any_number_of_zones(store):
    late = clipped("http://a.example/1", "Tadić kasni.", published="2026-03-01T23:30:00Z")
    record(store, late, clipped("http://a.example/2", "Tadić ćuti.", title="Druga", published="2026-03-05"))
    for hours in range(-3, 4):
        days = figures.of(store, Filter(zone=ZoneInfo(f"Etc/GMT{-hours:+}"))).days
        assert list(days) == [date(2026, 3, 2 if hours > 0 else 1), date(2026, 3, 5)]


def test_weeks_start_on_monday_and_empty_ones_are_there():
    days = {date(2026, 3, 1): Tally(1), date(2026, 3, 9): Tally(0, 2), date(2026, 3, 15): Tally(1)}
    assert figures.by_period(days, date(2026, 3, 1), date(2026, 3, 15), "week") == {
        date(2026, 2, 23): Tally(1),
        date(2026, 3, 2): Tally(),
        date(2026, 3, 9): Tally(1, 2),
    }
