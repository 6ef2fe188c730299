"""Uploaded graphs, dictionaries and alphabets.

Files sent together get a folder named after their content. Nothing is ever overwritten, so a graph
that was checked cannot be changed afterwards by uploading one of its subgraphs.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.web.editor.fields import UPLOADS
from wmspider.web.language import _

MAX_BYTES = 100_000_000
_NAME = re.compile(r"\w[\w .,()+-]{0,99}")


def endings(field: str) -> tuple[str, ...]:
    return (*UPLOADS[field], ".inf") if ".bin" in UPLOADS[field] else UPLOADS[field]


def keep(home: Home, field: str, files: Sequence[FileStorage]) -> list[str]:
    """Store the files. Returns the paths, from the home, of those that a job names."""
    names = [re.split(r"[/\\]", file.filename or "")[-1] for file in files]
    for name in names:
        if not _NAME.fullmatch(name):
            raise WmspiderError(
                _("Rename {name}: use up to 100 letters, digits and spaces.", name=name[:100])
            )
        if Path(name).suffix.lower() not in endings(field):
            raise WmspiderError(
                _("The file's name must end in one of: {endings}.", endings=", ".join(endings(field)))
            )
    uploads = home.jobs / "uploads"
    try:
        if not uploads.resolve().is_relative_to(home.path.resolve()):
            raise WmspiderError(_("A path given here must stay inside the home, {home}.", home=home.path))
        uploads.mkdir(parents=True, exist_ok=True)
        folder = _store(uploads, dict(zip(names, files, strict=True)))
    except OSError as error:
        raise WmspiderError(f"cannot be written: {error.strerror}", path=uploads) from None
    return [f"jobs/uploads/{folder}/{name}" for name in names if Path(name).suffix.lower() in UPLOADS[field]]


def _store(uploads: Path, files: dict[str, FileStorage]) -> str:
    content = hashlib.sha256()
    with tempfile.TemporaryDirectory(prefix=".", dir=uploads) as scratch:
        draft = Path(scratch, "files")
        draft.mkdir()
        for name, file in sorted(files.items()):
            with (draft / name).open("w+b") as stored:
                shutil.copyfileobj(file.stream, stored)
                stored.seek(0)
                content.update(name.encode() + b"\0" + hashlib.file_digest(stored, "sha256").digest())
        folder = content.hexdigest()[:10]
        if not (uploads / folder).exists():
            os.rename(draft, uploads / folder)
    return folder
