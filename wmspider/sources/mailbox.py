"""Reading a mailbox's new messages, whatever keeps them.

A key is a mailbox's own cheap name for a message, and is bookmarked once the message is read. Keys may
change, as with a new UIDVALIDITY. A message under a new key is fetched, known by its content, and skipped.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from wmspider.job import Job
from wmspider.sources import files
from wmspider.sources.messages import identify
from wmspider.sources.results import Failed, Fetched, Ignored, Postponed, Result, SkipReason, Unchanged
from wmspider.store import Store
from wmspider.store.crawling import bookmarks, pages

_PREFIX = "message "
_MARKS_AT_ONCE = 200


class Mailbox(Protocol):
    def keys(self) -> Sequence[str]:
        """Oldest first. Raises WmspiderError."""

    def read(self, key: str) -> bytes | None:
        """None if the message has gone. OSError and TooLarge cost this message; WmspiderError, the run."""

    def url(self, key: str) -> str:
        """Where a message that could not be read is."""

    def close(self) -> None: ...


def documents(box: Mailbox, job: Job, store: Store, revision: str) -> Iterator[Result]:
    marks = bookmarks.of_job(store, job.name)
    names = {_PREFIX + key: key for key in box.keys()}  # noqa: SIM118
    bookmarks.forget(
        store, job.name, [name for name in marks if name.startswith(_PREFIX) and name not in names]
    )
    # Newest first, and before those that only a changed query makes due, so that a backlog delays no alert.
    due = sorted((name for name in reversed(names) if marks.get(name) != revision), key=marks.__contains__)
    yield Unchanged(len(names) - len(due))
    allowed, known = job.max_pages, dict[str, str]()
    for done, name in enumerate(due):
        if not allowed:
            yield Postponed(len(due) - done)
            break
        result = _fetch(box, names[name], job, store, revision)
        if isinstance(result, Unchanged | Ignored):
            known[name] = revision
        if result:
            allowed -= isinstance(result, Fetched)
            yield result
        if len(known) >= _MARKS_AT_ONCE:
            bookmarks.put(store, job.name, known)
            known.clear()
    if known:
        bookmarks.put(store, job.name, known)


def _fetch(box: Mailbox, key: str, job: Job, store: Store, revision: str) -> Result | None:
    try:
        message = box.read(key)
    except (OSError, files.TooLarge) as error:
        return Failed(box.url(key), files.reason(error))
    if message is None:
        return None
    url, digest, ours = identify(message)
    state = pages.states(store, job.name, [url]).get(url)
    if ours:
        return Ignored(url, SkipReason.OWN_ALERT)
    if state and (state.etag, state.revision) == (digest, revision):
        return Unchanged(1)
    return Fetched(url, message, "message/rfc822", digest, {_PREFIX + key: revision})
