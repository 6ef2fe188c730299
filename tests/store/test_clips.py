from datetime import UTC, datetime

from tests.support.clips import clipped
from tests.support.stored import record
from wmspider.store.clips import reading, review
from wmspider.store.clips.reading import ALL, Filter, State
from wmspider.store.clips.writing import Policy
from wmspider.store.delivery import batches, outbox
from wmspider.store.delivery.outbox import Route
from wmspider.store.findings import mentions

A, B = "http://a.example/vest", "http://b.example/vest"
TEXT = "Tadić je juče u Beogradu otvorio novi most preko reke, a radovi su trajali pune četiri godine."
DESK = Route("email", "desk@example.org")
MAILED, HELD = Policy("tadic", [DESK]), Policy("tadic", [DESK], review=True)


def clips(store, wanted=ALL):
    return list(reading.every(store, wanted))


def waiting(store):
    return outbox.backlog(store).get("topic/tadic", outbox.Backlog()).waiting


def test_an_article_is_one_clip_with_one_alert_and_its_first_copy(store):
    first = clipped(A, TEXT, topics=[MAILED], authors=("Ana",))
    record(store, first)
    record(store, clipped(A, TEXT, "Tadić je zatim otišao kući.", topics=[MAILED]))
    record(store, first, job="other")
    (clip,) = clips(store)
    assert (clip.url, clip.outlet, clip.authors, clip.state) == (A, "a.example", ("Ana",), "approved")
    assert [each.sentence for each in clip.mentions] == [TEXT]
    assert mentions.copy(store, clip.copy).body == first.copy.body
    assert waiting(store) == 1


def test_old_articles_and_baselines_are_clipped_without_an_alert(store):
    long_ago = f"{datetime.fromtimestamp(store.clock() - 9 * 86400, UTC):%Y-%m-%d}"
    record(store, clipped(A, TEXT, topics=[MAILED], published=long_ago))
    record(store, clipped(B, TEXT, topics=[MAILED]), silent=True)
    assert (len(clips(store)), waiting(store)) == (2, 0)


def test_a_teasers_clip_takes_the_whole_article_without_a_second_alert(store):
    record(store, clipped(A, TEXT, topics=[MAILED], partial=True))
    record(store, clipped(A, TEXT, "Tadić je zatim otišao kući.", topics=[MAILED]))
    (clip,) = clips(store)
    assert (clip.partial, len(clip.mentions), waiting(store)) == (False, 2, 1)


def test_a_new_comment_makes_a_clip_only_for_a_topic_that_reads_comments(store):
    record(store, clipped(A, TEXT, topics=[]))
    topics = ["tadic", Policy("readers", in_comments=True)]
    record(store, clipped(A, TEXT, ("comment", "Bravo, Tadiću!"), topics=topics))
    assert [clip.topic for clip in clips(store)] == ["readers"]


def test_approval_queues_the_alert_and_rejection_takes_it_back(store):
    record(store, clipped(A, TEXT, topics=[HELD]))
    (clip,) = clips(store)
    assert (clip.state, waiting(store), clips(store, Filter())) == ("held", 0, [])
    assert [review.decide(store, HELD, [clip.id], State.APPROVED) for _ in range(2)] == [1, 0]
    batches.create(store, "topic/tadic", DESK, batches.Cutoff(), lambda sizes: sizes)
    assert waiting(store) == 1
    review.decide(store, HELD, [clip.id], State.REJECTED)
    assert outbox.listing(store, "topic/tadic") == []
    review.decide(store, HELD, [clip.id], State.APPROVED)
    batches.create(store, "topic/tadic", DESK, batches.Cutoff(), lambda sizes: sizes)
    batches.mark_sent(store, batches.claim(store, "topic/tadic", DESK))
    for state in (State.REJECTED, State.APPROVED):
        review.decide(store, HELD, [clip.id], state)
    assert waiting(store) == 0


def test_a_story_is_told_once_and_by_a_reprint_if_the_first_is_rejected(store):
    once = Policy("tadic", [DESK], once_per_story=True)
    more = "Most je dug osamsto metara i ima šest traka, a koštao je više od sto miliona evra, rekao je on."
    record(store, *(clipped(url, TEXT, more, topics=[once]) for url in (A, B)))
    second, first = clips(store)
    assert (first.story_id, waiting(store)) == (second.story_id, 1)
    review.decide(store, once, [first.id], State.REJECTED)
    batches.create(store, "topic/tadic", DESK, batches.Cutoff(), lambda sizes: sizes)
    assert batches.clip_ids(store, batches.claim(store, "topic/tadic", DESK)) == [second.id]


def test_pages_follow_one_another_within_what_a_viewer_may_see(store):
    topics = ["a", "b", Policy("c", review=True)]
    days = [f"2026-12-{day:02}" for day in (3, 1, 2, 2)]
    record(
        store, *(clipped(f"{A}{n}", f"{n}. {TEXT}", topics=topics, published=d) for n, d in enumerate(days))
    )
    wanted = ALL.within(Filter(["a", "c"]))
    first = reading.page_of(store, wanted, 2)
    found = first + reading.page_of(store, wanted, 9, first[-1].cursor)
    assert [(clip.topic, clip.url[-1]) for clip in found] == [("a", n) for n in "0321"]
    assert reading.by_id(store, range(1, 13), wanted) == sorted(found, key=lambda clip: clip.id)
    assert reading.counts(store) == {"a": {"approved": 4}, "b": {"approved": 4}, "c": {"held": 4}}
