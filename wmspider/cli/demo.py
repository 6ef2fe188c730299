"""The demo: real runs against a site and a mail server on this machine."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tomllib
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
    """Run a small clipping agency on three news sites on this machine. Nothing leaves the machine."""
    from wmspider.demo import JOB, stage

    with stage(folder) as demo:
        _keep_to(demo)
        for site in demo.sites.values():
            print(f"{site.name} is at {site.url}")
        print(f"A mail server is at {demo.postbox.url}")
        if serve:
            print(f"News comes every {_PUBLISH_EVERY} seconds. Mail goes to {demo.postbox.folder}.")
            demo.keep_publishing(_PUBLISH_EVERY)
            serving.serve(port=port)
            return
        _heading("The first run. Each outlet is read once, for all the topics.")
        _crawl(demo, list(demo.sites), "first")
        _show_clips(demo)
        _heading("A job may also look for something itself. A headline on every page is reported once.")
        _show_mentions(demo, "first")
        title, retracting = demo.publish().title, demo.retract()
        _heading(f'The second run. {demo.sites[JOB].name} has published "{title}".')
        _crawl(demo, [JOB, retracting], "second")
        _show_mentions(demo, "second")
        _heading(f"{demo.sites[retracting].name} has edited one article and deleted another.")
        _show_changes(demo)
    _heading("What the runs left")
    print(f"  Mail             {folder / 'mail'} ({len(demo.postbox.subjects)} messages, as .eml and .html)")
    print(f"  Saved pages      {folder / 'saved'}")
    print(f"  Feeds            {folder / 'feeds'}")
    print(f"  Jobs and topics  {folder / 'jobs'}")
    print(f"In {folder}, try `wmspider clips banka` or `wmspider find 'kredit*' --language sr`.")
    print("`wmspider demo --serve` shows the same in the control centre.")


def _keep_to(demo: Stage) -> None:
    """The user's own database, mail server, nodes and proxy play no part in the demo."""
    from wmspider.scheduler.environment import run_environment

    for name in [name for name in os.environ if name.startswith("WMSPIDER_")]:
        del os.environ[name]
    os.environ.update(run_environment(demo.home), no_proxy="127.0.0.1")


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)
    sys.stdout.flush()


def _crawl(demo: Stage, jobs: list[str], name: str) -> None:
    from wmspider.demo import JOB

    for job in jobs:
        feed = f"feeds/{name}.jsonl" if job == JOB else f"feeds/{name}-{job}.jsonl"
        run = subprocess.run(
            [sys.executable, "-m", "scrapy", "crawl", "monitor", "-a", f"job={job}", "-O", feed],
            cwd=demo.home.path,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if run.returncode:
            raise WmspiderError(f"the demo's crawl failed:\n{run.stderr.strip()}")
        print(run.stderr.strip().splitlines()[-1], flush=True)


def _show_mentions(demo: Stage, name: str) -> None:
    items = map(json.loads, (demo.home.path / f"feeds/{name}.jsonl").read_bytes().splitlines())
    lines = (
        concordance.Line(item["url"], mention["left"], mention["match"], mention["right"])
        for item in items
        for mention in item.get("mentions", ())
    )
    for text in concordance.rendered(lines, min(40, concordance.default_context()), sources="above"):
        print(text)


def _show_clips(demo: Stage) -> None:
    from wmspider.demo import TOPICS
    from wmspider.store import Store
    from wmspider.store.clips import reading

    with Store.open(demo.home) as store:
        for topic, text in TOPICS.items():
            _heading(f"The topic {topic}: {tomllib.loads(text)['boolean']}")
            stories: dict[int, list[reading.Clip]] = {}
            for clip in reading.every(store, reading.Filter([topic]), oldest_first=True):
                stories.setdefault(clip.story_id, []).append(clip)
            for first, *reprints in stories.values():
                print(f"  {first.outlet}: {first.title}")
                mention = first.mentions[-1]
                print("     ", mention.sentence.replace(mention.match, f"[{mention.match}]", 1))
                for clip in reprints:
                    print(f"      reprinted by {clip.outlet}: {clip.title}")


def _show_changes(demo: Stage) -> None:
    from wmspider.store import Store
    from wmspider.store.clips import changes, reading

    with Store.open(demo.home) as store:
        for clip in reading.every(store, reading.Filter(["banka"]), oldest_first=True):
            for change in changes.of_clip(store, clip.id):
                print(f"  {clip.title}: {change.kind}. `wmspider evidence {clip.id}` has the copy.")
                for old, new in change.sentences:
                    print(f"      was: {old}\n      now: {new}")
