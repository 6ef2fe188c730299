"""Uploaded graphs, dictionaries and alphabets.

Files sent together get a folder named after their content. Nothing is ever overwritten, so a graph
that was checked cannot be changed afterwards by uploading one of its subgraphs.
"""

from __future__ import annotations

import hashlib
import io
import os
import re
import shutil
import tempfile
import time
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from werkzeug.datastructures import FileStorage

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.web.editor.fields import UPLOADS
from wmspider.web.i18n import _

MAX_BYTES = 100_000_000
MAX_FILES = 5000
_KEPT_UNUSED = 30 * 86400
_DEEPEST = 12
_NAME = re.compile(r"[^.\s\x00-\x1f][^\x00-\x1f]{0,99}")
_FOLDER = re.compile(r"[0-9a-f]{10}")


def endings(field: str) -> tuple[str, ...]:
    return (*UPLOADS[field], ".inf") if ".bin" in UPLOADS[field] else UPLOADS[field]


def keep(home: Home, field: str, files: Sequence[FileStorage], tree: Sequence[FileStorage] = ()) -> list[str]:
    """Store the files. Returns the paths, from the home, of those that a job names.

    `tree` is a whole folder, sent with its files' paths. If the first of `files` is in it, they all go
    where that one lies; otherwise they go beside the folder.
    """
    places = {place: file for file in tree if _is_wanted(place := _place(file), field)}
    if tree and not places:
        raise WmspiderError(_("That folder holds no graphs."))
    beside = _folder_of(files[0], places)
    named = {beside / _place(file).name: file for file in files}
    places |= named
    for place in places:
        _check(place, field)
    uploads = home.jobs / "uploads"
    try:
        if not uploads.resolve().is_relative_to(home.path.resolve()):
            raise WmspiderError(_("A path given here must stay inside the home, {home}.", home=home.path))
        uploads.mkdir(parents=True, exist_ok=True)
        folder = _store(uploads, places)
    except OSError as error:
        raise WmspiderError(
            Message("cannot be written: {cause}", cause=error.strerror), path=uploads
        ) from None
    sweep(home)
    return [f"jobs/uploads/{folder}/{place}" for place in named if place.suffix.lower() in UPLOADS[field]]


def earlier(home: Home, graph: str) -> list[FileStorage]:
    """A graph that was uploaded before, then those beside it, to be kept again with more subgraphs."""
    uploads, path = (home.path.resolve() / "jobs" / "uploads"), home.path / graph
    with suppress(OSError, RuntimeError, ValueError):
        if path.resolve().is_relative_to(uploads) and path.is_file():
            beside = [each for each in path.parent.iterdir() if _is_wanted(PurePosixPath(each.name), "graph")]
            files = dict.fromkeys([path, *(each for each in beside if not each.is_symlink())])
            return [FileStorage(io.BytesIO(each.read_bytes()), each.name) for each in files]
    return []


def sweep(home: Home) -> None:
    """Remove what no job has named for 30 days. A folder's time is when a sweep last found it in use.

    Call it before a job's file is changed or deleted, so that the 30 days count from then.
    """
    # While any job's file cannot be read, nothing is known to be unused.
    with suppress(OSError, WmspiderError):
        folders = [each for each in (home.jobs / "uploads").iterdir() if _FOLDER.fullmatch(each.name)]
        written = "".join(map(syntax.read_text, home.job_files().values()))
        for folder in folders:
            if folder.name in written:
                os.utime(folder)
            elif folder.stat().st_mtime < time.time() - _KEPT_UNUSED:
                shutil.rmtree(folder, ignore_errors=True)


def _place(file: FileStorage) -> PurePosixPath:
    """In NFC, as a job's file will spell it; macOS sends ć as two characters."""
    return PurePosixPath(unicodedata.normalize("NFC", file.filename or "").replace("\\", "/").lstrip("/"))


def _is_wanted(place: PurePosixPath, field: str) -> bool:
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


def _digest(file: FileStorage) -> bytes:
    content = hashlib.sha256()
    while block := file.stream.read(1 << 20):
        content.update(block)
    file.stream.seek(0)
    return content.digest()


def _folder_of(main: FileStorage, tree: dict[PurePosixPath, FileStorage]) -> PurePosixPath:
    name = _place(main).name
    same = [place for place, file in tree.items() if place.name == name and _digest(file) == _digest(main)]
    if len(same) > 1:
        raise WmspiderError(_("That folder holds {name} more than once. Choose a smaller one.", name=name))
    return same[0].parent if same else PurePosixPath()


def _store(uploads: Path, files: dict[PurePosixPath, FileStorage]) -> str:
    content = hashlib.sha256()
    with tempfile.TemporaryDirectory(prefix=".", dir=uploads) as scratch:
        draft = Path(scratch, "files")
        for place, file in sorted(files.items()):
            content.update(bytes(place) + b"\0" + _digest(file))
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            file.save(draft / place)
        folder = content.hexdigest()[:10]
        if not (uploads / folder).exists():
            os.rename(draft, uploads / folder)
        os.utime(uploads / folder)
    return folder
