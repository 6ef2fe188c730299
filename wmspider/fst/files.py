"""The one place where a matcher reads files: it decodes them, lists them and can keep to one folder."""

from __future__ import annotations

import codecs
import hashlib
import os
from pathlib import Path

from wmspider.codepages import legacy_encoding
from wmspider.errors import WmspiderError

StrPath = str | os.PathLike[str]
MAX_BYTES = 1 << 30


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
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as cause:
        line = data[: cause.start].decode(encoding, "replace").count("\n") + 1
        raise error(f"this line is not valid {encoding.upper()} text", path=path, line=line) from None
    text = text.lstrip("\ufeff").replace("\r\n", "\n")
    lines = text.split("\n" if "\n" in text else "\r")
    return lines[:-1] if lines[-1] == "" else lines


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    sample = data[:4096]
    if sample.count(0) * 20 > len(sample) > 1:
        return "utf-16-le" if sample[1::2].count(0) > sample[::2].count(0) else "utf-16-be"
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    # UTF-8 with a few bad bytes is damaged. A file in a Windows code page has hardly any good ones.
    if damaged and damaged > len(text) - len(text.encode("ascii", "ignore")) - damaged:
        return legacy_encoding(data, ())
    return "utf-8"


def digest(*parts: bytes | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(b"%d:" % len(data))
        total.update(data)
    return total.hexdigest()[:32]
