"""Commands that report on jobs, mentions and alerts."""

from __future__ import annotations

import json
import sys
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Annotated

import typer

from wmspider.cli.period import Since, Until, period
from wmspider.cli.writing import Output, separator_of, write_chunks
from wmspider.errors import WmspiderError
from wmspider.home import Home

if TYPE_CHECKING:
    from wmspider.job.fields import File

commands = typer.Typer()
JobName = Annotated[str, typer.Argument(metavar="JOB", help="The job's name.")]
Owner = Annotated[
    str, typer.Argument(metavar="NAME", help="A job, or a topic. If both have it: topics/NAME.")
]
_ENDINGS = {f".{form}": form for form in ("csv", "xlsx", "jsonl", "html")} | {
    ".ndjson": "jsonl",
    ".htm": "html",
}


@commands.command()
def status(
    job: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Show this job's runs and alerts, or this topic's.")
    ] = None,
) -> None:
    """Show the jobs and topics, the runs, and the alerts that are waiting."""
    from wmspider.cli import status_report
    from wmspider.store import Store

    home = Home.find()
    if job is not None and (topic := _topic_named(home, job)) is not None:
        with Store.open(home) as store:
            status_report.show_topic(home, store, topic)
        return
    if job is not None:
        job = _known(home, job)
    elif not home.job_files():
        print(f"No jobs in {home.jobs}. `wmspider init` makes a home, and WMSPIDER_HOME names one.")
        return
    with Store.open(home) as store:
        status_report.show(home, store, job)


@commands.command()
def pages(
    job: JobName,
    reason: Annotated[
        list[str] | None, typer.Option(help="Only the pages with this reason. May be given many times.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most pages in the table.")] = 50,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print every page, as JSON Lines.")] = False,
) -> None:
    """List the pages that a job has skipped or could not read, with the reasons."""
    from wmspider.cli import status_report
    from wmspider.run.symptoms import REASONS
    from wmspider.store import Store
    from wmspider.store.crawling import unread

    reasons = reason or []
    if unknown := set(reasons) - REASONS.keys():
        raise WmspiderError(f"--reason: {min(unknown)!r} is none of {', '.join(REASONS)}")
    home = Home.find()
    job = _known(home, job)
    with Store.open(home) as store:
        if not jsonl:
            status_report.show_pages(store, job, reasons, limit)
            return
        before = None
        while batch := unread.listed(store, job, reasons, 1000, before):
            print("\n".join(json.dumps(page.as_json(), ensure_ascii=False) for page in batch))
            before = batch[-1].id


@commands.command()
def export(
    job: JobName,
    output: Output = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format", "-f", help="csv, xlsx, jsonl or html. By default the file's ending, or csv."
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    separator: Annotated[
        str, typer.Option(help="Between CSV cells. Where decimals have a comma, Excel wants ';'.")
    ] = ",",
    role: Annotated[
        list[str] | None,
        typer.Option(help="Only title, lead, body, caption, comment, teaser or furniture. May be repeated."),
    ] = None,
    outlet: Annotated[str | None, typer.Option(help="Only this outlet's articles.")] = None,
    author: Annotated[str, typer.Option(help="Only articles by this author.")] = "",
) -> None:
    """Write a job's stored mentions, oldest first, as CSV, XLSX, JSON Lines or an HTML report."""
    from wmspider.reports import export as writer
    from wmspider.reports.about import About
    from wmspider.scheduler.catalog import job_files
    from wmspider.store import Store
    from wmspider.store.findings import mentions

    form = form.lower() if form else _ENDINGS.get(output.suffix.lower()) if output else "csv"
    if form is None or form not in writer.FORMATS:
        raise WmspiderError(
            "the format must be csv, xlsx, jsonl or html: give --format, or a file with that ending"
        )
    separator = separator_of(separator)
    roles = ",".join(role or ()).lower().replace(",", " ").split()
    if not set(roles) <= set(mentions.ROLES):
        raise WmspiderError(f"--role must be one of {', '.join(mentions.ROLES)}")
    home = Home.find()
    job = _known(home, job)
    zone = _zone(home, job)
    start, end = period(since, until, zone)
    title = f"Mentions: {job}" + _period(start, end, zone)
    with Store.open(home) as store:
        wanted = mentions.Filter(job, start, end, roles=roles, outlet=outlet, author=author)
        found = mentions.every(store, wanted, oldest_first=True)
        about = About(wanted, [file.job for file in job_files(home).values() if file.job])
        chunks = writer.export(form, found, title=title, zone=zone, about=about, separator=separator)
        write_chunks(chunks, output)


@commands.command("test-alert")
def test_alert(job: Owner) -> None:
    """Send a made-up alert to each recipient of a job or a topic. Nothing is stored."""
    from wmspider.alerts import check_alarm, redaction
    from wmspider.alerts.trial import send_trial

    home = Home.find()
    loaded = _owner(home, job)
    redaction.install(loaded, home)
    check_alarm(loaded, home)
    outcomes = send_trial(home, loaded)
    if not outcomes:
        cause = "alerts nobody: add email, location or notify under [alarm]"
        raise WmspiderError(f"the {type(loaded).__name__.lower()} {cause}", path=loaded.path)
    for label, error in outcomes:
        mark = typer.style("failed", fg="red") if error else typer.style("ok    ", fg="green")
        typer.echo(f"{mark}  {label}" + (f": {error}" if error else ""))
    raise typer.Exit(int(any(error for _, error in outcomes)))


@commands.command()
def retry(job: Owner) -> None:
    """Try the failed and waiting alerts of a job or a topic again, now. Digests keep their time."""
    from wmspider.alerts import Audience, deliver, redaction
    from wmspider.store import Store
    from wmspider.store.delivery import outbox

    home = Home.find()
    loaded = _owner(home, job)
    key = Audience.of(loaded).key
    redaction.install(loaded, home)
    with Store.open(home) as store:
        outbox.retry(store, key)
        result = deliver(store, home, loaded, final=True)
        left = outbox.backlog(store, key).get(key, outbox.Backlog())
    print(f"Alerts: {result.sent:,} sent, {result.waiting:,} waiting, {result.failed:,} failed.")
    for error in result.errors or ([left.error] if left.error else []):
        print(error, file=sys.stderr)
    raise typer.Exit(int(bool(result.errors or result.failed)))


def _topic_named(home: Home, name: str) -> str | None:
    """The topic that the name stands for: `topics/NAME`, or a name that no job has."""
    folder, _, stem = name.removesuffix(".toml").rpartition("/")
    if folder.endswith(("topics", "topic")) or (name in home.topic_files() and name not in home.job_files()):
        return stem
    return None


def _owner(home: Home, name: str) -> File:
    from wmspider.job import load_job
    from wmspider.job.topic import load_topic

    topic = _topic_named(home, name)
    return load_job(home, name) if topic is None else load_topic(home, topic)


def _known(home: Home, name: str) -> str:
    """The job's name. Its file may be broken, or deleted while its mentions are still stored."""
    from wmspider.job import load_job
    from wmspider.store import Store
    from wmspider.store.crawling import runs

    if name in home.job_files():
        return name
    if home.database_url or home.var.is_dir():
        with Store.open(home) as store:
            if name in runs.job_states(store):
                return name
    return load_job(home, name).name


def _zone(home: Home, name: str) -> tzinfo:
    from tzlocal import get_localzone

    from wmspider.job import load_job

    try:
        return load_job(home, name).zone
    except WmspiderError:
        return get_localzone()


def _period(start: float | None, end: float | None, zone: tzinfo) -> str:
    first = "" if start is None else f" from {datetime.fromtimestamp(start, zone):%Y-%m-%d}"
    last = "" if end is None else f" to {datetime.fromtimestamp(end - 1, zone):%Y-%m-%d}"
    return f",{first}{last}" if first or last else ""
