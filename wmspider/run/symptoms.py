"""In words: the cause and the remedy of each way of being blind, and why a page is unread."""

from __future__ import annotations

from collections.abc import Callable

from wmspider.errors import Message
from wmspider.items import Fault
from wmspider.store.crawling.health import Health, Symptom
from wmspider.store.crawling.unread import NOT_DUE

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

REASONS: dict[str, Message] = {
    Fault.NOT_REACHED: Message("Seen, and waiting for a run to reach it"),
    Fault.ERROR: Message("No answer, or an error"),
    Fault.GONE: Message("No longer there (404 or 410)"),
    Fault.REFUSED: Message("The site refuses it"),
    Fault.WALL: Message("A notice stands in its place"),
    Fault.DAMAGED: Message("Damaged, or over a limit"),
    Fault.ROBOTS: Message("Closed by robots.txt"),
    Fault.OUT_OF_SCOPE: Message("Redirects out of scope"),
    Fault.SHELL: Message("Needs JavaScript"),
    Fault.UNSELECTED: Message("The selector finds nothing"),
    Fault.NO_TEXT: Message("Has no text"),
    Fault.DOUBTFUL: Message("Read, but may be a notice"),
    Fault.IGNORED: Message("Dropped by a middleware"),
    Fault.NOT_TEXT: Message("Not a text"),
    NOT_DUE: Message("Read earlier, and not due in the last run"),
}


def explain(state: Health, translate: Callable[[str], str] = str) -> str:
    """One line for a seed or a site that has a symptom."""
    assert state.symptom is not None
    detail = f" ({translate(state.detail)})" if state.detail else ""
    return (
        f"{state.subject}: {translate(CAUSES[state.symptom])}{detail}. {translate(REMEDIES[state.symptom])}"
    )
