"""All that delivery knows of a job or a topic: who hears of its findings, and when."""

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
from wmspider.job.topic import Topic
from wmspider.store.delivery.outbox import Route, topic_key

_ALTERNATIVE = re.compile(r'(?:<[^<>]*>|\{[^{}]*\}|"[^"]*"|\\.|[^+|])+')


@dataclass(frozen=True, slots=True)
class Audience:
    """`key` names its queues in the store, and `name` stands in its messages.

    `file` is read again before each message, since recipients may have been edited out. What the file
    reads (`sources`) and looks for (`terms`) tells an edit of it from another file of the same name.
    One that `is_remembered` comes from the store, as its file cannot be read.
    """

    key: str
    name: str
    alarm: Alarm
    zone: tzinfo
    file: File | None = None
    sources: frozenset[str] = frozenset()
    terms: frozenset[str] = frozenset()
    is_remembered: bool = False

    @classmethod
    def of(cls, owner: File | Audience) -> Audience:
        if isinstance(owner, Audience):
            return owner
        assert isinstance(owner, Job | Topic)
        terms = _digests(owner, [*owner.phrases, owner.graph, *_alternatives(owner.query or "")])
        if isinstance(owner, Topic):
            terms |= _digests(owner, [*_boolean_alternatives(owner.boolean or "")])
            sources = _digests(owner, [*owner.jobs])
            return cls(topic_key(owner.name), owner.name, owner.alarm, owner.zone, owner, sources, terms)
        sources = _digests(owner, [*owner.url, owner.folder, owner.mailbox])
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


def _alternatives(query: str) -> list[str]:
    """The parts of `a + b`. A query with parentheses stays whole: two clients' may share a part of one."""
    return [query] if "(" in query else [part.strip() for part in _ALTERNATIVE.findall(query)]


def _boolean_alternatives(query: str) -> list[str]:
    """The parts of `a OR b`, with the same caution. A quoted one equals the same in `phrases`."""
    query = " ".join(query.split())
    parts = [query] if "(" in query else query.split(" OR ")
    return [part[1:-1] if re.fullmatch(r'"[^"]*"', part) else part for part in parts]


def _digests(file: File, values: list[str | Path | None]) -> frozenset[str]:
    """A short hash of each value. Paths count from the file, so that a home may move."""
    given = filter(None, values)
    texts = (os.path.relpath(each, file.path.parent) if isinstance(each, Path) else each for each in given)
    return frozenset(hashlib.sha256(ascii(text.casefold()).encode()).hexdigest()[:12] for text in texts)
