"""The words of an alert. If a user's template fails, the built-in one is used."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from wmspider.alerts.audience import Audience
from wmspider.alerts.message import Outgoing
from wmspider.errors import WmspiderError
from wmspider.reports import view
from wmspider.reports.stories import stories
from wmspider.store.clips.reading import Clip, ClipMention
from wmspider.store.delivery.outbox import Kind, kind_of
from wmspider.store.findings.mentions import StoredMention

_REPLACEABLE = ("subject.txt", "mail.txt", "mail.html", "notify.txt")
logger = logging.getLogger(__name__)


class Mail(NamedTuple):
    subject: str
    plain: str
    html: str | None


def mail(audience: Audience, message: Outgoing) -> Mail:
    context = _context(audience, message)
    if not context["count"]:
        return Mail(_subject(audience, context), _built_in("notice.txt", context), message.html)
    plain, html = _custom(audience, "mail.txt", context), _custom(audience, "mail.html", context)
    ours = "clips" if message.clips else "mail"
    if plain is None and html is None:
        html = _built_in(f"{ours}.html", context)
    # Mail programs prefer HTML, so ours must not go along with a user's own plain text.
    return Mail(_subject(audience, context), plain or _built_in(f"{ours}.txt", context), html)


def notification(audience: Audience, message: Outgoing, escape: Callable[[str], str]) -> tuple[str, str]:
    """A title and a body. Every value goes through `escape`; a template's own words do not."""
    context = _escaped(_context(audience, message), escape)
    ours = "notify_clips.txt" if message.clips else "notify.txt" if message.mentions else "notice.txt"
    body = _custom(audience, "notify.txt", context) or _built_in(ours, context)
    return _subject(audience, context), body.strip()


def concordance(audience: Audience, mentions: Sequence[StoredMention]) -> str:
    language = audience.alarm.language
    pages = list(view.pages(view.by_page(mentions), audience.zone, language))
    return _built_in("concordance.txt", {"job": audience.name, "pages": pages, "language": language})


def check(audience: Audience) -> None:
    """Raise WmspiderError unless the job's own templates can word an alert."""
    from wmspider.alerts import templating

    assert audience.alarm.templates
    names = [name for name in _REPLACEABLE if name in templating.files(audience.alarm.templates)]
    if not names:
        raise WmspiderError(f"{audience.alarm.templates} holds none of {', '.join(_REPLACEABLE)}")
    message = sample(audience, "", kind_of(audience.key), 0.0)
    for name in names:
        templating.render(audience.alarm.templates, name, _context(audience, message))


def sample(audience: Audience, token: str, kind: Kind | Literal["test"], now: float) -> Outgoing:
    """A made-up message: of mentions for a job, and of a clip for a topic."""
    found = samples(audience, now)
    if kind_of(audience.key) == "mentions":
        return Outgoing(token, kind, now, found)
    quoted = [ClipMention(m.left, m.match, m.right, m.sentence, None, "body") for m in found]
    made = (0, audience.name, 0, 0, 0, "approved", "live", None, 0, now)
    article = (found[0].url, "example.org", found[0].title, found[0].published, (), now, False)
    return Outgoing(token, kind, now, clips=[Clip(*made, *article, "", None, now, quoted)])


def samples(audience: Audience, now: float) -> list[StoredMention]:
    """Made-up mentions, to try templates and channels with."""
    url = next(iter(getattr(audience.file, "url", ())), "https://example.org/")
    left, match, right = "This is how ", "a match", " will look in its sentence."
    place = (url, "A test alert from wmspider", url, None)
    first = StoredMention(
        0, audience.name, 0, now, False, *place, left, match, right, left + match + right, None
    )
    first = replace(
        first, role="body", outlet=audience.name, published=f"{datetime.fromtimestamp(now, UTC):%Y-%m-%d}"
    )
    left, match, right = "Slova stižu cela: ", "čćđšž ћђџљњ", "."
    return [first, replace(first, left=left, match=match, right=right, sentence=left + match + right)]


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def _context(audience: Audience, message: Outgoing) -> dict[str, Any]:
    zone, language = audience.zone, audience.alarm.language
    grouped = stories(message.clips, zone, language)
    pages = [clip for story in grouped for clip in story]
    pages += view.pages(view.by_page(message.mentions), zone, language)
    matches = Counter(mention["match"] for page in pages for mention in page["mentions"])
    return {
        "job": audience.name,
        "topic": audience.name if kind_of(audience.key) == "clips" else None,
        "language": language,
        "stories": grouped,
        "kind": message.kind,
        "title": message.title,
        "note": message.note,
        "time": view.local_time(message.created_at, zone, language),
        "part": message.part,
        "parts": message.parts,
        "count": len(message.clips or message.mentions),
        "matches": [match for match, _ in matches.most_common()],
        "pages": pages,
        "mentions": [
            {name: value for name, value in page.items() if name != "mentions"} | mention
            for page in pages
            for mention in page["mentions"]
        ],
    }


def _escaped(value: Any, escape: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _escaped(each, escape) for name, each in value.items()}
    if isinstance(value, list):
        return [_escaped(each, escape) for each in value]
    return escape(value) if isinstance(value, str) else value


def _subject(audience: Audience, context: dict[str, Any]) -> str:
    return one_line(_custom(audience, "subject.txt", context) or _built_in("subject.txt", context))[
        :200
    ].rstrip()


def _built_in(name: str, context: dict[str, Any]) -> str:
    from wmspider.reports.rendering import built_in

    return built_in("wmspider.alerts", context["language"]).get_template(name).render(context)


def _custom(audience: Audience, name: str, context: dict[str, Any]) -> str | None:
    if not (folder := audience.alarm.templates) or not context["count"]:
        return None
    from wmspider.alerts import templating

    try:
        if name in templating.files(folder):
            text = templating.render(folder, name, context)
            return text if text.strip() else None
    except WmspiderError as error:
        logger.warning("%s; the built-in template was used instead", error)
    return None
