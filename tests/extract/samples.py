"""Small documents of each format, built in memory."""

import io
import struct
import zipfile
import zlib

from wmspider.extract import extract, normalized

URL = "http://127.0.0.1/a/page"
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:mc"'
OPEN = 'xmlns:office="urn:office" xmlns:text="urn:text" xmlns:dc="urn:dc"'


def read(body, content_type=None, url=URL, **options):
    return extract(
        body.encode() if isinstance(body, str) else body, url=url, content_type=content_type, **options
    )


def texts(document):
    return [text for block in document.blocks if (text := normalized(block).text)]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else method)
    return buffer.getvalue()


def docx(body, prolog="", **others):
    document = f"{prolog}<w:document {WORD}><w:body>{body}</w:body></w:document>"
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": document, **others})


def odt(body, **others):
    content = f"<office:document-content {OPEN}><office:text>{body}</office:text></office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content, **others})


def ole(name, content):
    """An OLE container with one stream, padded so that it needs no table of small sectors."""
    content = content.ljust(4096, b" ")
    count, end, free = -(-len(content) // 512), 0xFFFFFFFE, 0xFFFFFFFF

    def entry(label, kind, child, start, size):
        label = (label + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", label, len(label), kind, 1, free, free, child, start, size)

    header = struct.pack("<8s16x5H6x10I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6,
                         0, 1, 1, 0, 4096, end, 0, end, 0, 0)  # fmt: skip
    table = struct.pack(f"<{count + 2}I", 0xFFFFFFFD, end, *range(3, count + 2), end)
    folder = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, len(content))
    sectors = header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    return sectors + content.ljust(count * 512, b"\0")


def page_of(*lines):
    """A PDF content stream with one line of text under another."""
    shown = b" ".join(
        b"(%s) Tj T*" % line.replace("ć", "\1").replace("č", "\3").encode("cp1252") for line in lines
    )
    return b"BT /F 10 Tf 12 TL 50 750 Td " + shown + b" ET"


def pdf(*pages, forms=(), trailer=b"", catalog=b"", page_entries=b"", extras=(), info=b"/Title(Bilten)"):
    """A PDF of these content streams. Each of `forms` is a stream that `/X0 Do` and so on can draw.

    `extras` are objects 6, 7 and so on, where there are no forms; a tuple holds a stream's content.
    """

    def stream(content, entries=b""):
        packed = zlib.compress(content, 1)
        return b"<<%s/Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (entries, len(packed), packed)

    first_page = 6 + len(forms) + len(extras)
    kids = b" ".join(b"%d 0 R" % (first_page + 2 * n) for n in range(len(pages)))
    names = b"".join(b"/X%d %d 0 R" % (n, 6 + n) for n in range(len(forms)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages)),
        b"<</Font<</F 4 0 R>>/XObject<<%s>>>>" % names,
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
        b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/cacute 3/ccaron]>>>>",
        b"<<%s>>" % info,
        *(stream(form, b"/Subtype/Form/BBox[0 0 600 800]/Resources 3 0 R") for form in forms),
        *(stream(*extra) if isinstance(extra, tuple) else extra for extra in extras),
    ]
    for content in pages:
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources 3 0 R/Contents %d 0 R%s>>"
        objects += [page % (len(objects) + 2, page_entries), stream(content)]
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    end = b"trailer<</Size %d/Root 1 0 R/Info 5 0 R%s>>\nstartxref\n%d\n%%%%EOF" % (size, trailer, len(body))
    return body + b"xref\n0 %d\n" % size + table + end
