"""Bytes to a document, by whichever reader their content calls for."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wmspider.extract import limits
from wmspider.extract.document import Document, Unreadable
from wmspider.extract.formats.html import read_html
from wmspider.extract.formats.plain import read_text
from wmspider.extract.sniff import HEAD, OTHER, is_binary_format, is_unreadable_type, sniff
from wmspider.text.decoding import recode

_DEFAULT_LIMITS = limits.Limits()
_LOST_LETTERS = 3


def extract(
    body: bytes,
    *,
    url: str,
    content_type: str | None = None,
    select: Sequence[str] = (),
    remove: Sequence[str] = (),
    encoding: str | None = None,
    allowed: limits.Limits = _DEFAULT_LIMITS,
) -> Document:
    """Read a page, file or message, or raise `Unreadable`. `url` may also be a file's name.

    `select` and `remove` are CSS selectors that narrow the text of an HTML page, never its links.
    `encoding` is a name that Python knows. It overrides all but a byte order mark and a mail's own charsets.
    """
    document = _Reader(allowed, select, remove, encoding).read(body, url, content_type)
    limits.check_blocks(len(document.blocks), allowed.blocks)
    if document.encoding and _is_misread(document, body):
        document.problems.append(f"some letters are not valid {document.encoding}; set the job's encoding")
    return document


def may_take_long(body: bytes) -> bool:
    """Whether `extract` may need more than milliseconds, and so belongs in a thread."""
    return len(body) > limits.LONG_BODY or not body[:HEAD].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


@dataclass(frozen=True, slots=True)
class _Reader:
    """The options of one `extract` call. `depth` counts the files that this one is inside."""

    allowed: limits.Limits
    select: Sequence[str] = ()
    remove: Sequence[str] = ()
    encoding: str | None = None
    depth: int = 0

    def read(self, body: bytes, url: str, content_type: str | None) -> Document:
        if not body or body.isspace():
            raise Unreadable("empty")
        limits.check_size(len(body), limits.MAX_BODY)
        if self.depth > limits.MAX_NESTING:
            raise Unreadable(f"wrapped more than {limits.MAX_NESTING} times")
        if self.encoding and not is_binary_format(body):
            recoded = recode(body, self.encoding)
            if recoded is not body and (kind := sniff(recoded, content_type, url)) != "mail":
                return replace(self._read_as(kind, recoded, url, content_type), encoding=self.encoding)
        return self._read_as(sniff(body, content_type, url), body, url, content_type)

    def _read_as(self, kind: str, body: bytes, url: str, content_type: str | None) -> Document:
        if kind == OTHER:
            if body.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in body:
                raise Unreadable("locked with a password")
            raise Unreadable("not a type that holds readable text", skipped=True)
        if kind == "html":
            limits.check_size(len(body), limits.MAX_TEXT)
            return read_html(body, url, content_type, self.select, self.remove, self.allowed.html_seconds)
        if kind == "text":
            limits.check_size(len(body), limits.MAX_TEXT)
            return read_text(body, url, content_type)
        if kind == "gzip":
            return _packed(
                replace(self, depth=self.depth + 1).read(_gunzip(body, self.encoding), url, content_type)
            )
        return self._read_rarer(kind, body, url, content_type)

    def _read_rarer(self, kind: str, body: bytes, url: str, content_type: str | None) -> Document:
        """Most runs meet none of these kinds, and need not import their readers."""
        read_part = _Reader(self.allowed, depth=self.depth + 1).read
        if kind == "pdf":
            from wmspider.extract.formats.pdf import read_pdf

            return read_pdf(body, url, self.allowed, read_part)
        if kind == "zip":
            from wmspider.extract.formats.office import read_office

            return read_office(body, url, read_part)
        if kind == "mail":
            from wmspider.extract.formats.mail import read_mail

            return read_mail(body, url, read_part)
        from wmspider.extract.formats import feeds, json_text, other_xml, sitemaps

        limits.check_size(len(body), limits.MAX_UNPACKED if "sitemap" in kind else limits.MAX_TEXT)
        readers = {
            "feed": feeds.read_feed,
            "json": json_text.read_json,
            "sitemap": sitemaps.read_sitemap,
            "text-sitemap": sitemaps.read_text_sitemap,
            "xml": other_xml.read_other_xml,
        }
        return readers[kind](body, url, content_type)


def _is_misread(document: Document, body: bytes) -> bool:
    """Whether decoding lost letters in several places. A stray byte, or a loss in the source, is not ours."""
    lost = sum([block.text.count("\ufffd") for block in document.blocks if "\ufffd" in block.text])
    return lost >= _LOST_LETTERS and "\ufffd".encode() not in body


def _gunzip(body: bytes, encoding: str | None) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as packed:
            if not encoding and is_unreadable_type(None, packed.peek(HEAD)):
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
