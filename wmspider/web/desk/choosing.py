"""Which clips a request asks for, within those that the viewer may see."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta
from typing import Any
from urllib.parse import urlencode

from flask import abort, request, url_for

from wmspider.store.clips import reading
from wmspider.store.clips.reading import ALL, TONES, Clip, Filter, Status
from wmspider.store.tables.base import MAX_SHORT_TEXT
from wmspider.web.arguments import refuse, whole_number
from wmspider.web.auth.access import require_topic, viewer
from wmspider.web.context import centre
from wmspider.web.i18n.formatting import midnight, zone

ARGUMENTS = ("topic", "state", "since", "until", "outlet", "author", "tag", "tone", "status", "story", "by")
FIRST_DAY, LAST_DAY = date(1970, 1, 2), date(2199, 12, 31)


def text(name: str, *choices: str) -> str | None:
    given = request.args.get(name, "").replace("\0", "").strip()
    if len(given) > MAX_SHORT_TEXT or (given and choices and given not in choices):
        refuse(name)
    return given or None


def day(name: str) -> date | None:
    try:
        given = date.fromisoformat(typed) if (typed := text(name)) else None
    except ValueError:
        refuse(name)
    return given if given is None or FIRST_DAY <= given <= LAST_DAY else refuse(name)


def topic_names() -> list[str]:
    return sorted(centre().home.topic_files() if viewer().is_staff else viewer().topics)


def requested(names: list[str]) -> Filter:
    """Of approved clips. Beside the topics in `names`, staff may ask for a deleted one that has clips."""
    topics = sorted({name.replace("\0", "") for name in request.args.getlist("topic") if name})
    for name in set(topics) - set(names):
        require_topic(name)
        if not reading.page_of(centre().store, replace(ALL, topics=[name]), 1):
            abort(404)
    first, last = day("since"), day("until")
    return Filter(
        topics or None,
        since=midnight(first) if first else None,
        until=midnight(last + timedelta(1)) if last else None,
        story_id=whole_number("story"),
        zone=zone(),
        outlet=text("outlet"),
        author=text("author"),
        tag=text("tag") if viewer().is_staff else None,
        tone=text("tone", *TONES),
        status=text("status", *Status),
    ).within(viewer().clips)


def clip_or_404(clip_id: int) -> Clip:
    return (reading.by_id(centre().store, [clip_id], viewer().clips) or abort(404))[0]


class Link:
    """Addresses with the request's filter. An argument that is changed to None is left out."""

    def __init__(self, endpoint: str, **fixed: Any) -> None:
        self._path = url_for(endpoint)
        self._arguments = {name: [*filter(None, request.args.getlist(name))] for name in ARGUMENTS} | fixed

    def __call__(self, **changes: Any) -> str:
        arguments = {name: each for name, each in (self._arguments | changes).items() if each is not None}
        return f"{self._path}?{urlencode(arguments, doseq=True)}".removesuffix("?")
