"""The channel to chat and push services, through Apprise."""

from __future__ import annotations

import logging
import re
from functools import partial
from typing import TYPE_CHECKING, Any

from wmspider.alerts import redaction, wording
from wmspider.alerts.audience import Audience, url_label
from wmspider.alerts.channels import pieces, pings
from wmspider.alerts.channels.targets import Tracker
from wmspider.alerts.message import ChannelDown, Outgoing, PartlySent, Refused
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Secret

if TYPE_CHECKING:
    from apprise import NotifyBase

_STATUS = re.compile(r"\berror=(\d{3})(?:\d\d)?\b")  # ntfy adds two digits to the HTTP status
_MESSAGE_AT_FAULT = {"400", "413", "414", "422"}
_WEB_HOOKS = ("NotifyJSON", "NotifyForm", "NotifyXML", "NotifyAppriseAPI")
# Bytes, where a service takes fewer than Apprise says. Bark's are an Apple push's 4 kB, less its envelope.
_SIZES = {"NotifyNtfy": 4096, "NotifyBark": 2500}
# Apprise waits 4 s. A service that answers later has taken the message, and would get it on every try.
_CONNECT_SECONDS, _ANSWER_SECONDS = 15.0, 60.0


def check(audience: Audience) -> None:
    for number, url in enumerate(audience.alarm.notify, 1):
        if _plugin(url) is None:
            which = f"URL {number}" if len(audience.alarm.notify) > 1 else "this"
            raise WmspiderError(f'{which} is not a complete Apprise URL, such as "tgram://TOKEN/CHAT"')


def send(audience: Audience, home: Home, recipient: str, message: Outgoing) -> None:
    redaction.install(audience.settings, home)  # The HTTP library logs the paths that it asks for.
    plugin = _plugin(next(url for url in audience.alarm.notify if url_label(url) == recipient))
    if plugin is None:
        raise ChannelDown("not a complete Apprise URL")
    # A program reads a web hook's text, so as little of it as possible is changed.
    disarm = partial(pings.disarm, names=type(plugin).__name__ not in _WEB_HOOKS)
    title, body = wording.notification(audience, message, disarm)
    tracker, down = Tracker(plugin, recipient, message.progress), message.progress.down
    rejections = []
    for number, piece in enumerate(pieces.split(title, body, _capacity(plugin)), 1):
        if type(plugin).__name__ in _WEB_HOOKS:
            plugin.headers["Idempotency-Key"] = f"{message.token}-{number}"  # type: ignore[attr-defined]
        rejections += _send_piece(plugin, tracker, message, number, piece)
    if causes := [down[target] for target in sorted(tracker.missed & down.keys())]:
        raise (PartlySent if tracker.seen - tracker.missed else ChannelDown)(_joined(causes))
    if rejections:
        raise Refused(_joined(rejections), permanent=True)


def _send_piece(
    plugin: NotifyBase, tracker: Tracker, message: Outgoing, number: int, piece: tuple[str, str]
) -> list[str]:
    """Offer a piece to each target that lacks it. Returns the causes of those that reject it for good."""
    from apprise import Apprise

    title, body = piece
    kind = {"failing": "failure", "recovered": "success"}.get(message.kind, "info")
    down, rejected = message.progress.down, dict[str, str]()
    # Some plugins stop at the first target that fails, so the piece is offered again without that one.
    while True:
        tracker.begin(f"{number} {body}", down.keys() | rejected.keys())
        if result := Apprise(plugin, asset=plugin.asset).notify(body, title, kind, body_format="text"):
            return list(rejected.values())
        said = [entry.message for entry in result.logs()]
        cause, statuses = _joined(said) or "the service refused it", _STATUS.findall(" ".join(said))
        for_good = len(statuses) >= max(1, len(tracker.pending)) and _MESSAGE_AT_FAULT.issuperset(statuses)
        if not tracker.pending:
            if not for_good:
                raise ChannelDown(cause)
            return [*rejected.values(), cause]
        tracker.missed |= tracker.pending
        (rejected if for_good else down).update(dict.fromkeys(tracker.pending, cause))


def _joined(causes: list[str]) -> str:
    return "; ".join(dict.fromkeys(causes))


def _capacity(plugin: NotifyBase) -> pieces.Capacity:
    """`overflow=truncate` or `upstream` in the URL lifts the limits on size."""
    has_title = plugin.title_maxlen > 0
    size = min(plugin.body_maxlen, _SIZES.get(type(plugin).__name__, plugin.body_maxlen))
    # Beyond this, Apprise sends ntfy's text as a file. The rest of the request takes up to 500 bytes.
    escaped = getattr(plugin, "ntfy_json_upstream_size_limit", 500) - 500
    if plugin.overflow_mode != "split":
        size = escaped = 0
    shared = plugin.overflow_amalgamate_title or not has_title
    return pieces.Capacity(size, plugin.body_max_line_count, escaped, shared, not has_title)


def _plugin(secret: Secret) -> NotifyBase | None:
    import apprise

    # Its log quotes URLs and answers; what matters comes back with the result.
    logging.getLogger(apprise.LOGGER_NAME).propagate = False
    asset = apprise.AppriseAsset(app_id="wmspider", app_desc="wmspider", async_mode=False, service_timeout=0)
    url = secret.reveal().strip()
    plugin = apprise.Apprise.instantiate(url, asset=asset)
    defaults: dict[str, tuple[str, Any]] = {
        "overflow": ("overflow_mode", apprise.OverflowMode.SPLIT),
        "cto": ("socket_connect_timeout", _CONNECT_SECONDS),
        "rto": ("socket_read_timeout", _ANSWER_SECONDS),
    }
    if plugin is not None:
        plugin.retry = 0  # The outbox retries.
        for option, (attribute, value) in defaults.items():
            if not re.search(rf"[?&]{option}=", url, re.IGNORECASE):
                setattr(plugin, attribute, value)
    return plugin
