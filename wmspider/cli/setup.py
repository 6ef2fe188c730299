"""Making a home, and checking its jobs."""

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
    jobs: Annotated[list[str] | None, typer.Argument(metavar="[JOB]...", help="By default, all.")] = None,
) -> None:
    """Validate jobs, with their graphs and dictionaries. No request is made."""
    from wmspider.job import load_job
    from wmspider.run.preflight import prepare

    home = Home.find()
    names = jobs or list(home.job_files())
    if not names:
        raise WmspiderError(
            f"no jobs in {home.jobs}; `wmspider init` makes a home, and WMSPIDER_HOME names one"
        )
    broken = 0
    for name in names:
        try:
            job = load_job(home, name)
            _, warnings = prepare(job, home)
        except WmspiderError as error:
            broken += 1
            typer.echo(f"{name}: {typer.style('broken', fg='red')}")
            sys.stdout.flush()
            typer.echo(str(error), err=True)
            continue
        typer.echo(f"{name}: {typer.style('ok', fg='green')}{', paused' if job.paused else ''}")
        for warning in warnings:
            typer.echo(f"  {typer.style('warning', fg='yellow')}: {warning}")
    if broken:
        raise typer.Exit(1)
