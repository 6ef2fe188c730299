"""The words of an alert. If a user's template fails, the built-in one is used."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from wmspider.alerts.message import Message
from wmspider.errors import WmspiderError
from wmspider.job import Job
from wmspider.reports import view
from wmspider.store.findings.mentions import StoredMention

_REPLACEABLE = ("subject.txt", "mail.txt", "mail.html", "notify.txt")
logger = logging.getLogger(__name__)


class Mail(NamedTuple):
    subject: str
    plain: str
    html: str | None


def mail(job: Job, message: Message) -> Mail:
    context = _context(job, message)
    if not message.mentions:
        return Mail(_subject(job, context), _built_in("notice.txt", context), None)
    plain, html = _custom(job, "mail.txt", context), _custom(job, "mail.html", context)
    if plain is None and html is None:
        html = _built_in("mail.html", context)
    # Mail programs prefer HTML, so ours must not go along with a user's own plain text.
    return Mail(_subject(job, context), plain or _built_in("mail.txt", context), html)


def notification(job: Job, message: Message) -> tuple[str, str]:
    """A title and a body."""
    context = _context(job, message)
    name = "notify.txt" if message.mentions else "notice.txt"
    return _subject(job, context), (_custom(job, name, context) or _built_in(name, context)).strip()


def concordance(job: Job, mentions: Sequence[StoredMention]) -> str:
    pages = list(view.pages(view.by_page(mentions), job.zone))
    return _built_in("concordance.txt", {"job": job.name, "pages": pages})


def check(job: Job) -> None:
    """Raise WmspiderError unless the job's own templates can word an alert."""
    from wmspider.alerts import templating

    assert job.alarm.templates
    names = [name for name in _REPLACEABLE if name in templating.files(job.alarm.templates)]
    if not names:
        raise WmspiderError(f"{job.alarm.templates} holds none of {', '.join(_REPLACEABLE)}")
    message = Message("", "mentions", 0.0, samples(job, 0.0))
    for name in names:
        templating.render(job.alarm.templates, name, _context(job, message))


def samples(job: Job, now: float) -> list[StoredMention]:
    """Made-up mentions, to try templates and channels with."""
    url = job.url[0] if job.url else "https://example.org/"
    left, match, right = "This is how ", "a match", " will look in its sentence."
    place = (url, "A test alert from wmspider", url, None)
    first = StoredMention(0, job.name, 0, now, False, *place, left, match, right, left + match + right, None)
    left, match, right = "Slova stižu cela: ", "čćđšž ћђџљњ", "."
    return [first, replace(first, left=left, match=match, right=right, sentence=left + match + right)]


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def _context(job: Job, message: Message) -> dict[str, Any]:
    pages = list(view.pages(view.by_page(message.mentions), job.zone))
    return {
        "job": job.name,
        "kind": message.kind,
        "note": message.note,
        "time": view.local_time(message.created_at, job.zone),
        "part": message.part,
        "parts": message.parts,
        "count": len(message.mentions),
        "matches": [match for match, _ in Counter(each.match for each in message.mentions).most_common()],
        "pages": pages,
        "mentions": [
            {name: value for name, value in page.items() if name != "mentions"} | mention
            for page in pages
            for mention in page["mentions"]
        ],
    }


def _subject(job: Job, context: dict[str, Any]) -> str:
    return one_line(_custom(job, "subject.txt", context) or _built_in("subject.txt", context))[:200]


def _built_in(name: str, context: dict[str, Any]) -> str:
    from wmspider.reports.rendering import built_in

    return built_in("wmspider.alerts").get_template(name).render(context)


def _custom(job: Job, name: str, context: dict[str, Any]) -> str | None:
    from wmspider.alerts import templating

    folder = job.alarm.templates
    try:
        if folder and context["count"] and name in templating.files(folder):
            text = templating.render(folder, name, context)
            return text if text.strip() else None
    except WmspiderError as error:
        logger.warning("%s; the built-in template was used instead", error)
    return None
