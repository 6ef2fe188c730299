"""The one place where a matcher reads files: it decodes them, lists them and can keep to one folder."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from w3lib.encoding import html_encoding, to_unicode

from wmspider.errors import WmspiderError
from wmspider.text.normalize import ungarbled

StrPath = str | os.PathLike[str]
MAX_BYTES = 1 << 30
_SAMPLE = 100_000


class Files:
    def __init__(self, confine: StrPath | None = None) -> None:
        self._confine = None if confine is None else os.path.realpath(confine)
        self.paths: list[Path] = []

    def allows(self, path: Path) -> bool:
        if "\0" in str(path):
            return False
        return self._confine is None or Path(os.path.realpath(path)).is_relative_to(self._confine)

    def exists(self, path: Path) -> bool:
        """False outside the folder as well, so that an error never tells what lies there."""
        return self.allows(path) and os.path.isfile(path)

    def read_bytes(self, path: Path, error: type[WmspiderError]) -> bytes:
        if not self.allows(path):
            raise error("this file is outside the folder that may be read", path=path)
        if not os.path.isfile(path):
            raise error("this is not a file" if os.path.exists(path) else "no such file", path=path)
        try:
            if path.stat().st_size > MAX_BYTES:
                raise error("the file is larger than 1 GiB", path=path)
            data = path.read_bytes()
        except OSError as cause:
            raise error(f"cannot read the file: {cause.strerror}", path=path) from None
        if path not in self.paths:
            self.paths.append(path)
        return data

    def read_lines(self, path: Path, error: type[WmspiderError]) -> list[str]:
        return decode_lines(self.read_bytes(path, error), path, error)


def decode_lines(data: bytes, path: Path, error: type[WmspiderError]) -> list[str]:
    """The lines of a text file. They are not stripped: a space can be a line's whole content."""
    encoding = html_encoding(None, data)
    sample = to_unicode(data[:_SAMPLE], encoding)
    if "\0" in sample:
        raise error("this is not text, or is UTF-16 with no byte order mark; save it as UTF-8", path=path)
    if not encoding.startswith("utf") and ungarbled(sample) != sample:
        # UTF-8 with a bad byte, whose line the error will name. A code page would garble every other word.
        encoding = "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as cause:
        line = data[: cause.start].decode(encoding, "replace").count("\n") + 1
        raise error(f"this line is not valid {encoding.upper()} text", path=path, line=line) from None
    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    lines = text.split("\n" if "\n" in text else "\r")
    return lines[:-1] if lines[-1] == "" else lines


def digest(*parts: bytes | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(b"%d:" % len(data))
        total.update(data)
    return total.hexdigest()[:32]
