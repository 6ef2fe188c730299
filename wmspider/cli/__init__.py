"""The `wmspider` command. Each module holds a few commands and imports heavy parts inside them."""

from __future__ import annotations

import io
import sys

import typer

from wmspider import __version__
from wmspider.cli import (
    article,
    clips,
    demo,
    dictionaries,
    evidence,
    find,
    locate,
    reports,
    serve,
    setup,
    text,
    users,
)
from wmspider.errors import WmspiderError

app = typer.Typer(
    help="A web monitor that understands language: every mention, once, and never lost.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _module in (
    demo,
    setup,
    serve,
    reports,
    clips,
    evidence,
    find,
    locate,
    text,
    article,
    dictionaries,
    users,
):
    app.add_typer(_module.commands)


def _show_version(asked: bool) -> None:
    if asked:
        from wmspider.compiled import IS_COMPILED

        print(f"wmspider {__version__} ({'compiled' if IS_COMPILED else 'uncompiled'} engine)")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version and exit."
    ),
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Output is UTF-8 whatever the machine's locale says.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="wmspider")
    except WmspiderError as error:
        sys.exit(f"wmspider: {error}")
