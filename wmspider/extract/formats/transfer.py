"""A mail part's bytes, from its transfer encoding as mailers and list servers really write it."""

from __future__ import annotations

import binascii
import re
from email.message import Message

_HEADER = "content-transfer-encoding"
_NAMES = re.compile("base64|quoted-printable|uue")
# List servers add a footer to a body without encoding it.
_FOOTER = re.compile(rb"^[ \t]*+(?:--|__|\S++[ \t]++\S)", re.MULTILINE)
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/=]+")
_UUENCODED = re.compile(rb"^begin [0-7]{3,4} ([^\r\n]+)\r?\n((?:[ -`]*+\r?\n)++)end\b", re.MULTILINE)


def transfer_encoding(part: Message) -> str:
    """`base64`, `quoted-printable`, `uue`, or "" for a part that is sent as it is."""
    found = _NAMES.search(str(part.get(_HEADER, "")).lower().replace("_", "-"))
    return found[0] if found else ""


def payload(part: Message) -> bytes:
    """The decoded bytes of a part that has no parts of its own. The part loses its encoding's header."""
    encoding = transfer_encoding(part)
    del part[_HEADER]
    raw = part.get_payload(decode=True)
    if not isinstance(raw, bytes):
        return b""
    if encoding == "quoted-printable":
        return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", raw))
    if encoding == "base64":
        end = found.start() if (found := _FOOTER.search(raw)) else len(raw)
        keeps_footer = end < len(raw) and (not end or part.get_content_maintype() == "text")
        return _from_base64(raw[:end]) + (b"\n\n" + raw[end:] if keeps_footer else b"")
    if encoding == "uue" and (files := split_uuencoded(raw)[1]):
        return files[0][1]
    return raw


def split_uuencoded(text: bytes) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    """A body without the files that are uuencoded in it, and the name and bytes of each."""
    pieces = _UUENCODED.split(text)
    files = [
        (name, b"".join(map(_from_uu, lines.splitlines())))
        for name, lines in zip(pieces[1::3], pieces[2::3], strict=True)
    ]
    return b"".join(pieces[::3]), files


def _from_base64(text: bytes) -> bytes:
    """Some mailers encode and pad each line apart, and the standard decoder stops at the first padding."""
    runs = filter(None, _NOT_BASE64.sub(b"", text).split(b"="))
    return b"".join(binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs)


def _from_uu(line: bytes) -> bytes:
    """A line's first character gives its length. What follows that many bytes is padding or a checksum."""
    return binascii.a2b_uu(line[: (((line[0] - 32) & 63) * 4 + 5) // 3]) if line else b""
