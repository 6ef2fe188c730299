"""What a run must know of a topic without reading its file, and the cache that keeps it between runs."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import wmspider
from wmspider.fst.files import digest
from wmspider.fst.required import Required
from wmspider.home import Home
from wmspider.job.fields import listed
from wmspider.search.query import ArticleQuery

_DECIDING_PACKAGES = ("fst", "job", "search", "text")
_DECIDING_LIBRARIES = ("simplemma", "lemmagen3", "regex")


class Summary(NamedTuple):
    """`revision` changes with whatever decides which articles the topic holds for, and with their mentions.

    `source` is a hash of the topic's file, and `files` has a stamp for each other file that it reads.
    Topics whose articles get their keys alike have the same `rules`, which is empty for words as spelt.
    `required` is the whole query's, and `terms` has each term's on a line.
    """

    revision: str
    jobs: Sequence[str]
    within: Sequence[str]
    source: str
    files: dict[str, str]
    rules: str
    required: str
    terms: str
    paused: bool = False


def summarize(query: ArticleQuery, source: str) -> Summary:
    topic, analysis = query.topic, query.analysis
    folder = topic.path.parent
    # A new file in one of these folders can change what is read.
    folders = [each / inner for each in listed(topic.unitex_folder) for inner in ("", "Dela")]
    paths = [*analysis.files, *folders, *listed(topic.repository)]
    files = {_relative(path, folder): stamp(path) for path in paths}
    rules = "" if query.terms.keys.is_plain else _rules(query, folder)
    terms = "\n".join(map(encode, analysis.required))
    return Summary(
        analysis.revision,
        topic.jobs,
        topic.within,
        source,
        files,
        rules,
        encode(query.required),
        terms,
        topic.paused,
    )


def _rules(query: ArticleQuery, folder: Path) -> str:
    values = (value for name, each in query.terms.options.items() for value in [name, *listed(each)])
    return digest(*(_relative(value, folder) if isinstance(value, Path) else repr(value) for value in values))


def _relative(path: Path, folder: Path) -> str:
    with contextlib.suppress(ValueError):  # on another drive
        return os.path.relpath(path, folder)
    return str(path)


def encode(required: Required) -> str:
    return "\t".join(" ".join(sorted(keys)) for keys in required)


def decode(text: str) -> Required:
    return tuple(frozenset(keys.split(" ")) for keys in text.split("\t") if keys)


def stamp(path: str | Path) -> str:
    """It changes whenever the file does: no program can set the time of an inode's change."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


class SummaryCache:
    """One file under `var/cache`. It is ignored if it is damaged, or if other code wrote it."""

    def __init__(self, home: Home) -> None:
        self._path = home.var / "cache" / "topics"

    def read(self) -> dict[str, Summary]:
        with contextlib.suppress(OSError, zlib.error):
            code, _, data = zlib.decompress(self._path.read_bytes()).partition(b"\n")
            if code == _code().encode():
                return {name: Summary(*fields) for name, fields in json.loads(data).items()}
        return {}

    def write(self, summaries: dict[str, Summary]) -> None:
        data = zlib.compress(f"{_code()}\n{json.dumps(summaries)}".encode(), 1)
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._path.parent) as drafts:
                Path(drafts, "topics").write_bytes(data)
                os.replace(Path(drafts, "topics"), self._path)


@cache
def _code() -> str:
    """A hash of the stamps of the code that makes a summary."""
    root = os.path.dirname(wmspider.__file__)
    paths = [path for package in _DECIDING_PACKAGES for path in _modules(os.path.join(root, package))]
    paths += [spec.origin for spec in map(find_spec, _DECIDING_LIBRARIES) if spec and spec.origin]
    return digest(wmspider.__version__, *map(stamp, sorted(paths)))


def _modules(package: str) -> Iterable[str]:
    for folder, inner, names in os.walk(package):
        inner[:] = [name for name in inner if name != "__pycache__"]
        yield from (os.path.join(folder, name) for name in names if name.endswith(".py"))
