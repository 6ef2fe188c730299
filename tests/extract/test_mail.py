import binascii
from base64 import b64encode, encodebytes
from email.message import EmailMessage

import pytest

from tests.extract.samples import docx, page_of, pdf, read, texts
from wmspider.extract import Unreadable

HEAD = b"From: a@example.org\nMIME-Version: 1.0\n"


def message(subject="Vest"):
    mail = EmailMessage()
    mail["From"] = "Đorđe Ilić <djordje@example.org>"
    mail["Subject"] = subject
    mail["Date"] = "Fri, 25 Dec 2026 09:30:00 +0100"
    return mail


def test_the_title_names_sender_subject_and_date():
    subject = "Тадић у Бриселу: " + "веома дугачак наслов, " * 4 + "kraj"
    document = read(message(subject).as_bytes(), "message/rfc822")
    assert document.title == f"Đorđe Ilić <djordje@example.org>: {subject} (2026-12-25 09:30 +0100)"
    assert (document.kind, document.extension, texts(document)) == ("mail", ".eml", [subject])


@pytest.mark.parametrize("subtype", ["plain", "html"])
@pytest.mark.parametrize("transfer", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "windows-1250", "iso-8859-2", "utf-7"])
def test_a_body_is_read_in_any_charset_and_transfer_encoding(subtype, transfer, charset):
    mail, text = message(), "Tadić šeta i žuri. " * 9 + "Kraj."
    mail.set_content(text, subtype=subtype, charset=charset, cte=transfer)
    assert texts(read(mail.as_bytes())) == ["Vest", text]


@pytest.mark.parametrize(
    "subject",
    [
        "Boris Tadić".encode(),
        "Boris Tadić".encode("cp1250"),
        b"Boris =?utf-8?q?Tadi=C4?=\n =?utf-8?q?=87?=",
        b"=?unknown?Q?Boris_Tadi=E6?=",
        b"=?ISO-8859-1?B?Qm9yaXMgVGFkacSH?=",
        b"Boris\n Tadi=?utf-8?b?xIc?=",
    ],
)
def test_a_subject_is_read_however_it_was_encoded(subject):
    assert texts(read(HEAD + b"Subject: " + subject + b"\n\n")) == ["Boris Tadić"]


def test_only_one_alternative_is_read_and_its_links_are_not_headlines():
    mail = message()
    mail.set_content("Tadić <http://127.0.0.1/v>")
    mail.add_alternative("<p><a href='http://127.0.0.1/v'>Tadić</a>", subtype="html")
    document = read(mail.as_bytes())
    assert (texts(document), document.blocks[1].links, document.links) == (["Vest", "Tadić"], (), [])


def test_an_empty_html_version_gives_way_to_the_text():
    mail = message()
    mail.set_content("Tadić")
    mail.add_alternative("<img src=x>", subtype="html")
    assert texts(read(mail.as_bytes())) == ["Vest", "Tadić"]


def test_quoted_and_flowed_lines_are_joined():
    flowed = b"Content-Type: text/plain; format=flowed; delsp=yes\n\n> Boris Ta \n> dic\nDa."
    assert texts(read(HEAD + flowed)) == ["Boris Tadic", "Da."]
    assert texts(read(HEAD + b"\nOn pise:\n> > Boris\n> > Tadic\n")) == ["On pise:", "Boris Tadic"]


def test_attachments_are_read_and_a_bad_one_costs_only_itself():
    mail, forwarded = message(), message("Prosleđeno")
    forwarded.set_content("Unutra")
    mail.set_content("Telo")
    for name, data in {
        "loš.pdf": b"%PDF-1.4\n",
        "a.pdf": pdf(page_of("Iz PDF-a")),
        "b.docx": docx("<w:p><w:t>Iz Worda</w:t></w:p>"),
        "c.txt": "Tadić šeta".encode("cp1250"),
        "d.rar": b"Rar!\x1a\x07\0",
    }.items():
        mail.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    mail.add_attachment(b"\x89PNG\r\n", maintype="image", subtype="png", filename="logo.png")
    mail.add_attachment(forwarded)
    document = read(mail.as_bytes())
    assert texts(document) == ["Vest", "Telo", "Iz PDF-a", "Iz Worda", "Tadić šeta", "Prosleđeno", "Unutra"]
    assert document.problems == ["loš.pdf: the PDF is damaged", "d.rar: not a type that holds readable text"]


def test_a_multipart_without_its_boundary_is_read_as_text():
    assert texts(read(HEAD + b"Content-Type: multipart/mixed; boundary=x\n\nTadic")) == ["Tadic"]


def test_too_many_parts_are_reported():
    document = read(HEAD + b"Content-Type: multipart/mixed; boundary=x\n\n" + b"--x\n\nTadic\n" * 500)
    assert (len(document.blocks), document.problems) == (199, ["the message is too large to read to its end"])


def test_an_endless_header_is_cut_short():
    assert texts(read(HEAD + b'Content-Type: multipart/mixed; a="' + b";" * 500_000 + b"\n\nTadic")) == [
        "Tadic"
    ]


def test_endless_nesting_is_refused():
    with pytest.raises(Unreadable, match="nested too deeply"):
        read(HEAD + b"Content-Type: message/rfc822\n\n" * 3000)


TEXT = "Stigao je Boris Tadić."
INNER = f"Subject: Dalje\nContent-Type: text/plain; charset=utf-8\n\n{TEXT}".encode()
UUENCODED = b"begin 644 a.txt\n" + binascii.b2a_uu(TEXT.encode()) + b"`\nend\n"


@pytest.mark.parametrize(
    ("media_type", "transfer", "body", "expected"),
    [
        ("text/plain", "BASE64 ", b64encode(TEXT.encode()), [TEXT]),
        ("text/plain", '"base64"; (x)', b64encode(TEXT.encode()).rstrip(b"="), [TEXT]),
        ("text/plain", "base64", encodebytes(b"Stigao je ") + encodebytes("Boris Tadić.".encode()), [TEXT]),
        (
            "text/plain",
            "base64",
            encodebytes(TEXT.encode()) + b"____\nLista vesti",
            [TEXT, "____ Lista vesti"],
        ),
        ("text/plain", "base64", TEXT.encode(), [TEXT]),
        ("text/plain", "Quoted-Printable\t", b"Stigao je Boris Ta= \r\ndi=c4=87.", [TEXT]),
        ("text/plain", "x-uuencode", UUENCODED, [TEXT]),
        ("text/plain", "7bit", b"Prilog:\n\n" + UUENCODED, ["Prilog:", TEXT]),
        ("text/plain", "binary", TEXT.encode(), [TEXT]),
        ("message/rfc822", "base64", encodebytes(INNER), ["Dalje", TEXT]),
        ("message/rfc822", "quoted-printable", binascii.b2a_qp(INNER), ["Dalje", TEXT]),
        ("message/rfc822", "base64", INNER, ["Dalje", TEXT]),
        ("multipart/mixed; boundary=b", "base64", encodebytes(b"--b\n" + INNER + b"\n--b--\n"), [TEXT]),
    ],
)
def test_transfer_encodings_are_read_as_mailers_write_them(media_type, transfer, body, expected):
    headers = f"Content-Type: {media_type}\nContent-Transfer-Encoding: {transfer}\n\n"
    document = read(HEAD + headers.encode() + body)
    assert (texts(document), document.problems) == (expected, [])
