"""A clip's evidence: its copies, and what has become of its article."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from wmspider.errors import WmspiderError
from wmspider.home import Home

commands = typer.Typer()


@commands.command()
def evidence(
    clip_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**62, help="The clip's id.")],
    folder: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Save the copies in this folder.")
    ] = None,
) -> None:
    """Show a clip's copy, with its time and SHA-256, and how its article has changed since."""
    from wmspider.store import Store
    from wmspider.store.clips import changes, reading
    from wmspider.store.findings import mentions
    from wmspider.text.diff import marked_diff
    from wmspider.text.times import iso

    def show_copy(digest: str) -> None:
        print(f"  SHA-256 {digest}")
        if folder and (copy := mentions.copy(store, digest)):
            path = folder / f"{digest}{copy.extension}"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(copy.body)
            except OSError as error:
                raise WmspiderError(f"cannot be written: {error.strerror}", path=path) from None
            print(f"  saved as {path}")

    with Store.open(Home.find()) as store:
        if not (found := reading.by_id(store, [clip_id])):
            raise WmspiderError(f"no clip {clip_id}; `wmspider clips TOPIC` lists them")
        clip = found[0]
        print(f"{clip.title}\n{clip.url}\n{clip.outlet}; clip {clip.id} of {clip.topic}; {clip.status}\n")
        for page in reading.copies_of(store, clip):
            print(iso(page.copied_at), "copied from", page.copy_url or "the archive's text")
            show_copy(page.copy)
        for change in changes.of_clip(store, clip.id):
            print(f"{iso(change.at)} {change.kind}" + (f": {change.cause}" if change.cause else ""))
            if change.copy:
                show_copy(change.copy)
            for old, new in change.sentences:
                print(f"  {marked_diff(old, new or '')}")
