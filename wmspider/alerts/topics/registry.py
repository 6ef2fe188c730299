"""Noting which topics are new, edited, renamed or deleted. It comes before any clip of theirs is made."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from wmspider.alerts import recipients
from wmspider.alerts.audience import Audience
from wmspider.alerts.topics.periods import plan_of
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.job.topic import parse_topic, source_hash
from wmspider.store import Store
from wmspider.store.clips import topics
from wmspider.store.delivery.outbox import topic_key

logger = logging.getLogger(__name__)


def register(store: Store, home: Home, sources: Mapping[str, str] | None = None) -> None:
    """Bring the store in line with the topics' files. `sources` has their hashes, if they were just read.

    A file that is not a valid topic counts as it last was.
    """
    known = topics.sources(store)
    if known == sources:
        return
    files, seen = home.topic_files(), {}
    for name, path in files.items():
        if sources is None or sources.get(name, "") != known.get(name):
            with suppress(WmspiderError, OSError):
                if source_hash(data := syntax.read_bytes(path)) != known.get(name):
                    seen[name] = _seen(home, path, data, store.clock() - time.time())
    missing = {name: home.topics / f"{name}.toml" for name in known.keys() - files.keys()}
    recipients.note_deleted(store, {topic_key(name): path for name, path in missing.items()})
    gone = [name for name, path in missing.items() if not path.exists()]
    if seen or gone:
        moves = topics.update_all(store, seen, gone, recipients.updated)
        for old, new in moves.renamed.items():
            logger.info("The topic %s is now %s, with its clips and waiting alerts", old, new)
        for old, new in moves.set_aside.items():
            if new:
                logger.warning(
                    "Another topic has taken the name %s; the earlier clips are under %s", old, new
                )


def _seen(home: Home, path: Path, data: bytes, skew: float) -> topics.Seen:
    """`skew` is how far the store's clock is ahead of this machine's."""
    topic, status = parse_topic(syntax.text_of(data, path), path, home), path.stat()
    # A file that is copied or moved here may keep an old time of change.
    saved_at = max(status.st_mtime, status.st_ctime) + skew
    return topics.Seen(
        source_hash(data), saved_at, recipients.record_of(Audience.of(topic)), plan_of(topic, saved_at)
    )
