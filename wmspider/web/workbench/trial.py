"""Trying a query, in the bounded process. Nothing is stored or sent."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.items import Mention
from wmspider.job import Job, JobError, Problem, build_matcher, matcher_options, parse_job
from wmspider.job.query import query_matcher
from wmspider.web.editor.checks import language_advice, require_confined
from wmspider.web.editor.inputs import with_scheme
from wmspider.web.workbench.drawing import Drawing, draw

if TYPE_CHECKING:
    from wmspider.fst import Matcher
    from wmspider.net.fetch import Download
    from wmspider.search.explanation import Report
    from wmspider.web.workbench.understanding import Understanding

MOST_MATCHES = 500
LONGEST_TEXT = 200_000
_LONGEST_EXPLAINED = 30_000  # characters
SEARCH_SECONDS = 10
SECONDS = 60

# An address, a title and the texts to search.
_Page = tuple[str, str, list[str]]


class Target(NamedTuple):
    """`kind` is "text", "address" or "pages", and `value` the text, the URL or a job's name."""

    kind: str
    value: str
    database: str
    seconds: float = SEARCH_SECONDS


@dataclass(slots=True)
class Outcome:
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
    graphs: int = 0
    found: list[Mention] = field(default_factory=list)
    pages: int = 0
    cut_short: bool = False
    understood: Understanding | None = None
    why: Report | None = None  # nothing matched
    address: str = ""  # with the scheme that answered


def try_query(text: str, path: Path, home: Home, fresh: Collection[str], target: Target) -> Outcome:
    outcome = Outcome()
    try:
        job = parse_job(text, path, home)
        require_confined(job, home, fresh)
        matcher = _drawn(job, home, outcome) if job.has_query else None
        pages = _pages(job, target, outcome) if target.value else ()
        if matcher:
            _search(matcher, pages, target.seconds, outcome)
            if isinstance(pages, list) and not (outcome.found or outcome.cut_short):
                outcome.why = _explained(job, home, pages[0][2])
    except JobError as error:
        outcome.problems = error.problems
    except WmspiderError as error:
        outcome.problems = [Problem(target.kind, str(error))]
    return outcome


def _explained(job: Job, home: Home, texts: list[str]) -> Report | None:
    from wmspider.search.explanation import Question, explain, plain_blocks

    is_short = sum(map(len, texts)) <= _LONGEST_EXPLAINED
    return explain(Question.of(job, home), plain_blocks(texts)) if is_short else None


def _drawn(job: Job, home: Home, outcome: Outcome) -> Matcher:
    """A query that could never match is refused, and is drawn all the same: the picture helps to see why."""
    try:
        matcher, warnings = build_matcher(job, home)
        outcome.warnings = [*warnings, *language_advice(job)]
    except JobError:
        with suppress(WmspiderError):
            unchecked = query_matcher(job.graph, job.query, job.phrases, matcher_options(job, home))
            outcome.drawings, outcome.graphs = draw(unchecked.grammar, phrases=bool(job.phrases))
        raise
    outcome.drawings, outcome.graphs = draw(matcher.grammar, phrases=bool(job.phrases))
    return matcher


def _pages(job: Job, target: Target, outcome: Outcome) -> Iterable[_Page]:
    if target.kind == "text":
        return [("", "", target.value.splitlines())]
    return [_fetched(job, target.value, outcome)] if target.kind == "address" else _stored(target)


def _fetched(job: Job, address: str, outcome: Outcome) -> _Page:
    from wmspider.extract.article import read_article
    from wmspider.run.reading import read_document, selectors_of
    from wmspider.web.workbench.understanding import understanding

    body, content_type, url = _download(address, outcome)
    document = read_document(job, body, url, content_type)
    selectors = selectors_of(job)
    outcome.understood = understanding(read_article(document, url, selectors=selectors))
    return url, document.title, [block.text for block in document.blocks]


def _download(typed: str, outcome: Outcome) -> Download:
    """Without the job: its credentials must not go to an address typed here."""
    from wmspider.net.fetch import FetchError, fetch

    address = with_scheme(typed)
    try:
        download = fetch(address)
    except FetchError as error:
        if address == typed or not error.may_lack_https:
            raise
        download = fetch(address := f"http://{typed}")
    outcome.address = address
    return download


def _stored(target: Target) -> Iterator[_Page]:
    from wmspider.store import Store
    from wmspider.store.archive import texts

    with Store(target.database) as store:
        yield from texts.of_job(store, target.value)


def _search(matcher: Matcher, pages: Iterable[_Page], seconds: float, outcome: Outcome) -> None:
    from wmspider.extract import Block
    from wmspider.search.limits import Limits
    from wmspider.search.mentions import page_mentions
    from wmspider.search.searcher import Searcher

    limits = Limits(seconds, matches=MOST_MATCHES + 1)
    searcher, deadline = Searcher({"": matcher}, limits), None
    seen: set[str] = set()  # of earlier pages: a menu or a sidebar is on all of them
    for url, title, texts in pages:
        deadline = deadline or time.monotonic() + seconds
        outcome.pages += 1
        blocks = [Block(text) for text in texts if text not in seen]
        page = searcher.search([block.text for block in blocks])
        mentions = page_mentions(page, "", blocks, limits, url=url, base=url)
        outcome.found += [replace(mention, title=title) for mention in mentions]
        is_over = len(outcome.found) > MOST_MATCHES or time.monotonic() > deadline
        outcome.cut_short |= is_over or page.results[""].cut is not None
        if is_over:
            del outcome.found[MOST_MATCHES:]
            return
        seen.update(texts)
