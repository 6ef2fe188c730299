"""Which of an Apprise URL's targets, such as chats or topics, have had which piece of a message."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from typing import TYPE_CHECKING

from wmspider.alerts.message import Progress

if TYPE_CHECKING:
    from apprise import NotifyBase


class Tracker:
    """Answers a plugin's `is_delivered` and `mark_delivered`, which Apprise itself forgets after a call.

    `seen` holds every target that the plugin has named, `missed` those that lack a piece, and `pending`
    those that were tried with the present piece and have not accepted it.
    """

    def __init__(self, plugin: NotifyBase, recipient: str, progress: Progress) -> None:
        plugin.is_delivered, plugin.mark_delivered = self._is_delivered, self._mark_delivered  # type: ignore[method-assign]
        # The server and account, without the targets: progress holds when a bad target is edited out.
        self._service, self._recipient, self._progress = repr(plugin.url_identifier), recipient, progress
        self.seen: set[str] = set()
        self.missed: set[str] = set()
        self.begin("", ())

    def begin(self, piece: str, skip: Collection[str]) -> None:
        """Call before each `notify`. `piece` tells it from the message's others."""
        self._piece, self._skip, self._request = piece, skip, 0
        self.pending: set[str] = set()

    def _is_delivered(self, key: object, per_message: bool = False) -> bool:
        # Apprise may cut a piece again, and asks about each of its cuts with a bare object.
        if type(key) is object:
            self._request += 1
            return self._name(self._recipient, False) in self._progress.done
        target = repr(key)
        self.seen.add(target)
        if self._name(target, per_message) in self._progress.done:
            return True
        (self.missed if target in self._skip else self.pending).add(target)
        return target in self._skip

    def _mark_delivered(self, key: object, per_message: bool = False) -> None:
        if type(key) is object and self.seen:
            return  # Each target has its own mark, and some may have been skipped.
        target = self._recipient if type(key) is object else repr(key)
        self.pending.discard(target)
        self._progress.done.add(self._name(target, per_message))
        self._progress.save(self._progress.done)

    def _name(self, target: str, per_message: bool) -> str:
        """A hash, since it is stored and a target may be secret."""
        place = () if per_message else (self._piece, self._request)
        return hashlib.sha256(ascii((self._service, target, place)).encode()).hexdigest()[:16]
