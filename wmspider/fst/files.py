"""The one place where a matcher reads files: it decodes them, lists them and can keep to one folder."""

from __future__ import annotations

import hashlib
import os
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from w3lib.encoding import html_encoding, to_unicode

from wmspider.errors import Message, WmspiderError
from wmspider.text.normalize import ungarbled

StrPath = str | os.PathLike[str]
MAX_BYTES = 1 << 30
_SAMPLE = 100_000


class Files:
    """`drafts` are read in place of the files at their paths, which need not exist."""

    def __init__(self, confine: StrPath | None = None, drafts: Mapping[Path, bytes] | None = None) -> None:
        self._drafts = {os.path.realpath(path): data for path, data in (drafts or {}).items()}
        self._confine = None if confine is None else os.path.realpath(confine)
        self.paths: list[Path] = []

    def allows(self, path: Path) -> bool:
        if "\0" in str(path):
            return False
        return self._confine is None or Path(os.path.realpath(path)).is_relative_to(self._confine)

    def exists(self, path: Path) -> bool:
        """False outside the folder as well, so that an error never tells what lies there."""
        return self.allows(path) and (os.path.isfile(path) or os.path.realpath(path) in self._drafts)

    def spelt_like(self, path: Path) -> list[Path]:
        """The file at `path`, or else those whose paths differ only in letter case or in Unicode form."""
        if self.exists(path):
            return [path]
        return list(filter(self.exists, _spelt_like(path))) if self.allows(path) else []

    def read_bytes(self, path: Path, error: type[WmspiderError]) -> bytes:
        if not self.allows(path):
            raise error(Message("this file is outside the folder that may be read"), path=path)
        if self._drafts and os.path.realpath(path) in self._drafts:
            return self._drafts[os.path.realpath(path)]
        if not os.path.isfile(path):
            raise error(
                Message("this is not a file") if os.path.exists(path) else Message("no such file"), path=path
            )
        try:
            if path.stat().st_size > MAX_BYTES:
                raise error(Message("the file is larger than 1 GiB"), path=path)
            data = path.read_bytes()
        except OSError as cause:
            raise error(
                Message("cannot read the file: {cause}", cause=str(cause.strerror)), path=path
            ) from None
        if path not in self.paths:
            self.paths.append(path)
        return data

    def read_lines(self, path: Path, error: type[WmspiderError]) -> list[str]:
        return decode_lines(self.read_bytes(path, error), path, error)


def _spelt_like(path: Path) -> list[Path]:
    if path == path.parent:
        return [path]
    name, found = _caseless(path.name), []
    for folder in [path.parent] if os.path.isdir(path.parent) else _spelt_like(path.parent):
        with suppress(OSError):
            found += [folder / each for each in sorted(os.listdir(folder)) if _caseless(each) == name]
    return found


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def decode_text(data: bytes, path: Path, error: type[WmspiderError]) -> tuple[str, str]:
    """A file's text, with any byte order mark, and its encoding."""
    encoding = html_encoding(None, data)
    sample = to_unicode(data[:_SAMPLE], encoding)
    if "\0" in sample:
        raise error(
            Message("this is not text, or is UTF-16 with no byte order mark; save it as UTF-8"), path=path
        )
    if not encoding.startswith("utf") and ungarbled(sample) != sample:
        # UTF-8 with a bad byte, whose line the error will name. A code page would garble every other word.
        encoding = "utf-8"
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as cause:
        line = data[: cause.start].decode(encoding, "replace").count("\n") + 1
        raise error(
            Message("this line is not valid {encoding} text", encoding=encoding.upper()), path=path, line=line
        ) from None


def decode_lines(data: bytes, path: Path, error: type[WmspiderError]) -> list[str]:
    """The lines of a text file. They are not stripped: a space can be a line's whole content."""
    text = decode_text(data, path, error)[0].lstrip("\ufeff").replace("\r\n", "\n")
    lines = text.split("\n" if "\n" in text else "\r")
    return lines[:-1] if lines[-1] == "" else lines


def digest(*parts: bytes | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(b"%d:" % len(data))
        total.update(data)
    return total.hexdigest()[:32]
