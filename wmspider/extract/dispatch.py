"""Bytes to a document, by whichever reader their content calls for."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Sequence
from dataclasses import replace

from wmspider.extract import limits
from wmspider.extract.document import Document, Unreadable
from wmspider.extract.formats.html import read_html
from wmspider.extract.formats.plain import read_text
from wmspider.extract.sniff import HEAD, OTHER, is_unreadable_type, sniff


def extract(
    body: bytes,
    *,
    url: str,
    content_type: str | None = None,
    select: Sequence[str] = (),
    remove: Sequence[str] = (),
) -> Document:
    """Read a page, file or message, or raise `Unreadable`. `url` may also be a file's name.

    `select` and `remove` are CSS selectors that narrow the text of an HTML page, never its links.
    """
    document = _read(body, url, content_type, select, remove, 0)
    limits.check_blocks(len(document.blocks))
    return document


def may_take_long(body: bytes) -> bool:
    """Whether `extract` may need more than milliseconds, and so belongs in a thread."""
    return len(body) > limits.LONG_BODY or not body[:HEAD].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _read(
    body: bytes, url: str, content_type: str | None, select: Sequence[str], remove: Sequence[str], depth: int
) -> Document:
    if not body or body.isspace():
        raise Unreadable("empty")
    limits.check_size(len(body), limits.MAX_BODY)
    if depth > limits.MAX_NESTING:
        raise Unreadable(f"wrapped more than {limits.MAX_NESTING} times")
    kind = sniff(body, content_type, url)
    if kind == OTHER:
        if body.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in body:
            raise Unreadable("locked with a password")
        raise Unreadable("not a type that holds readable text", skipped=True)
    if kind == "html":
        limits.check_size(len(body), limits.MAX_TEXT)
        return read_html(body, url, content_type, select, remove)
    if kind == "text":
        limits.check_size(len(body), limits.MAX_TEXT)
        return read_text(body, url, content_type)
    if kind == "gzip":
        return _packed(_read(_gunzip(body), url, content_type, select, remove, depth + 1))
    return _read_rarer(kind, body, url, content_type, depth)


def _read_rarer(kind: str, body: bytes, url: str, content_type: str | None, depth: int) -> Document:
    """Most runs meet none of these kinds, and need not import their readers."""
    if kind == "pdf":
        from wmspider.extract.formats.pdf import read_pdf

        return read_pdf(body, url)
    if kind == "zip":
        from wmspider.extract.formats.office import read_office

        return read_office(body, url)
    if kind == "mail":
        from wmspider.extract.formats.mail import read_mail

        return read_mail(body, url, lambda part, name, type_: _read(part, name, type_, (), (), depth + 1))
    from wmspider.extract.formats import feeds

    limits.check_size(len(body), limits.MAX_UNPACKED if kind == "sitemap" else limits.MAX_TEXT)
    reader = {"feed": feeds.read_feed, "sitemap": feeds.read_sitemap, "xml": feeds.read_other_xml}[kind]
    return reader(body, url, content_type)


def _gunzip(body: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as packed:
            if is_unreadable_type(None, packed.peek(HEAD)):
                raise Unreadable("an archive", skipped=True)
            data = packed.read(limits.MAX_UNPACKED + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("a damaged gzip file") from None
    if len(data) > limits.MAX_UNPACKED:
        raise Unreadable(f"unpacks to more than {limits.MAX_UNPACKED // limits.MEGABYTE} MB")
    return data


def _packed(document: Document) -> Document:
    """A saved copy holds the bytes as they came, so it is named for them."""
    return replace(document, media_type="application/gzip", extension=document.extension + ".gz")
