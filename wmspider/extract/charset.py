"""Bytes to text. The bytes themselves outrank what the header or the markup declares."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache

from wmspider.codepages import LATIN, legacy_encoding

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Labels that Python lacks, and encodings whose pages use a superset in practice.
_ALIASES = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "tis-620": "cp874",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso8859-8",
}
_ASCII = bytes(range(32, 127)) + b"\\u0041 +AEE-"
_IN_HEADER = re.compile(r"""charset\s*=\s*["']?([\w:.-]{1,40})""", re.IGNORECASE)
_IN_MARKUP = re.compile(
    rb"""<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,80}?encoding)\s*=\s*["']?\s*([\w:.-]{1,40})""",
    re.IGNORECASE,
)
_LIKELY_UTF8 = re.compile(rb"[\xc3-\xc5\xd0\xd1][\x80-\xbf]|\xe2\x80[\x80-\xbf]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_NOT_HIGH_HALVES = bytes(range(6, 256))


def decode_text(body: bytes, content_type: str | None = None) -> str:
    """The text of a plain file, in whatever encoding it is, without a byte order mark."""
    return decode(body, content_type)[0]


def decode(body: bytes, content_type: str | None, *, markup: bool = False) -> tuple[str, str]:
    """The text and the name of its encoding. With `markup`, `<meta>` and `<?xml` are heeded too."""
    # NUL is dropped, as browsers drop it; PostgreSQL would refuse it.
    if wide := wide_encoding(body):
        return body.decode(wide, "replace").lstrip("\ufeff").replace("\0", ""), wide
    body = body.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    if body.isascii():
        declared = _declared(body[:2048], content_type, markup)
        name = declared[0] if declared else "utf-8"
        return body.decode(name, "replace"), _label(name)
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        return _decode_legacy(
            body, [name for name in _declared(body, content_type, markup) if name != "utf-8"]
        )


def to_utf8(body: bytes, content_type: str | None) -> tuple[bytes, str]:
    """Markup as UTF-8, and the name of the encoding that it came in."""
    if b"\0" not in body and not body.isascii():
        try:
            body.decode()
        except UnicodeDecodeError:
            pass
        else:
            return body.removeprefix(codecs.BOM_UTF8), "utf-8"
    text, name = decode(body, content_type, markup=True)
    return text.encode(errors="replace"), name


def wide_encoding(body: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark, or by the high halves of Latin and Cyrillic letters."""
    for bom, name in _BOMS:
        if body.startswith(bom):
            return name
    head = body[:1024]
    if b"\0" in head or b"\4" in head:
        even, odd = (len(head[first::2].translate(None, _NOT_HIGH_HALVES)) for first in (0, 1))
        if max(even, odd) > len(head) * 0.35 and min(even, odd) < len(head) * 0.1:
            return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_legacy(body: bytes, declared: list[str]) -> tuple[str, str]:
    """Decode what is not valid UTF-8, though it may be UTF-8 with stray bytes or a pasted part."""
    text = body.decode(errors="surrogateescape")
    stray = len(body) - len(text.encode(errors="ignore"))
    valid = len(text) - len(text.encode("ascii", "ignore")) - stray
    if valid < stray:
        name = legacy_encoding(body, declared)
        if name not in LATIN or valid < 3 or len(_LIKELY_UTF8.findall(body)) < 3:
            return body.decode(name, "replace"), _label(name)
    rest = re.sub("[^\0-\x7f\udc80-\udcff]", "", text).encode(errors="surrogateescape")
    name = legacy_encoding(rest, declared)
    table = {chr(0xDC00 + byte): bytes([byte]).decode(name, "replace") for byte in range(128, 256)}
    return _ESCAPED_BYTE.sub(lambda byte: table[byte[0]], text), "utf-8" if valid >= stray else _label(name)


def _declared(body: bytes, content_type: str | None, markup: bool) -> list[str]:
    """The usable encodings that are declared. The author's own word comes before the server's."""
    labels = []
    if markup and (inner := _IN_MARKUP.search(body, 0, 65536)):
        labels.append(inner[1].decode("ascii"))
    if header := _IN_HEADER.search(content_type or ""):
        labels.append(header[1])
    return [name for label in labels if (name := _codec(label.lower()))]


@lru_cache(maxsize=64)
def _codec(label: str) -> str | None:
    """Python's name for a label, if it names an encoding that agrees with ASCII."""
    label = re.sub(r"^(?:x-)?(?:cp|win|windows)[-_]?(?=125\d$)", "cp", label)
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        usable = name not in ("ascii", "idna", "unicode-escape") and _ASCII.decode(name) == _ASCII.decode()
    except (LookupError, ValueError):
        return None
    return _ALIASES.get(name, name) if usable else None


def _label(name: str) -> str:
    """The name by which browsers know an encoding. Python knows it too."""
    return re.sub(r"^cp(?=125)", "windows-", name).replace("iso8859", "iso-8859").replace("_", "-")
