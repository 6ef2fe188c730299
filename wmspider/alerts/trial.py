"""The test alert."""

from __future__ import annotations

import tempfile
import time
import uuid

from wmspider.alerts import wording
from wmspider.alerts.channels import CHANNELS, routes
from wmspider.alerts.message import Message
from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.store.delivery.outbox import Route


def send_trial(home: Home, job: Job) -> list[tuple[str, str | None]]:
    """Try each of the job's routes with made-up mentions. Gives its label and its error, or None."""
    return [(route.label, _try(home, job, route)) for route in routes(job)]


def _try(home: Home, job: Job, route: Route) -> str | None:
    now = time.time()
    message = Message(uuid.uuid4().hex, "test", now, wording.samples(job, now))
    try:
        if route.channel == "location" and (folder := job.alarm.location):
            # Nothing made up is left among the saved pages.
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"test")
        else:
            CHANNELS[route.channel].send(job, home, route.recipient, message)
    except (WmspiderError, OSError) as error:
        return redact(str(error), job, home)
    return None
