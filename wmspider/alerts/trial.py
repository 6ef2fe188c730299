"""The test alert."""

from __future__ import annotations

import tempfile
import time
import uuid

from wmspider.alerts import wording
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels import CHANNELS
from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.fields import File
from wmspider.store.delivery.outbox import Route


def send_trial(home: Home, owner: File | Audience) -> list[tuple[str, str | None]]:
    """Try each route with made-up mentions. Gives its label and its error, or None."""
    audience = Audience.of(owner)
    return [(route.label, _try(home, audience, route)) for route in audience.routes]


def _try(home: Home, audience: Audience, route: Route) -> str | None:
    message = wording.sample(audience, uuid.uuid4().hex, "test", time.time())
    try:
        if route.channel == "location" and (folder := audience.alarm.location):
            # Nothing made up is left among the saved pages.
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"test")
        else:
            CHANNELS[route.channel].send(audience, home, route.recipient, message)
    except (WmspiderError, OSError) as error:
        return redact(str(error), audience.settings, home)
    return None
