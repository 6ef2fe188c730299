"""Which of a folder's files a job reads: by their type, and by its `include` and `exclude` patterns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase

_READABLE = {"txt", "text", "md", "rst", "csv", "tsv", "html", "htm", "xhtml", "pdf", "docx", "odt", "eml"}
# Taken too, so that the run reports them instead of passing over what may hold mentions.
_UNREADABLE = {"doc", "rtf", "msg"}
Parts = tuple[str, ...]


class Selection:
    """Paths are given as their parts below the job's folder."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = [_parse(pattern) for pattern in include]
        self._exclude = [_parse(pattern) for pattern in exclude]
        self._naming_a_type = [parts for parts in self._include if re.search(r"\.[^*]+$", parts[-1])]

    def excludes(self, path: Parts) -> bool:
        """Hidden files and folders, and the lock files of office programs, are always left out."""
        return path[-1].startswith((".", "~$")) or _any(self._exclude, path)

    def includes(self, path: Parts) -> bool:
        """A pattern that matches a folder takes all that is in it."""
        taken = not self._include or any(_any(self._include, path[: n + 1]) for n in range(len(path)))
        return taken and not self.excludes(path)

    def reads_type(self, path: Parts) -> bool:
        _, dot, ending = path[-1].lower().rpartition(".")
        return not dot or ending in _READABLE or ending in _UNREADABLE or _any(self._naming_a_type, path)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _parse(pattern: str) -> Parts:
    # Brackets are common in names, so they stand for themselves.
    text = _plain(pattern).replace("\\", "/").rstrip("/").replace("[", "[[]")
    if "/" not in text:
        return "**", f"*{text}" if re.fullmatch(r"\.\w+", text) else text
    return tuple(part for part in text.split("/") if part not in ("", ".")) or ("**",)


def _any(patterns: Sequence[Parts], path: Parts) -> bool:
    return any(_matches(pattern, [_plain(part) for part in path]) for pattern in patterns)


def _matches(pattern: Parts, path: Sequence[str]) -> bool:
    reached = {0}
    for wanted in pattern:
        if wanted == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and fnmatchcase(path[at], wanted)}
        if not reached:
            return False
    return len(path) in reached
