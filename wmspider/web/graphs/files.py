"""The graphs of a home: which there are, opening and saving them, and their earlier versions."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from wmspider.errors import WmspiderError
from wmspider.fst import GraphError
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import Malformed
from wmspider.fst.files import Files
from wmspider.fst.notation.grf import GraphLoader
from wmspider.fst.notation.grf_file import BLANK, DrawnBox, GrfFile, as_stored, as_typed
from wmspider.job import editing
from wmspider.web.context import centre
from wmspider.web.editor import rules, uploads
from wmspider.web.graphs.users import calls_in
from wmspider.web.i18n import _

MAX_BYTES = 2_000_000
MAX_BOXES = 5000
KEPT_VERSIONS = 50
_NAME = re.compile(r'[^.\s\x00-\x1f\\:*?"<>|+](?:[^\x00-\x1f\\:*?"<>|+]{0,98}[^\x00-\x20\\:*?"<>|+])?')
_Coordinate = Annotated[int, Field(gt=-(10**9), lt=10**9)]


class Box(BaseModel):
    """As the browser has it: `text` is as it is typed."""

    text: str
    x: _Coordinate = 0
    y: _Coordinate = 0
    links: tuple[Annotated[int, Field(ge=0)], ...] = ()


def root() -> Path:
    return centre().home.path.resolve()


def name_of(path: Path | str) -> str:
    """How the browser names a file: by its real path from the home."""
    return Path(os.path.relpath(os.path.realpath(path), root())).as_posix()


def _fault(path: Path) -> str | None:
    return rules.path_fault("graph", path, centre().home, None)


def allowed(name: str | Path) -> Path:
    """The .grf file that the browser names. Raises WmspiderError if it may not be opened or made."""
    path = root() / name
    if fault := _fault(path):
        raise WmspiderError(fault)
    if (path := path.resolve()).suffix.lower() != ".grf":
        raise WmspiderError(_("{name} is compiled. Only a .grf file can be edited.", name=path.name))
    new = [each.name for each in (path, *path.parents) if not os.path.lexists(each)]
    if not all(_NAME.fullmatch(part) and len(part.encode(errors="replace")) < 250 for part in new):
        raise WmspiderError(_("A graph's name is up to 100 letters, digits, spaces, dots and hyphens."))
    return path


def listed(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if not _fault(Path(parent, each, "any.grf")))
        graphs = (name for name in names if name.lower().endswith(".grf") and name[0] != ".")
        yield from (Path(parent, name) for name in sorted(graphs, key=str.casefold))


def _loader() -> GraphLoader:
    return GraphLoader(Files(root()), Alphabet(), None)


def called(name: str, caller: Path) -> Path:
    """The file that a call reads, or else the one that it would read."""
    try:
        with suppress(Malformed):
            return allowed(_loader().resolve(name, caller.parent))
        return allowed(_loader().called_path(name, caller.parent))
    except Malformed as cause:
        raise WmspiderError(str(cause)) from None


def read(path: Path) -> tuple[GrfFile, str]:
    """The file and its digest. One that does not exist is blank."""
    if not os.path.exists(path):
        return GrfFile(BLANK.encode(), path), editing.ABSENT
    if path.stat().st_size <= MAX_BYTES:
        data = Files().read_bytes(path, GraphError)
        if len((file := GrfFile(data, path)).boxes) <= MAX_BOXES:
            return file, hashlib.sha256(data).hexdigest()
    raise _too_large()


def _too_large() -> WmspiderError:
    return WmspiderError(
        _("The editor takes graphs of up to 2 MB and 5,000 boxes. Split this one into subgraphs.")
    )


def typed(file: GrfFile) -> list[dict[str, object]]:
    return [
        {"text": as_typed(content), "x": x, "y": y, "links": links} for content, x, y, links in file.boxes
    ]


def redrawn(file: GrfFile, boxes: Sequence[Box]) -> list[DrawnBox]:
    """A text that the file has already keeps its spelling there."""
    if len(boxes) > MAX_BOXES:
        raise _too_large()
    if len(boxes) < 2 or any(link >= len(boxes) for box in boxes for link in box.links):
        raise WmspiderError(_("The value of {name} is not valid.", name="boxes"))
    spelt = {as_typed(box.content): box.content for box in file.boxes}
    return [DrawnBox(spelt.get(box.text) or as_stored(box.text), box.x, box.y, box.links) for box in boxes]


def content_for(path: Path, file: GrfFile, boxes: Sequence[DrawnBox]) -> bytes:
    """What saving would write. A job would follow a call, so no new one may lead out of the home."""
    for name in calls_in(boxes) - calls_in(file.boxes):
        if name.startswith(":"):  # a job may name any repository
            is_outside = ".." in re.split(r"[:\\/]", name) or "/" in name
        else:
            is_outside = bool(_fault(_loader().called_path(name, path.parent)))
        if is_outside:
            raise WmspiderError(
                _("The call :{name} leads out of the folders that graphs may use.", name=name)
            )
    if len(data := file.with_boxes(boxes)) > MAX_BYTES:
        raise _too_large()
    return data


def save(path: Path, data: bytes, digest: str) -> None:
    """Raises EditConflict unless the file still has `digest`. What it held becomes an earlier version."""
    if digest != editing.ABSENT:
        before = Files().read_bytes(path, GraphError)
        if before == data:
            return
        editing.write_bytes(
            _versions_folder(path) / f"{time.time_ns()}-{int(path.stat().st_mtime)}.grf", before
        )
    uploads.mark_edited(centre().home, path)
    editing.write_bytes(path, data, digest)
    for old in versions(path)[KEPT_VERSIONS:]:
        old.unlink(missing_ok=True)


def _versions_folder(path: Path) -> Path:
    return centre().home.var / "graphs" / name_of(path)


def versions(path: Path) -> list[Path]:
    """Newest first."""
    return sorted(_versions_folder(path).glob("[0-9]*-[0-9]*.grf"), reverse=True)


def saved_at(version: Path) -> float:
    return float(version.stem.partition("-")[2])
