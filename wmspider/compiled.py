"""The inner loops of matching and reading as machine code, built on installation from the same source.

A build lies in a folder that is named after the source, so one that an edit has outdated is never loaded.
The build hook reads this file alone, so it imports nothing of the project.
"""

from __future__ import annotations

import hashlib
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

PACKAGE = Path(__file__).parent
BUILDS = PACKAGE / "_builds"
SWITCH = "WMSPIDER_UNCOMPILED"
_ENGINE = [
    *("alphabet.py", "serbian.py", "dela/automata.py", "dela/lexicon.py", "dela/recipes.py"),
    *("engine/dfa.py", "engine/lookups.py", "engine/openings.py", "engine/program.py"),
    *("engine/replay.py", "engine/scanner.py", "engine/symbols.py", "engine/vocabulary.py"),
]
_ARTICLES = """addresses body bylines comments credits dates declared layout marks names page paging
    phrases roles teasers titles verdict"""
MODULES = [f"fst/{name}" for name in _ENGINE] + [f"extract/article/{name}.py" for name in _ARTICLES.split()]
MODULES += [f"extract/formats/{name}.py" for name in ("spacing", "syntax", "tags", "tokenizer", "walker")]
MODULES += ["text/normalize.py"]
# Machine code also relies on the types that it imports, such as the order of a named tuple.
_SOURCES = [*MODULES, "fst/dela/lines.py", "fst/dela/masks.py", "fst/notation/grammar.py"]
_SOURCES += [f"fst/engine/{name}.py" for name in ("entries", "outputs", "search", "transitions")]
_SOURCES += [
    "extract/block.py",
    "extract/document.py",
    "extract/outline.py",
    "text/folding.py",
    "text/urls.py",
]
_SOURCES += [f"extract/article/{name}.py" for name in ("corrections", "model", "targets")]


def build_folder() -> Path:
    """Where the build of the present source is, or would be."""
    sources = b"".join((PACKAGE / name).read_bytes() for name in _SOURCES)
    return BUILDS / hashlib.sha256(EXTENSION_SUFFIXES[0].encode() + sources).hexdigest()[:16]


class _Finder:
    def __init__(self, folder: Path) -> None:
        self._files = {file.name.removesuffix(EXTENSION_SUFFIXES[0]): file for file in folder.iterdir()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def _activate() -> bool:
    if os.environ.get(SWITCH) or not (BUILDS.is_dir() and (folder := build_folder()).is_dir()):
        return False
    sys.meta_path.insert(0, _Finder(folder))
    return True


IS_COMPILED = _activate()
