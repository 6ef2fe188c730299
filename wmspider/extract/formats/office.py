"""DOCX and ODT: zip files of XML, read as a stream under one budget of unpacked bytes."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from wmspider.extract import limits
from wmspider.extract.block import Block
from wmspider.extract.document import Document, Unreadable
from wmspider.extract.formats.attachments import Attachments, Reader
from wmspider.extract.formats.ole import unwrapped
from wmspider.extract.formats.properties import file_metadata
from wmspider.extract.formats.records import records, start_tags
from wmspider.text.decoding import decode_text
from wmspider.text.normalize import normalize_text

_DOCX_PART = re.compile(
    r"word/(?:document|footnotes|endnotes|comments|header|footer|diagrams/data|charts/chart)\d*\.xml"
)
_DOCX_RELATIONS = re.compile(r"word/_rels/[^/]+\.rels")
# An altChunk (HTML, MHTML, text or DOCX that Word shows in place), and the two kinds of embedded object.
_DOCX_EMBEDDED = ("/aFChunk", "/afChunk", "/package", "/oleObject")
_ODT_OBJECT = re.compile(r"Object ?\d+")
_DOCX_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_ODT_TYPE = "application/vnd.oasis.opendocument.text"
_MAX_MEMBERS = 20_000
_MAX_DEPTH = 100
_CHUNK = 64 * 1024


@dataclass(frozen=True, slots=True)
class _Vocabulary:
    """What a format's elements mean, by local name. With no `text`, all character data is text."""

    paragraphs: tuple[str, ...]
    characters: Mapping[str, str]
    unseen: tuple[str, ...] = ()
    text: str | None = None


_DOCX = _Vocabulary(
    paragraphs=("p",),
    characters={"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"},
    # A text box is stored twice, the second time as a fallback.
    unseen=("Fallback", "del", "moveFrom", "pPr", "rt"),
    text="t",
)
_ODT = _Vocabulary(
    paragraphs=("p", "h"),
    characters={"s": " ", "tab": " ", "line-break": " "},
    unseen=("tracked-changes", "note-citation", "creator", "creator-initials", "date", "desc", "binary-data"),
)


class _Paragraphs:
    """A parser target. A note or a text box is a paragraph inside another, which it does not split."""

    def __init__(self, vocabulary: _Vocabulary) -> None:
        self.blocks: list[Block] = []
        self._vocabulary = vocabulary
        self._open: list[list[str]] = []
        self._name = ""
        self._unseen = 0

    def doctype(self, *_: object) -> None:
        raise Unreadable("the document declares XML entities")

    def start(self, tag: str, _attributes: object) -> None:
        name = self._name = tag.rpartition("}")[2]
        if self._unseen or name in self._vocabulary.unseen:
            self._unseen += 1
        elif name in self._vocabulary.paragraphs:
            self._open.append([])
            if len(self._open) > _MAX_DEPTH:
                raise Unreadable("the document is nested too deeply")
        elif self._open and name in self._vocabulary.characters:
            self._open[-1].append(self._vocabulary.characters[name])

    def end(self, tag: str) -> None:
        self._name = ""
        if self._unseen:
            self._unseen -= 1
        elif tag.rpartition("}")[2] in self._vocabulary.paragraphs and (
            text := "".join(self._open.pop()).strip()
        ):
            self.blocks.append(Block(text))

    def data(self, text: str) -> None:
        if self._open and not self._unseen and self._vocabulary.text in (None, self._name):
            self._open[-1].append(text)

    def close(self) -> None:
        pass


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._room = limits.MAX_UNPACKED
        self._clock = limits.MarkupClock()
        self.names = archive.namelist()

    def head(self, name: str) -> bytes:
        if name not in self.names:
            return b""
        with self._open(name) as member:
            return member.read(_CHUNK)

    def blocks(self, name: str, vocabulary: _Vocabulary) -> list[Block]:
        if name not in self.names:
            return []
        self._charge(name)
        target: Any = _Paragraphs(vocabulary)
        parser = etree.XMLParser(target=target, no_network=True)
        try:
            with self._open(name) as member:
                for chunk in iter(partial(member.read, _CHUNK), b""):
                    parser.feed(chunk)
                    self._clock.check()
                    limits.check_blocks(len(target.blocks))
            parser.close()
            return list(target.blocks)
        finally:
            vars(target).clear()  # the parser is a reference cycle, and would keep the text

    def read(self, name: str) -> bytes:
        size = self._charge(name)
        with self._open(name) as member:
            return member.read(size)

    def properties(self, name: str, *keys: str) -> list[str]:
        """The text of each of these elements in the member that describes the document, or ""."""
        record = next(records(decode_text(self.head(name)), ("coreproperties", "meta")), None)
        return [
            normalize_text("; ".join(field.text() for field in record.named(key))) if record else ""
            for key in keys
        ]

    def _charge(self, name: str) -> int:
        size = self._archive.getinfo(name).file_size
        if size > self._room:
            raise Unreadable(f"unpacks to more than {limits.MAX_UNPACKED // limits.MEGABYTE} MB")
        self._room -= size
        return size

    def _open(self, name: str) -> IO[bytes]:
        member = self._archive.getinfo(name)
        if member.flag_bits & 1:
            raise Unreadable("locked with a password")
        # Python unpacks the other methods without a bound, and neither format allows them.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(name)
        return self._archive.open(member)


def read_office(body: bytes, url: str, read_embedded: Reader) -> Document:
    if body.count(b"PK\1\2") > _MAX_MEMBERS:
        raise Unreadable("an archive", skipped=True)
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            return _read_package(_Package(archive), url, Attachments(read_embedded, "document"))
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, ValueError, NotImplementedError):
        raise Unreadable("a damaged document or archive") from None


def _read_package(package: _Package, url: str, attachments: Attachments) -> Document:
    parts = [name for name in package.names if _DOCX_PART.fullmatch(name)]
    if any("document" in name for name in parts):
        kind, media_type = "docx", _DOCX_TYPE
        title, created, author = package.properties("docProps/core.xml", "title", "created", "creator")
        parts.sort(key=lambda name: ("document" not in name, name))
        blocks = [block for name in parts for block in package.blocks(name, _DOCX)]
        embedded = list(dict.fromkeys(_docx_embedded(package)))
    elif package.head("mimetype").startswith(_ODT_TYPE.encode()):
        kind, media_type = "odt", _ODT_TYPE
        title, created, author = package.properties("meta.xml", "title", "creation-date", "initial-creator")
        if b"encryption-data" in package.head("META-INF/manifest.xml"):
            raise Unreadable("locked with a password")
        if "content.xml" not in package.names:
            raise zipfile.BadZipFile("content.xml")
        parts = ["content.xml", "styles.xml", *(n for n in package.names if n.endswith("/content.xml"))]
        blocks = [block for name in parts for block in package.blocks(name, _ODT)]
        embedded = list(filter(_ODT_OBJECT.fullmatch, package.names))
    else:
        raise Unreadable("an archive, or an office format that is not read", skipped=True)
    blocks += [block for name in embedded for block in _embedded_blocks(package, name, attachments)]
    return Document(
        kind,
        media_type,
        f".{kind}",
        url,
        title=title,
        blocks=blocks,
        problems=attachments.problems,
        metadata=file_metadata((block.text for block in blocks), title, created, author),
    )


def _docx_embedded(package: _Package) -> Iterator[str]:
    for name in filter(_DOCX_RELATIONS.fullmatch, package.names):
        for tag in start_tags(decode_text(package.read(name)), ("relationship",)):
            if tag.attribute("Type").endswith(_DOCX_EMBEDDED) and tag.attribute("TargetMode") != "External":
                yield posixpath.normpath(posixpath.join("/word", unquote(tag.attribute("Target")))).lstrip(
                    "/"
                )


def _embedded_blocks(package: _Package, name: str, attachments: Attachments) -> list[Block]:
    if not attachments.admit():
        return []
    try:
        data = unwrapped(package.read(name))
    except (Unreadable, KeyError, zipfile.BadZipFile, zlib.error) as error:
        attachments.report(f"{name}: {error if isinstance(error, Unreadable) else 'missing or damaged'}")
        return []
    content_type = "message/rfc822" if name.lower().endswith((".mht", ".mhtml")) else ""
    return attachments.read(data, name, content_type) if data else []
