"""Searching the archive."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from wmspider.cli.concordance import Line, default_context, printable, rendered
from wmspider.cli.period import Since, Until, period
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.text.times import iso

if TYPE_CHECKING:
    from wmspider.store import Store
    from wmspider.store.archive.finding import ArchiveSearch, Examined

T = TypeVar("T")
commands = typer.Typer()
_SHOWN = 3  # mentions of an article, and articles that were left open
_ROWS_AT_ONCE = 50  # whose stories are looked up together
_QUIET = 2000  # articles that are indexed without a word


# So that a query that starts with "-" gets its own error, and not one about options.
@commands.command(context_settings={"ignore_unknown_options": True})
def find(
    words: Annotated[
        list[str],
        typer.Argument(metavar="BOOLEAN", help="""In single quotes: '"Banka Morava" AND NOT title:oglas'."""),
    ],
    language: Annotated[str | None, typer.Option(help="By default, that of most topics and jobs.")] = None,
    since: Since = None,
    until: Until = None,
    job: Annotated[
        list[str] | None,
        typer.Option(help="Only this job's articles; may be repeated. A private job's are found only so."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many articles.")] = None,
    count: Annotated[bool, typer.Option("--count", help="Print only how many articles there are.")] = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="A JSON line for each article.")] = False,
) -> None:
    """Search the archive with a Boolean query, newest first. No request is made."""
    from tzlocal import get_localzone

    from wmspider.search.query import Queries
    from wmspider.search.usual import usual_language
    from wmspider.store import Store
    from wmspider.store.archive import stories
    from wmspider.store.archive.articles import Filter
    from wmspider.store.archive.finding import ArchiveSearch

    home, zone = Home.find(), get_localzone()
    start, end = period(since, until, zone)
    if not (home.database_url or home.var.is_dir() or home.jobs.is_dir()):
        raise WmspiderError(f"no archive in {home.path}; run a job first, or name a home in WMSPIDER_HOME")
    query = Queries(home).typed(_query(words), language or usual_language(home))
    for warning in query.analysis.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    with Store.open(home) as store:
        jobs = [_known(home, store, name) for name in job] if job else None
        search = ArchiveSearch(store, query, Filter(jobs, start, end, zone))
        left_open: list[str] = []
        hits = islice(_hits(examined(store, search), left_open), limit)
        found = 0
        while some := list(islice(hits, _ROWS_AT_ONCE if jsonl else 1)):
            found += len(some)
            if jsonl and not count:
                story = stories.of(store, [hit.article.id for hit in some])
                for hit in some:
                    print(json.dumps(_row(hit, story.get(hit.article.id)), ensure_ascii=False))
            elif not count:
                print(_entry(some[0], zone))
    if count:
        print(found)
    elif not jsonl:
        print(f"{found:,} article{'s' * (found != 1)}, searched as {query.topic.language}.", file=sys.stderr)
    if not (job or (found and (count or jsonl))) and (private := _private_jobs(home)):
        print(f"A private job is searched only with --job: {', '.join(private)}.", file=sys.stderr)
    if left_open:
        raise WmspiderError(
            f"the search of {len(left_open):,} more was cut short, so they may belong here; simplify the "
            f"query. Among them: {printable(', '.join(left_open[:_SHOWN]))}"
        )


def _query(words: list[str]) -> str:
    """The shell has taken the quotes off a phrase that stands among other arguments."""
    if option := next((word for word in words if word.startswith("--")), None):
        raise typer.BadParameter(f"no such option: {option}")
    if len(words) == 1:
        return words[0]
    return " ".join(f'"{word}"' if " " in word and '"' not in word else word for word in words)


def _private_jobs(home: Home) -> list[str]:
    from wmspider.job import load_job

    names = []
    for name in home.job_files():
        with suppress(WmspiderError):
            names += [name] * load_job(home, name).is_private
    return names


def _known(home: Home, store: Store, name: str) -> str:
    """A job's file may be broken, or deleted while its articles are still stored."""
    from wmspider.job import load_job
    from wmspider.store.crawling import runs

    return name if name in home.job_files() or name in runs.job_states(store) else load_job(home, name).name


def examined(store: Store, search: ArchiveSearch) -> Iterator[Examined]:
    from wmspider.store.archive import index

    if search.scans:
        total = search.count_candidates()
        print(f"The query has no word that is indexed, so {total:,} articles are read.", file=sys.stderr)
        return _with_progress(((each, 1) for each in search.examine()), "Reading", total)
    if (waiting := index.backlog(store)) > _QUIET:
        print(f"Indexing {waiting:,} new articles first. If you stop it, it goes on later.", file=sys.stderr)
    for _ in _with_progress(((None, done) for done in index.catch_up(store)), "Indexing", waiting, _QUIET):
        pass
    return search.examine()


def _with_progress(steps: Iterable[tuple[T, int]], label: str, total: int, quiet: int = 0) -> Iterator[T]:
    """Each step is a value and how much of `total` it took. The bar is drawn only on a terminal."""
    if total <= quiet or not sys.stderr.isatty():
        yield from (value for value, _ in steps)
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task(label, total=total)
        for value, done in steps:
            progress.advance(task, done)
            yield value


def _hits(candidates: Iterable[Examined], left_open: list[str]) -> Iterator[Examined]:
    for each in candidates:
        if each.verdict.holds:
            yield each
        elif each.verdict.holds is None:
            left_open.append(each.article.url)


def _row(hit: Examined, story: int | None) -> dict[str, Any]:
    article = hit.article
    return {
        "story": story,
        "outlet": article.outlet,
        "url": article.url,
        "title": article.title,
        "published": article.published,
        "authors": article.authors,
        "found_at": iso(article.first_seen),
        "partial": article.partial,
        "mentions": hit.mentions(),
    }


def _entry(hit: Examined, zone: tzinfo) -> str:
    article, mentions = hit.article, hit.mentions()
    day = (article.published or datetime.fromtimestamp(article.first_seen, zone).isoformat())[:10]
    lines = [printable(f"{day} | {article.outlet} | {article.title}"), printable(article.url)]
    shown = (Line("", each["left"], each["match"], each["right"]) for each in mentions[:_SHOWN])
    lines += (f"  {line}" for line in rendered(shown, default_context()))
    if len(mentions) > _SHOWN:
        lines.append(f"  and {len(mentions) - _SHOWN:,} more")
    return "\n".join([*lines, ""])
