"""Bytes to text, as a browser reads them. w3lib makes every decision."""

from __future__ import annotations

from w3lib.encoding import html_to_unicode, read_bom, to_unicode

# w3lib weighs its guess by a country's domain. This one expects Windows-1250 and still recognises -1251,
# where .rs reads Latin letters as Cyrillic. Nothing is fetched.
SERBIAN_SCRIPTS = "http://example.si/"


def decode(body: bytes, content_type: str | None = None, *, origin: str | None = None) -> tuple[str, str]:
    """The text, without a byte order mark, and Python's name for its encoding.

    `origin` is an address whose country tips the guess for a short text that declares nothing.
    """
    encoding, text = html_to_unicode(content_type, body, url=origin)
    # Browsers drop NUL, and PostgreSQL would refuse it.
    return text.replace("\0", "") if b"\0" in body else text, encoding


def decode_text(body: bytes, content_type: str | None = None) -> str:
    """The text alone."""
    return decode(body, content_type)[0]


def recode(body: bytes, encoding: str) -> bytes:
    """UTF-8 for bytes in the encoding that a user names. Bytes with a byte order mark name their own."""
    return body if read_bom(body)[0] else to_unicode(body, encoding).encode("utf-8-sig", "replace")
