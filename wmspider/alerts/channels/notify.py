"""The channel to chat and push services, through Apprise."""

from __future__ import annotations

import hashlib
import logging
import re
from typing import TYPE_CHECKING

from wmspider.alerts import redaction, wording
from wmspider.alerts.message import ChannelDown, Message, Refused
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, Secret

if TYPE_CHECKING:
    from apprise import Apprise

_STATUS = re.compile(r"\berror=(\d{3})\b")
_MESSAGE_AT_FAULT = ("400", "413", "414", "422")


def recipient(url: Secret) -> str:
    """A name for the URL that gives none of it away."""
    scheme = re.match(r"\s*([A-Za-z0-9]+)://", url.source)
    name = scheme[1].lower() if scheme else next(iter(url.variables), "notify")
    return f"{name} {hashlib.sha256(url.source.encode()).hexdigest()[:6]}"


def check(job: Job) -> None:
    for number, url in enumerate(job.alarm.notify, 1):
        if _service(url) is None:
            which = f"URL {number}" if len(job.alarm.notify) > 1 else "this"
            raise WmspiderError(f'{which} is not a complete Apprise URL, such as "tgram://TOKEN/CHAT"')


def send(job: Job, home: Home, to: str, message: Message) -> None:
    redaction.install(job, home)  # The HTTP library logs the paths that it asks for.
    service = _service(next(url for url in job.alarm.notify if recipient(url) == to))
    if service is None:
        raise ChannelDown("not a complete Apprise URL")
    title, body = wording.notification(job, message)
    kind = {"failing": "failure", "recovered": "success"}.get(message.kind, "info")
    result = service.notify(body, title, kind, body_format="text")
    if not result:
        cause = "; ".join(dict.fromkeys(entry.message for entry in result.logs())) or "the service refused it"
        status = _STATUS.search(cause)
        if status and status[1] in _MESSAGE_AT_FAULT:
            raise Refused(cause, permanent=True)
        raise ChannelDown(cause)


def _service(url: Secret) -> Apprise | None:
    import apprise

    # Its log quotes URLs and answers; what matters comes back with the result.
    logging.getLogger(apprise.LOGGER_NAME).propagate = False
    asset = apprise.AppriseAsset(app_id="wmspider", app_desc="wmspider", async_mode=False)
    plugin = apprise.Apprise.instantiate(url.reveal().strip(), asset=asset)
    if plugin is None:
        return None
    if "overflow=" not in url.reveal():
        # A service with a short limit would otherwise refuse the message, or drop its end.
        plugin.overflow_mode = apprise.OverflowMode.SPLIT
    return apprise.Apprise(plugin, asset=asset)
