"""Making a home, and checking its jobs and topics."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from wmspider.cli.writing import write_text
from wmspider.errors import WmspiderError
from wmspider.home import Home

commands = typer.Typer()

_SCRAPY_CFG = "[settings]\ndefault = wmspider.settings\n"
_EXAMPLE = """\
# One job a file. Copy this one, or edit it, then run `wmspider check`.
url = "https://example.org/"
language = "sr"
phrases = ["Boris Tadić", "predsednik Srbije"]  # each in any inflected form, in either script
# query = "<predsednik> <Srbija> + <Tadić>"     # or else an expression
# graph = "graphs/tadic.grf"                    # or else a Unitex graph
levels = 2        # 1 is the page above alone; 2 adds the pages that it links to
interval = "30m"
paused = true     # `wmspider resume example` hands it to the scheduler

[alarm]
location = "saved/example"
# email = "desk@example.org"  # needs WMSPIDER_SMTP_URL
"""


@commands.command()
def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default WMSPIDER_HOME, or this folder.")
    ] = None,
) -> None:
    """Make a home: a folder for jobs and their state. No file is overwritten."""
    home = Home(folder.resolve()) if folder else Home.find()
    files = {home.path / "scrapy.cfg": _SCRAPY_CFG}
    if not home.job_files():
        files[home.job_file("example")] = _EXAMPLE
    new = {path: text for path, text in files.items() if not path.exists()}
    for path, text in new.items():
        write_text(path, text)
    if not new:
        print(f"{home.path} is a home already.")
        return
    print(f"Made a home in {home.path}. In that folder:")
    print("  wmspider serve        the control centre, where you can make and run jobs")
    print("  wmspider check        validates the files in jobs/")
    print("  wmspider run NAME     one run of jobs/NAME.toml")


@commands.command()
def check(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Jobs or topics. By default, all.")
    ] = None,
) -> None:
    """Validate jobs and topics, with their graphs and dictionaries. No request is made."""
    from wmspider.job import load_job
    from wmspider.job.topic import load_topic
    from wmspider.run.preflight import check_topic, prepare
    from wmspider.search.query import Queries

    home = Home.find()
    jobs, topics, queries = list(home.job_files()), list(home.topic_files()), Queries(home)
    if names:
        stems = {name: Path(name).name.removesuffix(".toml") for name in names}
        topics = [stem for name, stem in stems.items() if stem in topics or "topics/" in name]
        jobs = [n for n, stem in stems.items() if "topics/" not in n and (stem in jobs or stem not in topics)]
    if not (jobs or topics):
        raise WmspiderError(
            f"no jobs in {home.jobs}; `wmspider init` makes a home, and WMSPIDER_HOME names one"
        )
    broken = 0
    for name, is_topic in [*((job, False) for job in jobs), *((topic, True) for topic in topics)]:
        label, paused = f"topic {name}" if is_topic else name, False
        try:
            if is_topic:
                warnings = check_topic(load_topic(home, name), home, queries)
            else:
                job = load_job(home, name)
                warnings, paused = prepare(job, home)[1], job.paused
        except WmspiderError as error:
            broken += 1
            typer.echo(f"{label}: {typer.style('broken', fg='red')}")
            sys.stdout.flush()
            typer.echo(str(error), err=True)
            continue
        typer.echo(f"{label}: {typer.style('ok', fg='green')}{', paused' if paused else ''}")
        for warning in warnings:
            typer.echo(f"  {typer.style('warning', fg='yellow')}: {warning}")
    if broken:
        raise typer.Exit(1)
