"""All that delivery knows of a job: who hears of its mentions, and when."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from wmspider.job import Job, Secret
from wmspider.job.alarm import Alarm
from wmspider.job.fields import File, Model, listed
from wmspider.store.delivery.outbox import Route


@dataclass(frozen=True, slots=True)
class Audience:
    """`key` names its queues in the store, and `name` stands in its messages.

    `file` is read again before each message, since recipients may have been edited out. What the file
    reads (`sources`) and looks for (`terms`) tells an edit of it from another file of the same name.
    """

    key: str
    name: str
    alarm: Alarm
    zone: tzinfo
    file: File | None = None
    sources: frozenset[str] = frozenset()
    terms: frozenset[str] = frozenset()

    @classmethod
    def of(cls, owner: File | Audience) -> Audience:
        if isinstance(owner, Audience):
            return owner
        assert isinstance(owner, Job)
        sources, terms = (
            _digests(owner, "url", "folder", "mailbox"),
            _digests(owner, "query", "graph", "phrases"),
        )
        return cls(owner.name, owner.name, owner.alarm, owner.zone, owner, sources, terms)

    @property
    def routes(self) -> list[Route]:
        found = [Route("email", address) for address in self.alarm.email]
        found += (Route("location", str(folder)) for folder in listed(self.alarm.location))
        found += (Route("notify", url_label(url)) for url in self.alarm.notify)
        return list(dict.fromkeys(found))

    @property
    def settings(self) -> Model:
        """The fields whose secrets must be masked."""
        return self.file or self.alarm


def url_label(url: Secret) -> str:
    """A name for an Apprise URL that gives none of it away."""
    scheme = re.match(r"\s*([A-Za-z0-9]+)://", url.source)
    name = scheme[1].lower() if scheme else next(iter(url.variables), "notify")
    return f"{name} {hashlib.sha256(url.source.encode()).hexdigest()[:6]}"


def _digests(file: File, *fields: str) -> frozenset[str]:
    """A short hash of each value. Paths count from the file, so that a home may move."""
    values = (value for name in fields for value in listed(file.value(name)))
    texts = (os.path.relpath(each, file.path.parent) if isinstance(each, Path) else each for each in values)
    return frozenset(hashlib.sha256(ascii(text.casefold()).encode()).hexdigest()[:12] for text in texts)
