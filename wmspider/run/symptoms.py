"""Each way of being blind, in words: its cause and its remedy."""

from __future__ import annotations

from wmspider.errors import Message
from wmspider.store.crawling.health import Health, Symptom

CAUSES = {
    Symptom.FAILING: Message("it cannot be read"),
    Symptom.REFUSED: Message("the site refuses wmspider"),
    Symptom.WALL: Message("a notice, a consent page or a browser check is shown instead"),
    Symptom.ROBOTS: Message("robots.txt closes it"),
    Symptom.OUT_OF_SCOPE: Message("its links lead out of the job's scope"),
    Symptom.NEEDS_RENDER: Message("its text is written by JavaScript"),
    Symptom.SELECTOR: Message("the job's selector finds nothing"),
    Symptom.NO_TEXT: Message("its text is gone"),
    Symptom.NO_LINKS: Message("its links are gone"),
    Symptom.SILENT: Message("no new page has come for far longer than is usual there"),
}
REMEDIES = {
    Symptom.FAILING: Message("Open it in a browser. If it has moved, change the job's url."),
    Symptom.REFUSED: Message("Ask the site for access, or give the job a login, headers or a proxy."),
    Symptom.WALL: Message("If it lasts, give the job the site's cookies or a login, or set render = true."),
    Symptom.ROBOTS: Message("Ask the site to allow wmspider, or watch its feed."),
    Symptom.OUT_OF_SCOPE: Message('Check allow and deny, or set scope = "any".'),
    Symptom.NEEDS_RENDER: Message("Set render = true, or watch the site's feed."),
    Symptom.SELECTOR: Message("Correct select or remove it; the missed pages are then read again."),
    Symptom.NO_TEXT: Message("See what is read with `wmspider text`. It may need render = true."),
    Symptom.NO_LINKS: Message("Open it in a browser. It may have moved, or need render = true."),
    Symptom.SILENT: Message("Check that the seeds still list the news; the feed or section may have moved."),
}


def explain(state: Health) -> str:
    """One line for a seed or a site that has a symptom."""
    assert state.symptom is not None
    detail = f" ({state.detail})" if state.detail else ""
    return f"{state.subject}: {CAUSES[state.symptom]}{detail}. {REMEDIES[state.symptom]}"
