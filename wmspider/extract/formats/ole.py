"""The file inside an OLE object, which is how word processors embed a PDF or any other file."""

from __future__ import annotations

import io
import re
import struct

_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Size, flags, label, source path, two numbers, a temporary path, and the size of the file that follows.
_PACKAGER_HEADER = re.compile(rb".{6}[^\0]*\0[^\0]*\0.{8}[^\0]*\0(.{4})", re.DOTALL)


def unwrapped(data: bytes) -> bytes:
    """The embedded file; nothing for a formula; and `data` itself if it wraps no file."""
    if not data.startswith(_SIGNATURE):
        return data
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            if container.exists("Equation Native"):
                return b""
            for name in ("CONTENTS", "Package", "\x01Ole10Native"):
                if container.exists(name) and container.get_size(name) <= len(data):
                    content: bytes = container.openstream(name).read()
                    return _without_header(content) if name.endswith("Native") else content
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error):
        pass
    return data


def _without_header(content: bytes) -> bytes:
    if not (header := _PACKAGER_HEADER.match(content)):
        return content
    return content[header.end() :][: int.from_bytes(header[1], "little")]
