"""Arguments of a request that many views read."""

import re
from typing import NoReturn

from flask import abort, redirect, request, url_for
from werkzeug import Response

from wmspider.web.i18n import _

LARGEST_ID = 2**63 - 1


def refuse(name: str) -> NoReturn:
    abort(400, _("The value of {name} is not valid.", name=name))


def whole_number(name: str, low: int = 0, high: int = LARGEST_ID) -> int | None:
    text = request.values.get(name, "").strip()
    if text and not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
        refuse(name)
    return int(text) if text else None


def back(default: str | None = None) -> Response:
    """Return to the page that the request names as `next`, if that is one of ours."""
    wanted = request.values.get("next", "")
    ours = re.fullmatch(r"/(?![/\\])[^\x00-\x1f\\]*", wanted)
    return redirect(wanted if ours else default or url_for("jobs.table"), 303)
