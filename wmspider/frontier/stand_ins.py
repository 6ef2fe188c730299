"""Pages that answer 200, and yet are not what was asked for or give nothing to search."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from wmspider.extract import Document
from wmspider.extract.article import Article, Obstacle
from wmspider.items import Fault
from wmspider.job import Job

_WALLS = {
    Obstacle.MAINTENANCE: "a maintenance page stands in its place",
    Obstacle.CONSENT: "a consent page stands in its place",
    Obstacle.SCRIPT_CHECK: "a browser check stands in its place",
}
_GATE = re.compile(
    r"(?<![a-z])(?:consent|cookiewall|captcha|challenge|log-?in|sign-?in|prijava|maintenance|odrzavanje)"
    r"(?:[/.?]|$)",
    re.IGNORECASE,
)
_LISTING_TEASERS = 5
_LONG_TEXT = 1000  # characters: more than a notice has


class Verdict(NamedTuple):
    """`fault` is None for a page that is surely itself. `size` is its text's, in characters.

    Pages that may be notices have the same `likeness` if they show the same thing.
    """

    fault: Fault | None = None
    cause: str = ""
    size: int = 0
    is_feed: bool = False  # or a sitemap
    likeness: int | None = None


def judge(job: Job, document: Document, article: Article, asked: str, answered: str) -> Verdict:
    """`asked` is the URL before any redirect."""
    size = sum([len(block.text.strip()) for block in document.blocks])
    if document.kind.startswith(("feed", "sitemap")):
        return Verdict(size=size, is_feed=True)
    is_sure = article.is_article and bool(article.published or article.authors or size > _LONG_TEXT)
    if article.obstacle in _WALLS:
        return Verdict(Fault.WALL, _WALLS[article.obstacle], size)
    if not is_sure and len(article.targets) < _LISTING_TEASERS and is_gate(asked, answered):
        return Verdict(Fault.WALL, gate_cause(answered), size)
    if document.moved_to:
        return Verdict(Fault.DOUBTFUL, "it only forwards to another page", size)
    if not size and job.select and document.kind == "html":
        return Verdict(Fault.UNSELECTED, "`select` finds no text on it")
    if article.obstacle is Obstacle.SHELL and not job.render:
        return Verdict(Fault.SHELL, "it has scripts and next to no text, so it needs `render`", size)
    if not size and not document.embedded:
        return Verdict(Fault.NO_TEXT, "it has no text")
    if is_sure or len(article.targets) >= _LISTING_TEASERS or asked in job.url:  # a seed is read again anyway
        return Verdict(size=size)
    likeness = None if document.embedded else hash(tuple(block.text for block in document.blocks))
    return Verdict(Fault.DOUBTFUL, "it is short and undated, so it may be a notice", size, likeness=likeness)


def of_redirect(asked: str, end: str) -> Verdict | None:
    """Many sites send whoever asks for a missing or closed page to their front page, even with a 301."""
    if urlsplit(end)[2:4] != ("/", "") or urlsplit(asked)[2:4] == ("/", ""):
        return None
    return Verdict(Fault.DOUBTFUL, "it redirects to the front page", likeness=hash(end))


def is_gate(asked: str, target: str) -> bool:
    """Whether a redirect leads to a page that would send the reader back, or is named like one."""
    source, gate = urlsplit(asked), urlsplit(target)
    if gate.path == source.path:
        return False
    leads_back = len(source.path) > 1 and unquote(source.path) in unquote(gate.query)
    return leads_back or bool(_GATE.search(gate.netloc + gate.path) and not _GATE.search(asked))


def gate_cause(target: str) -> str:
    return f"it redirects to a consent, login or notice page, {target.partition('?')[0]}"
