"""The evidence's statements, on each database. `tests/run/test_evidence.py` has its rules."""

import hashlib
import json
from dataclasses import replace
from datetime import UTC
from io import BytesIO

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.support.clips import clipped
from tests.support.stored import article, record
from wmspider.items import Fault
from wmspider.reports.clips import FORMATS, Export
from wmspider.run import evidence
from wmspider.store import erasure, visits
from wmspider.store.clips import changes, reading
from wmspider.store.crawling import pages, runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions

FRONT, A, B = (f"http://news.example/{path}" for path in ("", "vesti/a", "politika/a"))
OURS, EDITED, REST = (
    "Tadić je juče došao u Niš.",
    "Predsednik je juče došao u Niš.",
    "Ostaće tamo do petka uveče.",
)


def check(store, workspace, *visits, job="news"):
    """A later run with these visits. Returns the status of the first clip."""
    store.clock.now += 60
    record(store, *visits, job=job)
    workspace.job(job, url=FRONT)
    evidence.settle(store, run := runs.start(store, job), workspace.load(job))
    runs.finish(store, run, "done", runs.Counts())
    return reading.by_id(store, [1])[0].status


def test_an_edit_a_deletion_a_return_and_a_move(store, workspace):
    gone, edited = pages.Failed(A, Fault.GONE, "HTTP 404"), article(A, EDITED, REST)
    moved = visits.Read(A, "", (), b"moved", "r1", links={"beside": [B], "below": []})
    rounds = [[clipped(A, OURS, REST)], [edited], [gone], [gone], [pages.Unchanged(A)]]
    rounds += [[moved, article(B, EDITED, REST)], [article(B, OURS, REST)]]
    statuses = [check(store, workspace, *visits) for visits in rounds]
    assert statuses == ["live", "changed", "changed", "deleted", "changed", "changed", "live"]
    edit, deletion, *_ = history = changes.of_clip(store, 1)
    assert [each.kind for each in history] == ["changed", "deleted", "restored", "restored"]
    assert (edit.sentences, deletion.cause) == ([(OURS, EDITED)], "HTTP 404")
    assert changes.owed(store) == {"tadic": [edit, deletion]}
    for _ in range(2):
        changes.settle(
            store, "tadic", [edit.id, deletion.id], [outbox.Route("email", "a@example.org")], "T", "N"
        )
    assert (changes.owed(store), outbox.backlog(store)["topic/tadic"].waiting) == ({}, 1)
    erasure.erase(store, "news")
    assert mentions.copy(store, hashlib.sha256(edited.copy.body).hexdigest()) == edited.copy


@pytest.mark.parametrize("ending", ["warc", "warc.gz"])
def test_the_copies_are_written_as_warc(store, workspace, ending):
    url = "http://news.example/vesti/čačak 1"
    check(store, workspace, first := clipped(url, OURS, REST))
    check(store, workspace, edited := article(url, EDITED, REST))
    written = b"".join(FORMATS[ending].write(Export(store, reading.ALL, "Tadić", UTC)))
    assert written.startswith(b"WARC/1.1" if ending == "warc" else b"\x1f\x8b")
    kinds, headers, bodies, passed = zip(
        *(
            (each.rec_type, each.rec_headers, each.content_stream().read(), each.digest_checker.passed)
            for each in ArchiveIterator(BytesIO(written), check_digests=True)
        ),
        strict=True,
    )
    assert (kinds, all(passed)) == (("warcinfo", "resource", "resource", "metadata"), True)
    assert bodies[1:3] == (first.copy.body, edited.copy.body)
    assert headers[1]["WARC-Target-URI"] == "http://news.example/vesti/%C4%8Da%C4%8Dak%201"
    assert [each["WARC-Date"] for each in headers[1:3]] == ["2027-01-15T08:01:00Z", "2027-01-15T08:02:00Z"]
    facts = json.loads(bodies[3])
    assert facts["sha256"] == hashlib.sha256(bodies[1]).hexdigest()
    assert facts["changes"][0]["sentences"] == [{"old": OURS, "new": EDITED}]


def test_a_page_that_flaps_keeps_a_short_history(store):
    record(store, clipped(A, OURS, REST))
    for text in [EDITED, OURS] * changes.MOST_CHANGES:
        store.clock.now += 60
        record(store, article(A, text, REST))
    history = changes.of_clip(store, 1)
    assert len(history) == changes.MOST_CHANGES + 2
    assert [(each.kind, each.alert) for each in (history[0], history[-1])] == [
        ("changed", "owed"),
        ("restored", "none"),
    ]


def test_a_stale_copy_and_a_job_that_reads_less_change_nothing(store, workspace):
    check(store, workspace, clipped(A, OURS, REST))
    assert check(store, workspace, article(A, REST), job="narrow") == "live"
    assert check(store, workspace, article(A, EDITED, REST)) == "changed"
    assert check(store, workspace, article(A + "/amp", OURS, REST, canonical=A)) == "changed"


def test_every_job_that_reads_a_clips_page_watches_it_from_the_time_of_the_copy(store, workspace):
    record(store, replace(article(A, OURS, REST), mentions=()), job="other")
    check(store, workspace, clipped(A, OURS, REST))
    copied_at = store.clock.now
    check(store, workspace, job="other")
    assert pages.states(store, "other")[A].watched_since == copied_at
