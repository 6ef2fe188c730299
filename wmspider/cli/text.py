"""What a crawl would search."""

from __future__ import annotations

from typing import Annotated

import typer

from wmspider.cli.concordance import printable
from wmspider.cli.inputs import read_source
from wmspider.cli.query import job_named

commands = typer.Typer()


@commands.command()
def text(
    source: Annotated[str, typer.Argument(metavar="FILE_OR_URL", help="Or - for standard input.")],
    job: Annotated[
        str | None, typer.Option("--job", "-j", metavar="NAME", help="Apply this job's selectors and login.")
    ] = None,
) -> None:
    """Print the text that would be searched, a block a line."""
    for block in read_source(source, job_named(job)).texts:
        print(printable(block))
