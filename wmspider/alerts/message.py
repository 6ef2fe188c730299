"""What a channel is given to send, and how it says that it could not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.store.clips.reading import Clip, PageCopy
from wmspider.store.delivery.outbox import Kind
from wmspider.store.findings.mentions import StoredMention


@dataclass(slots=True)
class Progress:
    """For a message that takes several requests, so that a resend makes only those that failed.

    `done` names the requests that were accepted, and `save` stores it. `down` gives the cause for each
    target that has failed in this pass over the queue, and is not tried again in it.
    """

    done: set[str] = field(default_factory=set)
    save: Callable[[set[str]], None] = lambda done: None
    down: dict[str, str] = field(default_factory=dict)


class Attachment(NamedTuple):
    name: str
    media_type: str
    body: bytes


@dataclass(frozen=True, slots=True)
class Outgoing:
    """One message for one recipient: mentions, clips, or a notice's `title` and `note`. A resend is equal."""

    token: str
    kind: Kind | Literal["test"]
    created_at: float
    mentions: Sequence[StoredMention] = ()
    title: str | None = None
    note: str | None = None
    part: int = 1
    parts: int = 1
    copy: Callable[[str], Copy | None] = lambda digest: None
    progress: Progress = field(default_factory=Progress)
    clips: Sequence[Clip] = ()
    pages_of: Callable[[Clip], Sequence[PageCopy]] = lambda clip: ()
    attachments: Sequence[Attachment] = ()
    html: str | None = None  # of a notice


class ChannelDown(WmspiderError):
    """Nothing can reach the recipient for now. A wrong setting counts too: it can be put right."""


class Refused(WmspiderError):
    """This message was turned away, for now or for good; the next may pass."""

    def __init__(self, cause: str, *, permanent: bool) -> None:
        super().__init__(cause)
        self.permanent = permanent


class PartlySent(Refused):
    """Some of a recipient's targets have the message. Later alerts must not wait for the others."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, permanent=False)
