"""A Maildir: the messages in its `new` and `cur`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from wmspider.errors import WmspiderError
from wmspider.sources import files

# Where a file system forbids the colon, flags follow another mark.
_FLAGS = re.compile(r"[:;!]2,[A-Za-z]*$")


class Maildir:
    def __init__(self, path: Path, limit: int) -> None:
        # In this order a message that moves while they are listed is met in at least one.
        folders = (path / "new", path / "cur")
        self._folders = [folder for folder in folders if os.path.isdir(folder) and not folder.is_symlink()]
        if not self._folders:
            raise WmspiderError("not a Maildir: it has no cur or new; for .eml files, use folder", path=path)
        self._limit = limit
        self._paths: dict[str, str] = {}

    def keys(self) -> Sequence[str]:
        for folder in self._folders:
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.name[0] != "." and entry.is_file(follow_symlinks=False):
                            key = _FLAGS.sub("", entry.name)
                            self._paths[key if key.isascii() else quote(os.fsencode(key))] = entry.path
            except OSError as error:
                raise WmspiderError(files.reason(error), path=folder) from None
        return sorted(self._paths)

    def read(self, key: str) -> bytes | None:
        try:
            with files.open_plain(self._paths[key]) as file:
                return files.read_whole(file, self._limit)
        except FileNotFoundError:
            return None

    def url(self, key: str) -> str:
        return files.url_of(self._paths[key])

    def close(self) -> None:
        pass
