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
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path, PurePosixPath

from werkzeug.datastructures import FileStorage

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import editing, syntax
from wmspider.web.editor.fields import UPLOADS
from wmspider.web.i18n import _

Content = Path | FileStorage
MAX_BYTES = 100_000_000
MAX_FILES = 5000
_KEPT_UNUSED = 30 * 86400
_EDITED = ".edited"
_DEEPEST = 12
_NAME = re.compile(r"[^.\s\x00-\x1f][^\x00-\x1f]{0,99}")
_FOLDER = re.compile(r"[0-9a-f]{10}")


def endings(field: str) -> tuple[str, ...]:
    return (*UPLOADS[field], ".inf") if ".bin" in UPLOADS[field] else UPLOADS[field]


def keep(home: Home, field: str, files: Mapping[PurePosixPath, Content]) -> str:
    """Store the files under these paths. Returns their folder, from the home."""
    for place in files:
        _check(place, field)
    uploads = home.jobs / "uploads"
    try:
        if not uploads.resolve().is_relative_to(home.path.resolve()):
            raise WmspiderError(_("A path given here must stay inside the home, {home}.", home=home.path))
        uploads.mkdir(parents=True, exist_ok=True)
        folder = _store(uploads, files)
    except OSError as error:
        raise WmspiderError(
            Message("cannot be written: {cause}", cause=error.strerror), path=uploads
        ) from None
    sweep(home)
    return f"jobs/uploads/{folder}"


def folder_of(home: Home, path: Path) -> Path | None:
    """The upload that holds a file."""
    uploads = (each for each in path.parents if each.parent == home.jobs / "uploads")
    return next((each for each in uploads if _FOLDER.fullmatch(each.name)), None)


def mark_edited(home: Home, path: Path) -> None:
    """Call it before changing a file. Its upload, if any, is then never swept nor used for another."""
    uploads = (home.jobs / "uploads").resolve()
    for folder in (each for each in path.parents if each.parent == uploads):
        editing.write_bytes(folder / _EDITED, b"")


def sweep(home: Home) -> None:
    """Remove what no job or topic has named for 30 days. A folder's time is when a sweep last saw it used.

    Call it before a job's file is changed or deleted, so that the 30 days count from then.
    """
    # While any file cannot be read, nothing is known to be unused.
    with suppress(OSError, WmspiderError):
        folders = [each for each in (home.jobs / "uploads").iterdir() if _FOLDER.fullmatch(each.name)]
        files = [*home.job_files().values(), *home.topic_files().values()]
        written = "".join(map(syntax.read_text, files))
        for folder in folders:
            if folder.name in written or (folder / _EDITED).exists():
                os.utime(folder)
            elif folder.stat().st_mtime < time.time() - _KEPT_UNUSED:
                shutil.rmtree(folder, ignore_errors=True)


def place_of(file: FileStorage) -> PurePosixPath:
    """In NFC, as a job's file will spell it; macOS sends ć as two characters."""
    return PurePosixPath(unicodedata.normalize("NFC", file.filename or "").replace("\\", "/").lstrip("/"))


def is_wanted(place: PurePosixPath, field: str) -> bool:
    return place.suffix.lower() in endings(field) and not any(part[0] == "." for part in place.parts)


def _check(place: PurePosixPath, field: str) -> None:
    usable = all(_NAME.fullmatch(part) and len(part.encode(errors="replace")) < 250 for part in place.parts)
    if not usable or len(place.parts) > _DEEPEST:
        raise WmspiderError(
            _("Rename {name}: use up to 100 letters, digits and spaces.", name=str(place)[-100:])
        )
    if place.suffix.lower() not in endings(field):
        raise WmspiderError(
            _("The file's name must end in one of: {endings}.", endings=", ".join(endings(field)))
        )


def blocks(file: Content) -> Iterator[bytes]:
    with file.open("rb") if isinstance(file, Path) else nullcontext(file.stream) as stream:
        stream.seek(0)
        while block := stream.read(1 << 20):
            yield block


def digest(file: Content) -> bytes:
    content = hashlib.sha256()
    for block in blocks(file):
        content.update(block)
    return content.digest()


def _store(uploads: Path, files: Mapping[PurePosixPath, Content]) -> str:
    content = hashlib.sha256()
    with tempfile.TemporaryDirectory(prefix=".", dir=uploads) as scratch:
        draft = Path(scratch, "files")
        for place, file in sorted(files.items()):
            content.update(bytes(place) + b"\0" + digest(file))
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            with (draft / place).open("wb") as copy:
                copy.writelines(blocks(file))
        while (uploads / (folder := content.hexdigest()[:10]) / _EDITED).exists():
            content.update(b".")
        if not (uploads / folder).exists():
            os.rename(draft, uploads / folder)
        os.utime(uploads / folder)
    return folder
