"""Files that commands write."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from wmspider.errors import WmspiderError

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="The file to write. By default, standard output.")
]


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding, "replace"))
    except OSError as error:
        raise WmspiderError(f"cannot be written: {error.strerror}", path=path) from None


def write_chunks(chunks: Iterable[bytes], path: Path | None) -> None:
    """A file is replaced only once the new one is whole."""
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    special = path.is_symlink() or (path.exists() and not path.is_file())
    draft = path if special else path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        if not special:
            draft.replace(path)
    except OSError as error:
        raise WmspiderError(f"cannot be written: {error.strerror}", path=path) from None
    finally:
        if not special and os.path.exists(draft):
            draft.unlink()
    print(f"Wrote {path}", file=sys.stderr)


def separator_of(written: str) -> str:
    """The value of `--separator`."""
    separator = "\t" if written in ("tab", "\\t") else written
    if separator not in (",", ";", "\t", "|"):
        raise WmspiderError("--separator must be , or ; or | or tab")
    return separator
