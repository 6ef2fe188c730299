import contextlib
import gzip
import io
import json
import random
import tarfile

import pytest

from tests.extract.samples import docx, odt, page_of, pdf, read, texts, zipped
from tests.extract.test_feeds import ATOM, JSON_FEED, RSS, SITEMAP
from wmspider.extract import Unreadable, is_unreadable_type, limits, may_take_long

NOISE = random.Random(1).randbytes(3000)
MAIL = (
    b"From: a@example.org\r\nMessage-ID: <1@x>\r\nSubject: Vest\r\n\r\nStigao je Tadic, kako je i najavljeno."
)
READABLE = {
    "html": b"\n<!-- x --><!DOCTYPE html><p>Stigao je Tadic, kako je i bilo najavljeno.",
    "pdf": pdf(page_of("Stigao je Tadić.")),
    "feed": RSS.encode(),
    "sitemap": gzip.compress(SITEMAP.encode()),
    "docx": docx("<w:p><w:r><w:t>Tadić</w:t></w:r></w:p>"),
    "odt": odt("<text:p>Tadić</text:p>"),
    "mail": MAIL,
}


def tarball():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return buffer.getvalue()


UNREAD = {
    "png": b"\x89PNG\r\n\x1a\n" + bytes(500),
    "jpeg": b"\xff\xd8\xff\xe0" + NOISE,
    "mp4": b"\0\0\0\x18ftypmp42" + NOISE,
    "zip": zipped({"photos/a.txt": "a" * 100}),
    "ods": zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}),
    "tar.gz": tarball(),
    "svg": b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0"/></svg>',
    "noise": NOISE,
}
TYPES = [None, "text/html", "text/plain", "image/png", "application/pdf", "application/octet-stream"]


@pytest.mark.parametrize("kind", READABLE)
def test_content_outranks_the_header_and_the_name(kind):
    for content_type in TYPES:
        assert not is_unreadable_type(content_type, READABLE[kind][:1000])
        assert not is_unreadable_type(content_type, READABLE[kind][:3])
        assert read(READABLE[kind], content_type, url="VEST.DOCX").kind == kind


@pytest.mark.parametrize("name", UNREAD)
def test_images_and_archives_are_skipped(name):
    for content_type in (None, "text/plain", "image/png", "application/octet-stream"):
        assert is_unreadable_type(content_type, UNREAD[name][:1000])
        with pytest.raises(Unreadable) as refusal:
            read(UNREAD[name], content_type)
        assert refusal.value.skipped


def test_where_content_is_silent_the_header_or_the_name_decides():
    assert texts(read("Ta<b>dić</b>", "text/html")) == ["Tadić"]
    assert texts(read("Ta<b>dić</b>", url="file:///v/VEST.HTM")) == ["Tadić"]
    assert texts(read("a <b> c", url="vest.txt")) == ["a <b> c"]
    assert read("Subject: a\n\nb", url="a.EML").kind == "mail"
    assert read("Subject: a\n\nb", url="a.txt").kind == "text"
    assert is_unreadable_type("text/css", b"p { color: red }" * 10)


@pytest.mark.parametrize(
    ("body", "name", "cause"),
    [
        (b"", "a.txt", "empty"),
        (b" \r\n", "a.html", "empty"),
        (NOISE, "a.pdf", "damaged"),
        (bytes(500), "a.docx", "damaged"),
        (b"not a document", "a.odt", "damaged"),
        (READABLE["docx"][:-40], "a", "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.docx", "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_reported_and_not_skipped(body, name, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read(body, url=name)
    assert not refusal.value.skipped


def test_oversized_text_is_refused():
    with pytest.raises(Unreadable, match="larger than 20 MB"):
        read(b"a" * (limits.MAX_TEXT + 1))


def test_only_ordinary_markup_counts_as_quick():
    assert [kind for kind, body in READABLE.items() if not may_take_long(body)] == ["html", "feed"]


@pytest.mark.parametrize(
    "sample",
    [*READABLE.values(), ATOM.encode(), json.dumps(JSON_FEED).encode()],
    ids=[*READABLE, "atom", "json"],
)
def test_damage_gives_a_document_or_a_refusal(sample):
    chance = random.Random(7)
    for _ in range(150):
        body = bytearray(sample)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(body))
            body[at : at + chance.choice([1, 1, 1, 9])] = chance.randbytes(1)
        with contextlib.suppress(Unreadable):
            document = read(bytes(body))
            shown = "".join([document.title, *texts(document), *document.links])
            assert shown.encode().decode() == shown
            assert "\0" not in shown
