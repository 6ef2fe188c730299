"""Running jobs unattended, and steering them."""

from __future__ import annotations

import logging
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from wmspider.errors import WmspiderError
from wmspider.home import Home

commands = typer.Typer()

_Host = Annotated[str, typer.Option(help="The address to listen on.")]
_Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
_Parallel = Annotated[
    int | None,
    typer.Option(
        min=1, max=1000, show_default="6 for each core, at least 12", help="The most runs at once on a node."
    ),
]
_Jobs = Annotated[list[str], typer.Argument(metavar="JOB...", help="Names of files in jobs/.")]


def _log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("wmspider.scheduler").setLevel(logging.INFO)


@commands.command()
def serve(
    host: _Host = "127.0.0.1",
    port: _Port = 8080,
    parallel: _Parallel = None,
    node: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL", help='A scrapyd to crawl on, or "local". Repeat it, or set WMSPIDER_NODES.'
        ),
    ] = None,
) -> None:
    """Run every job at its interval, and open the control centre."""
    from wmspider.scheduler import service
    from wmspider.store import Store
    from wmspider.web import create_app

    home = Home.find()
    _log_to_stderr()

    def announce(url: str) -> None:
        print(f"The control centre is at {url}/ and the jobs are in {home.jobs}. Ctrl-C stops.", flush=True)

    with Store.open(home) as store:
        service.serve(
            home,
            host=host,
            port=port,
            wsgi_app=create_app(home, store, host=host, port=port),
            nodes=node or os.environ.get("WMSPIDER_NODES", "").replace(",", " ").split(),
            parallel=parallel,
            on_ready=announce,
        )


@commands.command()
def run(
    job: Annotated[str, typer.Argument(metavar="JOB", help="The name of a file in jobs/.")],
    here: Annotated[
        bool, typer.Option("--here", help="Crawl in this shell even if a scheduler is running.")
    ] = False,
) -> None:
    """Run a job now: through the scheduler if one is running, otherwise in this shell."""
    from wmspider.job import load_job
    from wmspider.scheduler import control
    from wmspider.scheduler.environment import run_environment
    from wmspider.store import Store
    from wmspider.store.cluster import schedule
    from wmspider.store.crawling import runs

    home = Home.find()
    name = load_job(home, job).name
    with Store.open(home) as store:
        if not here and schedule.leader(store):
            when = "when its present run has ended" if name in runs.active(store) else "now"
            control.run_now(store, name)
            print(f"The scheduler will run {name} {when}; `wmspider status` shows how it goes.")
            return
    os.execve(
        sys.executable,
        [sys.executable, "-m", "scrapy", "crawl", "monitor", "-a", f"job={name}"],
        run_environment(home),
    )


@commands.command()
def stop(jobs: _Jobs) -> None:
    """Stop the present run of each job. What it has found so far is kept and sent."""
    from wmspider.scheduler import control
    from wmspider.store import Store

    home = Home.find()
    with Store.open(home) as store:
        for name in _names(home, jobs):
            print(f"{name} is stopping." if control.stop(store, name) else f"{name} is not running.")


@commands.command()
def pause(jobs: _Jobs) -> None:
    """Keep the scheduler from starting each job. A run under way finishes."""
    _set_paused(jobs, True)


@commands.command()
def resume(jobs: _Jobs) -> None:
    """Let the scheduler start each job again."""
    _set_paused(jobs, False)


def _set_paused(jobs: list[str], paused: bool) -> None:
    from wmspider.scheduler import control

    home = Home.find()
    for name in _names(home, jobs):
        control.set_paused(home, name, paused)
        print(f"{name} is {'paused' if paused else 'resumed'}.")


def _names(home: Home, written: list[str]) -> list[str]:
    """Refuses them all if one is no job's name. A job that is broken passes."""
    from wmspider.job import load_job

    files = home.job_files()
    return [name if name in files else load_job(home, name).name for name in written]


@commands.command()
def node(host: _Host = "127.0.0.1", port: _Port = 6800, parallel: _Parallel = None) -> None:
    """Run a scrapyd that crawls for a scheduler on another machine."""
    from wmspider.scheduler import service

    _log_to_stderr()
    service.serve_node(
        Home.find(),
        host=host,
        port=port,
        parallel=parallel,
        on_ready=lambda url: print(f"The node is at {url}. Ctrl-C stops.", flush=True),
    )


@commands.command()
def move_store(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]", help="An empty PostgreSQL database; by default WMSPIDER_DATABASE_URL."
        ),
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="The SQLite file, if not the home's.")
    ] = None,
) -> None:
    """Copy the SQLite store to PostgreSQL, and verify the copy."""
    from wmspider.store import Store, transfer

    home = Home.find()
    target = url or home.database_url or ""
    if not target.startswith("postgres"):
        raise WmspiderError("name the new database: postgresql://USER:PASSWORD@HOST/NAME")
    if source is None:
        scheme, _, file = (home.database_url or "").partition(":///")
        source = home.path / (file if scheme.startswith("sqlite") else "var/wmspider.db")
    if not source.is_file():
        raise WmspiderError("there is no store here; name its file with --from", path=source)
    old_home = replace(home, database_url=f"sqlite:///{source.resolve()}")
    with Store.open(old_home) as old, Store(target) as new:
        counts = transfer.copy(old, new)
        print(f"Copied and verified {sum(counts.values()):,} rows, {counts['mentions']:,} of them mentions.")
        print(
            f"Set WMSPIDER_DATABASE_URL to {new.name.replace('+psycopg', '')} from now on. {source} was kept."
        )
