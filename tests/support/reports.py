"""What tests of reports share."""

import struct
import zlib
from dataclasses import replace
from datetime import UTC, datetime

import pypdfium2

from wmspider.store.clips.reading import Clip, ClipMention


def png(width, height):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\x17\x61\x6a" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (head, pixels, b"IEND")))


LOGO = png(30, 10)


def clip(number, published="2026-12-24", **fields):
    moment = datetime.fromisoformat(published)
    at = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    said = ClipMention("Uprava ", "Banke Morava", " ćuti.", "Uprava Banke Morava ćuti.", None, "body")
    made = (number, "banka", number, number, number, "approved", "live", None, 0, at)
    article = (f"https://news.example/{number}", "Glasnik", f"Vest {number}", published, ("Ana Ilić",), at)
    return replace(Clip(*made, *article, False, "", None, at, [said]), **fields)


def pdf_text(body):
    with pypdfium2.PdfDocument(body) as document:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in document).split())
