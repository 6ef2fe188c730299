"""The demo: real runs against a site and a mail server on this machine."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wmspider.cli import concordance
from wmspider.cli import serve as serving
from wmspider.errors import WmspiderError

if TYPE_CHECKING:
    from wmspider.demo import Stage

commands = typer.Typer()
_PUBLISH_EVERY = 20


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The demo's home.")] = Path("wmspider-demo"),
    serve: Annotated[
        bool, typer.Option("--serve", help="Open the control centre, while the site keeps publishing.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The control centre's port.")] = 8080,
) -> None:
    """Watch a small Serbian news site that runs on this machine. Nothing leaves the machine."""
    from wmspider.demo import JOB, stage

    with stage(folder) as demo:
        _keep_to(demo)
        print(f"A news site is at {demo.site.url} and a mail server at {demo.postbox.url}.")
        if serve:
            print(f"The site publishes every {_PUBLISH_EVERY} seconds. Mail goes to {demo.postbox.folder}.")
            demo.site.keep_publishing(_PUBLISH_EVERY)
            serving.serve(port=port)
            return
        print("The job looks for Boris Tadić and the president of Serbia, in any form and either script.")
        _crawl(demo, "The first run. A headline stands on every page, and is reported once.", "first")
        title = demo.site.publish().title
        _crawl(demo, f'The second run. The site has published "{title}".', "second")
    typer.secho("\nWhat the runs left", bold=True)
    print(f"  Mail         {folder / 'mail'} ({len(demo.postbox.subjects)} messages, as .eml and .html)")
    print(f"  Saved pages  {folder / 'saved'}")
    print(f"  Feeds        {folder / 'feeds'}")
    print(f"  The job      {folder / 'jobs' / JOB}.toml")
    print("`wmspider demo --serve` shows the same in the control centre.")


def _keep_to(demo: Stage) -> None:
    """The user's own database, mail server, nodes and proxy play no part in the demo."""
    from wmspider.scheduler.environment import run_environment

    for name in [name for name in os.environ if name.startswith("WMSPIDER_")]:
        del os.environ[name]
    os.environ.update(run_environment(demo.home), no_proxy="127.0.0.1")


def _crawl(demo: Stage, heading: str, name: str) -> None:
    from wmspider.demo import JOB

    typer.secho(f"\n{heading}", bold=True)
    sys.stdout.flush()
    command = ["scrapy", "crawl", "monitor", "-a", f"job={JOB}", "-O", f"feeds/{name}.jsonl"]
    run = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=demo.home.path,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if run.returncode:
        raise WmspiderError(f"the demo's crawl failed:\n{run.stderr.strip()}")
    items = map(json.loads, (demo.home.path / command[-1]).read_bytes().splitlines())
    lines = (
        concordance.Line(item["url"], mention["left"], mention["match"], mention["right"])
        for item in items
        for mention in item["mentions"]
    )
    for text in concordance.rendered(lines, min(40, concordance.default_context()), sources="above"):
        print(text)
    print(run.stderr.strip().splitlines()[-1])
