"""The channels, and the routes that a job has on them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from wmspider.alerts import wording
from wmspider.alerts.channels import mail, notify, saving, smtp
from wmspider.alerts.message import Message
from wmspider.alerts.timing import batch_sizes
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, blame
from wmspider.store.delivery.batches import Split
from wmspider.store.delivery.outbox import Route


class Channel(NamedTuple):
    """`send` raises ChannelDown or Refused. Digests and notices are only for channels that people read."""

    send: Callable[[Job, Home, str, Message], None]
    split: Split
    for_people: bool = True


CHANNELS = {
    "email": Channel(mail.send, partial(batch_sizes, most=50)),
    "location": Channel(saving.send, partial(batch_sizes, most=50, whole_pages=True), for_people=False),
    "notify": Channel(notify.send, partial(batch_sizes, most=10)),
}


def routes(job: Job) -> list[Route]:
    found = [Route("email", address) for address in job.alarm.email]
    if job.alarm.location:
        # No path is stored: the process that saves may have its home elsewhere than the one that crawled.
        found.append(Route("location", ""))
    found += (Route("notify", notify.recipient(url)) for url in job.alarm.notify)
    return list(dict.fromkeys(found))


def check_alarm(job: Job, home: Home) -> None:
    """Raise JobError if an alert could never go out. No network is used."""
    checks: dict[str, Callable[[], object]] = {
        "email": lambda: (smtp.Server.parse(home.smtp_url), mail.sender(home)),
        "location": lambda: saving.check(job),
        "notify": lambda: notify.check(job),
        "templates": lambda: wording.check(job),
    }
    for field, check in checks.items():
        try:
            if getattr(job.alarm, field):
                check()
        except WmspiderError as error:
            raise blame(job, f"alarm.{field}", str(error)) from None
