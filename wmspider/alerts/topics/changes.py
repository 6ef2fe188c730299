"""Telling a topic's recipients that a clip's sentence has changed, or that its article is deleted."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.alerts import delivery
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels import notice_routes
from wmspider.alerts.topics.registry import register
from wmspider.home import Home
from wmspider.job.topic import TopicAlarm
from wmspider.reports.language import publication
from wmspider.reports.view import local_time
from wmspider.store import Store
from wmspider.store.clips import changes, reading
from wmspider.store.clips.changes import Change
from wmspider.store.database import chunks
from wmspider.text.diff import marked_diff, word_diff

_QUIET, _LONGEST = 3.0, 30.0  # seconds: changes gather until none has come for so long, or at most so long
_IN_A_MESSAGE, _SENTENCES = 20, 10


def queue_due(
    store: Store, home: Home, audience: Audience, owed: Sequence[Change], *, is_final: bool
) -> None:
    """Queue messages about those of a topic's changes that its digest lets go."""
    routes, now = notice_routes(audience), store.clock()
    if not (isinstance(audience.alarm, TopicAlarm) and audience.alarm.changes and routes):
        changes.settle(store, audience.name, [change.id for change in owed])
        return
    if (digest := delivery.digest_time(audience, routes[0], now)) is not None:
        owed = [change for change in owed if not digest <= change.at <= now]
    elif not is_final and 0 <= now - owed[-1].at < _QUIET and now - owed[0].at < _LONGEST:
        owed = []
    if owed:
        register(store, home)  # the file may be another client's by now
    for part in chunks(owed, _IN_A_MESSAGE):
        changes.settle(
            store, audience.name, [each.id for each in part], routes, *_words(store, audience, part)
        )


def _words(store: Store, audience: Audience, owed: Sequence[Change]) -> tuple[str, str, str]:
    """A subject, a text, and the same in HTML."""
    from wmspider.reports.rendering import built_in

    zone, language = audience.zone, audience.alarm.language
    clips = {clip.id: clip for clip in reading.by_id(store, list({change.clip_id for change in owed}))}
    entries = [
        {
            "clip": clip,
            "change": change,
            "published": publication(clip.published, zone, language),
            "copied_at": local_time(clip.copied_at, zone, language),
            "at": local_time(change.at, zone, language),
            "sentences": [
                (old, new, marked_diff(old, new or ""), word_diff(old, new or ""))
                for old, new in change.sentences[:_SENTENCES]
            ],
            "more": len(change.sentences[_SENTENCES:]),
        }
        for change in owed
        if (clip := clips.get(change.clip_id))
    ]
    template = built_in("wmspider.alerts", language).get_template
    subject, _, text = template("changes.txt").render(entries=entries).partition("\n")
    layout = {"job": audience.name, "language": language, "kind": "notice", "parts": 1}
    return subject, text.strip(), template("changes.html").render(layout, entries=entries)
