"""What is understood of a page."""

from __future__ import annotations

import gc
import json
from typing import TYPE_CHECKING, Annotated

import typer

from wmspider.cli.inputs import read_input, warn
from wmspider.cli.query import job_named
from wmspider.errors import WmspiderError

if TYPE_CHECKING:
    from wmspider.extract.article import Article

commands = typer.Typer()


@commands.command()
def article(
    sources: Annotated[list[str], typer.Argument(metavar="FILE_OR_URL...", help="Or - for standard input.")],
    job: Annotated[
        str | None, typer.Option("--job", "-j", metavar="NAME", help="Apply this job's selectors and login.")
    ] = None,
    blocks: Annotated[bool, typer.Option("--blocks", help="Add every block, with its role.")] = False,
) -> None:
    """Print the title, date, authors and text of each article, as a line of JSON."""
    from wmspider.extract.article import Article, read_article
    from wmspider.run.reading import selectors_of

    chosen, failed = job_named(job), False
    selectors = selectors_of(chosen)
    gc.set_threshold(100_000, 5, 10)  # a page makes many short-lived objects and few cycles
    for source in sources:
        try:
            document, url = read_input(source, chosen)
            row = _row(source, read_article(document, url, selectors=selectors), blocks)
        except WmspiderError as error:
            warn(str(error))
            row, failed = {**_row(source, Article(False, source), blocks), "error": str(error)}, True
        print(json.dumps(row, ensure_ascii=False))
    if failed:
        raise typer.Exit(1)


def _row(source: str, found: Article, with_blocks: bool) -> dict[str, object]:
    from wmspider.extract import normalized
    from wmspider.extract.article import Role

    row: dict[str, object] = {
        "source": source,
        "is_article": found.is_article,
        "url": found.url,
        "title": found.title,
        "published": found.published,
        "authors": found.authors,
        "text": "\n".join(found.texts(Role.LEAD, Role.BODY)),
        "comments": "\n".join(found.texts(Role.COMMENT)),
        "partial": found.partial,
        "next_page": found.next_page,
        "obstacle": found.obstacle,
    }
    if with_blocks:
        row["blocks"] = [
            {"role": role, "text": text, "target": found.targets.get(at)}
            for at, (block, role) in enumerate(zip(found.blocks, found.roles, strict=True))
            if (text := normalized(block).text)
        ]
    return row
