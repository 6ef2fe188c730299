"""Who may be sent to now. The file decides; the store remembers it for those who cannot read it."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from wmspider.alerts.audience import Audience
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.job.alarm import Alarm
from wmspider.job.fields import File
from wmspider.job.loading import parse
from wmspider.job.schedule import zone_named
from wmspider.job.topic import Topic
from wmspider.store import Store
from wmspider.store.delivery import audiences
from wmspider.store.delivery.audiences import Record
from wmspider.store.delivery.outbox import Route, topic_key

_SAVING_TAKES = 0.2  # seconds for which an editor may have moved a file away


class Recipients(NamedTuple):
    """`routes` may be sent to. `record` holds the file's own, and is None unless it has just been read."""

    audience: Audience
    routes: list[Route]
    record: Record | None = None


def refresh(store: Store, home: Home, owner: File | Audience) -> Recipients:
    """Read the audience's file again, and store what it says. A run's `-a` arguments still apply."""
    audience = Audience.of(owner)
    file = audience.file
    if audience.is_remembered:
        last = remembered(store, audience.name)
        return Recipients(last or audience, last.routes if last else [])
    if file is None:
        return Recipients(audience, audience.routes, _remember(store, audience, audience))
    # A node of a cluster has only a copy of the file, from the start of its run.
    is_here = file.path.is_relative_to(home.jobs) and not note_deleted(store, {audience.key: file.path})
    if is_here and (present := _read(home, file, file.overrides)):
        written = _read(home, file, {}) if file.overrides else present
        record = _remember(store, written, written if file.overrides else audience) if written else None
        return Recipients(present, present.routes, record)
    known = audiences.get(store, audience.key)
    if known and known.deleted:
        return Recipients(audience, [])
    if known is None or any(name.lower().startswith("alarm") for name in file.overrides):
        return Recipients(audience, audience.routes)
    return Recipients(audience, [route for route in audience.routes if route in known.routes])


def _read(home: Home, file: File, overrides: Mapping[str, str]) -> Audience | None:
    try:
        return Audience.of(parse(type(file), syntax.read_text(file.path), file.path, home, overrides))
    except WmspiderError:
        return None


def note_deleted(store: Store, files: Mapping[str, Path]) -> bool:
    """Record which of these audiences' files are gone. Returns whether any is."""
    gone = [key for key, path in files.items() if not path.exists()]
    if news := [key for key in gone if not ((known := audiences.get(store, key)) and known.deleted)]:
        time.sleep(_SAVING_TAKES)
        gone = [key for key in gone if not files[key].exists()]
        for key in set(news).intersection(gone):
            audiences.change(store, key, lambda known, _: replace(known or Record(), deleted=True))
    return bool(gone)


def updated(known: Record, present: Record, owed: Collection[Route]) -> Record:
    """The record once the file has changed. `owed` are the routes that have undelivered alerts.

    A file is another job's if the last was deleted, or if it keeps none of its sources or none of its
    terms. The recipients that it drops are then `former`: their alerts are never passed on.
    """
    kept = [(known.sources, present.sources), (known.terms, present.terms)]
    is_edit = not known.deleted and all(not old or old & new for old, new in kept)
    former = known.former if is_edit else known.former.union(known.routes, owed)
    return replace(present, former=former - present.routes)


def _remember(store: Store, present: Audience, earlier: Audience) -> Record:
    """`earlier` stands in for the stored record, if there is none yet."""
    new, known = record_of(present), audiences.get(store, present.key)
    if known and replace(known, former=frozenset()) == new:
        return known
    return audiences.change(
        store, present.key, lambda old, owed: updated(old or record_of(earlier), new, owed)
    )


def record_of(audience: Audience) -> Record:
    mailing = _mailing(audience.file) if isinstance(audience.file, Topic) else ""
    return Record(frozenset(audience.routes), audience.sources, audience.terms, mailing=mailing)


def _mailing(topic: Topic) -> str:
    alarm, digest = topic.alarm, "off"
    if alarm.digest:
        every, at = alarm.digest
        digest = f"daily {at:%H:%M}" if at else "run" if every == "run" else "hourly"
    fields = {"language": alarm.language, "after_failures": alarm.after_failures, "digest": digest}
    return json.dumps([fields, topic.timezone, alarm.templates and str(alarm.templates)])


def remembered(store: Store, topic: str) -> Audience | None:
    """Whom the topic mailed when its file was last valid. The store holds no address of a chat."""
    known = audiences.get(store, key := topic_key(topic))
    if known is None or known.deleted or not known.mailing:
        return None
    fields, zone, templates = json.loads(known.mailing)
    email = tuple(sorted(route.recipient for route in known.routes if route.channel == "email"))
    given = {"email": email, "templates": templates and Path(templates)}
    alarm = Alarm.model_validate(fields).model_copy(update=given)
    return Audience(key, topic, alarm, zone_named(zone), is_remembered=True)
