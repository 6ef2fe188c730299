"""The files that a field names, as a list in which each can be replaced or removed."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from flask import request
from werkzeug.datastructures import FileStorage

from wmspider.errors import WmspiderError
from wmspider.text.decoding import decode_text
from wmspider.web.context import centre
from wmspider.web.editor import rules, uploads
from wmspider.web.editor.fields import FIELDS, UPLOADS
from wmspider.web.editor.uploads import Content, place_of
from wmspider.web.i18n import _

_CALL = re.compile(r'(?<=["+]):([^"+/\n]+?)(?:\.grf|\.fst2)?(?=["+])')


class Row(NamedTuple):
    """`key` names the file in the form's inputs. A file that is not main is a subgraph or an .inf."""

    key: str
    name: str
    is_main: bool


@dataclass(slots=True)
class _Bundle:
    """A file that the field names on `line`, with those that go with it. They are stored together."""

    line: str
    main: PurePosixPath
    files: dict[PurePosixPath, Content] = field(default_factory=dict)
    is_changed: bool = False

    def key(self, place: PurePosixPath) -> str:
        return f"{self.line}|{place}"

    def put(self, place: PurePosixPath, file: FileStorage) -> None:
        """In place of `place`. The file keeps its own ending, so that a .grf can give way to an .fst2."""
        new = place.with_suffix(place_of(file).suffix)
        if place == self.main:
            self.main = new
            self.files.pop(place.with_suffix(".inf"), None)  # it fits only the .bin that it was made with
        self.files.pop(place, None)
        self.files[new], self.is_changed = file, True

    def needed(self) -> list[PurePosixPath]:
        """The main file, then those that it needs, whether they are here or missing."""
        found = [self.main, *[self.main.with_suffix(".inf")] * (self.main.suffix.lower() == ".bin")]
        here = {str(place).lower(): place for place in self.files}
        for caller in found:
            for grf in _calls(caller, self.files.get(caller)):
                place = here.get(str(grf).lower()) or here.get(str(grf.with_suffix(".fst2")).lower(), grf)
                if place not in found:
                    found.append(place)
        return found

    def place_for(self, file: FileStorage) -> PurePosixPath | None:
        """Where a file belongs by its name."""
        name = place_of(file)
        is_inf = name.suffix.lower() == ".inf"
        same = [place for place in self.needed() if place.stem.lower() == name.stem.lower()]
        same = [place for place in same if (place.suffix.lower() == ".inf") == is_inf]
        if len(same) > 1:
            raise WmspiderError(_("Several files are named {name}. Use Replace beside one.", name=name.name))
        return same[0] if same else None


def _calls(place: PurePosixPath, graph: Content | None) -> Iterator[PurePosixPath]:
    """The subgraphs that a .grf calls. It is read as mere text, since it may be the one that is broken."""
    if graph is None or place.suffix.lower() != ".grf":
        return
    text = decode_text(b"".join(uploads.blocks(graph)))
    for name in _CALL.findall(unicodedata.normalize("NFC", text)):
        repository = next((each for each in place.parents if each.name in ("Graphs", "repository")), "Graphs")
        folder = repository if name.startswith(":") else place.parent
        called = posixpath.normpath(posixpath.join(folder, *re.split(r"[:\\]", f"{name}.grf")))
        if not called.startswith(".."):
            yield PurePosixPath(called)


def _is_readable(name: str, path: Path) -> bool:
    """As a path that is typed for the field would be."""
    kind = path.with_suffix(".bin") if path.suffix == ".inf" and not path.is_symlink() else path
    return not rules.path_fault(name, kind, centre().home, None) and path.is_file()


def _opened(name: str, line: str) -> _Bundle:
    """A file that may not be read, or that is missing, gives a bundle with no files."""
    root = centre().home.path
    with suppress(OSError, ValueError):
        if _is_readable(name, path := Path(posixpath.normpath(root / line))):
            root = uploads.folder_of(centre().home, path) or root
            bundle = _Bundle(line, PurePosixPath(path.relative_to(root)))
            # An uploaded folder stays whole: a corrected graph may call more of it.
            whole = root != centre().home.path and ".grf" in UPLOADS[name]
            paths = list(root.rglob("*.*")) if whole else [path]
            while new := [each for each in paths if _is_readable(name, each)]:
                bundle.files |= {PurePosixPath(each.relative_to(root)): each for each in new}
                paths = [root / place for place in bundle.needed() if place not in bundle.files]
                paths += [each.with_suffix(".fst2") for each in paths if each.suffix == ".grf"]
            return bundle
    return _Bundle(line, PurePosixPath(PurePosixPath(line).name or "?"))


def rows(name: str, lines: Sequence[str]) -> Iterator[Row]:
    for bundle in (_opened(name, line) for line in lines):
        for place in bundle.needed():
            if place == bundle.main or place in bundle.files:
                shown = posixpath.relpath(f"/{place}", f"/{bundle.main.parent}")
                yield Row(bundle.key(place), shown, place == bundle.main)


def _sent(input_name: str) -> list[FileStorage]:
    return [file for file in request.files.getlist(input_name) if file.filename]


def received(name: str, lines: Sequence[str]) -> Sequence[str]:
    """The field's paths after what the request uploads, replaces and removes. Raises WmspiderError."""
    removed = request.form.getlist(f"{name}-remove")
    if not (removed or any(each.startswith(f"{name}-") and _sent(each) for each in request.files)):
        return lines
    bundles = [_opened(name, line) for line in lines]
    bundles = [bundle for bundle in bundles if _survives(name, bundle, removed)]
    main, called, tree = (_sent(f"{name}-{part}") for part in ("files", "subgraphs", "folder"))
    if FIELDS[name].kind != "lines" and main and _starts_afresh(name, bundles, bool(called or tree)):
        bundles = []
    is_new = not bundles
    for file in sorted(main, key=lambda file: place_of(file).suffix.lower() == ".inf"):
        if not _taken(bundles, file):
            bundles.append(_new(name, bundles, file))
    if (called or tree) and not (bundles and bundles[0].files):
        raise WmspiderError(_("Upload the main graph together with its subgraphs."))
    if tree:
        bundles[0] = _in_folder(bundles[0], tree, is_new)
    while called:
        left = [file for file in called if not _taken(bundles, file)]
        if len(left) == len(called):
            if not is_new:
                raise _not_called(bundles[0], left[0])
            bundles[0].files |= {bundles[0].main.with_name(place_of(file).name): file for file in left}
            break
        called = left
    return list(dict.fromkeys(_stored(name, bundle) for bundle in bundles))


def _survives(name: str, bundle: _Bundle, removed: Sequence[str]) -> bool:
    """Carry out Replace and Remove. False if the main file is removed."""
    for place in bundle.needed():
        if sent := _sent(f"{name}-replace:{bundle.key(place)}"):
            if place == bundle.main:
                _replace_main(bundle, sent[0])
            else:
                bundle.put(place, sent[0])
        elif bundle.key(place) in removed:
            if place == bundle.main:
                return False
            bundle.files.pop(place, None)
            bundle.is_changed = True
    return True


def _replace_main(bundle: _Bundle, file: FileStorage) -> None:
    name = place_of(file).name
    if bundle.place_for(file) not in (None, bundle.main):
        raise WmspiderError(
            _("{name} goes with {main}, and cannot replace it.", name=name, main=bundle.main.name)
        )
    bundle.put(bundle.main, file)
    bundle.files[bundle.main.with_name(name)] = bundle.files.pop(bundle.main)
    bundle.main = bundle.main.with_name(name)


def _starts_afresh(name: str, bundles: Sequence[_Bundle], with_subgraphs: bool) -> bool:
    """Whether an upload to a field of one file displaces all that it had. A lone graph does not."""
    return ".grf" not in UPLOADS[name] or with_subgraphs or not any(each.files for each in bundles)


def _taken(bundles: Sequence[_Bundle], file: FileStorage) -> bool:
    """Put the file wherever its name is known."""
    places = [(bundle, place) for bundle in bundles if (place := bundle.place_for(file))]
    for bundle, place in places:
        bundle.put(place, file)
    return bool(places)


def _not_called(bundle: _Bundle, file: FileStorage) -> WmspiderError:
    names = {"name": place_of(file).name, "main": bundle.main.name}
    return WmspiderError(
        _("{main} does not call {name}. To put it in place of a graph, use Replace.", **names)
    )


def _new(name: str, bundles: Sequence[_Bundle], file: FileStorage) -> _Bundle:
    place = PurePosixPath(place_of(file).name)
    if place.suffix.lower() == ".inf" and ".bin" in UPLOADS[name]:
        raise WmspiderError(_("Upload {name} first, or the two together.", name=place.with_suffix(".bin")))
    if bundles and FIELDS[name].kind != "lines":
        raise _not_called(bundles[0], file)
    return _Bundle("", place, {place: file}, is_changed=True)


def _in_folder(bundle: _Bundle, tree: Sequence[FileStorage], is_new: bool) -> _Bundle:
    """The main graph in its place in a folder, or else beside it. The folder's copy replaces an old one."""
    files: dict[PurePosixPath, Content] = {
        place: file for file in tree if uploads.is_wanted(place := place_of(file), "graph")
    }
    if not files:
        raise WmspiderError(_("That folder holds no graphs."))
    name, main = bundle.main.name, bundle.files[bundle.main]
    same = [place for place in files if place.name == name]
    if is_new:
        same = [place for place in same if uploads.digest(files[place]) == uploads.digest(main)]
    elif bundle.main in same:
        same = [bundle.main]
    if len(same) > 1:
        raise WmspiderError(_("That folder holds {name} more than once. Choose a smaller one.", name=name))
    place = same[0] if same else PurePosixPath(name)
    return _Bundle("", place, {place: main} | files, is_changed=True)


def _stored(name: str, bundle: _Bundle) -> str:
    if not bundle.is_changed:
        return bundle.line
    return f"{uploads.keep(centre().home, name, bundle.files)}/{bundle.main}"
