"""What a channel is given to send, and how it says that it could not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.store.findings.mentions import StoredMention


@dataclass(frozen=True, slots=True)
class Message:
    """One message for one recipient. A resend is made from an equal message."""

    token: str
    kind: Literal["mentions", "failing", "recovered", "test"]
    created_at: float
    mentions: Sequence[StoredMention] = ()
    note: str | None = None
    part: int = 1
    parts: int = 1
    copy: Callable[[str], Copy | None] = lambda digest: None


class ChannelDown(WmspiderError):
    """Nothing can reach the recipient for now. A wrong setting counts too: it can be put right."""


class Refused(WmspiderError):
    """This message was turned away, for now or for good; the next may pass."""

    def __init__(self, cause: str, *, permanent: bool) -> None:
        super().__init__(cause)
        self.permanent = permanent
