"""The buttons beside the alerts of a job or a topic. Each flashes its outcome."""

from __future__ import annotations

from flask import flash

from wmspider.job.fields import File
from wmspider.store.delivery import outbox
from wmspider.web.arguments import whole_number
from wmspider.web.context import centre
from wmspider.web.i18n import _, _n, cause


def retry(key: str) -> None:
    """The delivery that the request names, or else all of them."""
    count = outbox.retry(centre().store, key, whole_number("delivery"))
    flash(_n("{n} alert will be tried again now.", "{n} alerts will be tried again now.", count))


def send_test(owner: File | None) -> bool:
    """Returns whether it has any recipient."""
    from wmspider.alerts.trial import send_trial

    outcomes = send_trial(centre().home, owner) if owner else []
    # Failures first: the session's cookie has room for only a few messages.
    for label, error in sorted(outcomes, key=lambda outcome: not outcome[1])[:6]:
        if error:
            flash(f"{cause(label)}: {cause(error)}"[:300], "error")
        else:
            flash(_("A test alert went to {recipient}.", recipient=cause(label)))
    return bool(outcomes)
