"""The channels, and the routes that a job has on them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from wmspider.alerts import wording
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels import mail, notify, saving, smtp
from wmspider.alerts.message import Outgoing
from wmspider.alerts.timing import batch_sizes
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import blame
from wmspider.job.fields import File
from wmspider.store.delivery.batches import Split
from wmspider.store.delivery.outbox import Route


class Channel(NamedTuple):
    """`send` raises ChannelDown or Refused. Digests and notices are only for channels that people read."""

    send: Callable[[Audience, Home, str, Outgoing], None]
    split: Split
    for_people: bool = True


CHANNELS = {
    "email": Channel(mail.send, partial(batch_sizes, most=50)),
    "location": Channel(saving.send, partial(batch_sizes, most=200, whole_pages=True), for_people=False),
    "notify": Channel(notify.send, partial(batch_sizes, most=10)),
}


def routes(owner: File | Audience) -> list[Route]:
    return Audience.of(owner).routes


def notice_routes(owner: File | Audience) -> list[Route]:
    return [route for route in routes(owner) if CHANNELS[route.channel].for_people]


def check_alarm(file: File, home: Home, *, for_run: bool = False) -> list[str]:
    """Raise JobError if an alert could not go out. No network is used.

    With `for_run`, a fault in the machine's mail settings is returned as a warning: a run that is
    refused would miss pages, while its mails can wait.
    """
    audience, warnings = Audience.of(file), []
    checks: dict[str, Callable[[], object]] = {
        "email": lambda: (smtp.Server.of(home), mail.sender(home)),
        "location": lambda: saving.check(audience),
        "notify": lambda: notify.check(audience),
        "templates": lambda: wording.check(audience),
    }
    for field, check in checks.items():
        try:
            if getattr(audience.alarm, field):
                check()
        except WmspiderError as error:
            if not (for_run and field == "email"):
                raise blame(file, f"alarm.{field}", str(error)) from None
            warnings.append(f"{error}. Mentions are collected, and their mails wait")
    return warnings
