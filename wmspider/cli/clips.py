"""Commands for a topic's clips."""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from wmspider.cli.period import Since, Until, period
from wmspider.cli.writing import Output, separator_of, write_chunks
from wmspider.errors import WmspiderError
from wmspider.home import Home

if TYPE_CHECKING:
    from wmspider.job.topic import Topic
    from wmspider.store import Store

commands = typer.Typer()
TopicName = Annotated[str, typer.Argument(metavar="TOPIC", help="The topic's name.")]
Ids = Annotated[
    list[int], typer.Argument(metavar="ID...", min=1, max=2**62, help="As `wmspider clips` gives them.")
]
_ENDINGS = {"ndjson": "jsonl", "htm": "html"}


@commands.command()
def clips(
    topic: TopicName,
    output: Output = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="jsonl, csv, xlsx, html, pdf or warc. By default the file's ending, or jsonl.",
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    state: Annotated[
        list[str] | None, typer.Option(help="held, approved, rejected or all. By default, approved.")
    ] = None,
    separator: Annotated[str, typer.Option(help="Between CSV cells.")] = ",",
) -> None:
    """Write a topic's clips, newest first, or a report of them."""
    from tzlocal import get_localzone

    from wmspider.alerts.topics import register
    from wmspider.reports.clips import FORMATS, Export
    from wmspider.store import Store
    from wmspider.store.clips.reading import Filter

    if not form and output and output.name.lower().endswith(".warc.gz"):
        form = "warc.gz"
    form = (form or (output.suffix[1:] if output else "jsonl")).lower()
    if (form := _ENDINGS.get(form, form)) not in FORMATS:
        raise WmspiderError(
            f"the format must be one of {', '.join(FORMATS)}: give --format, or a file with that ending"
        )
    states, separator, home = _states(state or ["approved"]), separator_of(separator), Home.find()
    with Store.open(home) as store:
        register(store, home)
        loaded = _topic(store, home, topic)
        name, zone = (loaded.name, loaded.zone) if loaded else (topic, get_localzone())
        wanted = Filter([name], states, *period(since, until, zone), zone=zone)
        title, language = (loaded.report_title, loaded.alarm.language) if loaded else (name, "en")
        export = Export(store, wanted, title, zone, language, separator, home)
        write_chunks(FORMATS[form].write(export), output)


def _states(written: list[str]) -> list[str]:
    from wmspider.store.clips.reading import State

    states = ",".join(written).lower().replace(",", " ").split()
    if not states or not set(states) <= {*State, "all"}:
        raise WmspiderError(f"--state must be {', '.join(State)} or all")
    return list(State) if "all" in states else states


def _topic(store: Store, home: Home, name: str) -> Topic | None:
    """None if its file is broken, or is deleted while its clips are still stored."""
    from wmspider.job.topic import load_topic
    from wmspider.store.clips import reading

    try:
        return load_topic(home, name)
    except WmspiderError:
        if name in home.topic_files() or reading.page_of(
            store, reading.Filter([name], reading.ALL.states), 1
        ):
            return None
        raise


@commands.command()
def approve(ids: Ids) -> None:
    """Approve clips. Their alerts leave with the scheduler, or with the next run."""
    _review(ids, "approved")


@commands.command()
def reject(ids: Ids) -> None:
    """Reject clips. Alerts that have not left are taken back."""
    _review(ids, "rejected")


def _review(ids: list[int], state: str) -> None:
    from wmspider.alerts.topics import review
    from wmspider.store import Store
    from wmspider.store.clips.reading import State

    home = Home.find()
    with Store.open(home) as store:
        changed = review(store, home, ids, State(state))
    same = len(set(ids)) - changed
    print(
        f"Clips {state}: {changed:,}"
        + (f"; {same:,} already {'was' if same == 1 else 'were'}." if same else ".")
    )


@commands.command()
def backfill(topic: TopicName, since: Since = None, until: Until = None) -> None:
    """Make a topic's clips from the archive. No request is made, and no alert is sent."""
    from wmspider.cli.find import examined
    from wmspider.job.topic import load_topic
    from wmspider.run.topics import backfill as from_archive
    from wmspider.store import Store

    home = Home.find()
    loaded = load_topic(home, topic)
    start, end = period(since, until, loaded.zone)
    with Store.open(home) as store:
        result = from_archive.backfill(store, home, loaded, start, end, partial(examined, store))
    held = ", held for review" if loaded.review and result.made else ""
    print(f"Articles found for {loaded.name}: {result.found:,}. New clips: {result.made:,}{held}.")
    for url in result.undecided:
        print(f"{url}: the search was cut short, so it may be a missed clip", file=sys.stderr)
    raise typer.Exit(int(bool(result.undecided)))
