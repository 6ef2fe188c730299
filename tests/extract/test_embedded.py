"""Text in the parts that documents embed."""

import struct

import pytest

from tests.extract.samples import OPEN, docx, odt, ole, page_of, pdf, read, texts

TEXT = "Stigao je Tadić."
MHT = (
    'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
    "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    "<p>Stigao je Tadi=C4=87.</p>\n--b--\n"
)
PACKAGED = (
    b"\0\0\0\0\2\0a.txt\0c:\\a.txt\0\0\0\3\0\2\0\0\0t\0" + struct.pack("<I", 17) + TEXT.encode() + b"\0x"
)


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def embedding(kind, target, **members):
    relation = f'<Relationships><Relationship Id="r1" Type="urn:r/{kind}" Target="{target}"/></Relationships>'
    return docx(paragraph("Uvod"), **{"word/_rels/document.xml.rels": relation}, **members)


@pytest.mark.parametrize(
    ("kind", "target", "member", "content"),
    [
        ("aFChunk", "deo.htm", "word/deo.htm", f"<p><a href='/x'>{TEXT}</a>"),
        ("aFChunk", "/word/afchunk.mht", "word/afchunk.mht", MHT),
        ("aFChunk", "../prvi%20deo.txt", "prvi deo.txt", TEXT),
        ("aFChunk", "a.dat", "word/a.dat", docx(paragraph(TEXT))),
        ("package", "embeddings/a.docx", "word/embeddings/a.docx", docx(paragraph(TEXT))),
        ("oleObject", "a.bin", "word/a.bin", ole("CONTENTS", pdf(page_of(TEXT)))),
        ("oleObject", "a.bin", "word/a.bin", ole("\1Ole10Native", PACKAGED)),
    ],
    ids=["html", "mhtml", "text", "docx", "package", "pdf", "file"],
)
def test_a_part_embedded_in_docx_is_read(kind, target, member, content):
    document = read(embedding(kind, target, **{member: content}))
    assert (texts(document), document.problems) == (["Uvod", TEXT], [])
    assert not any(block.links for block in document.blocks)


@pytest.mark.parametrize(
    "members",
    [{}, {"word/a": r"{\rtf1 Tadic}"}, {"word/a": ole("Workbook", b"")}],
    ids=["lost", "rtf", "xls"],
)
def test_a_part_that_cannot_be_read_is_reported_and_the_rest_is_kept(members):
    document = read(embedding("aFChunk", "a", **members))
    assert texts(document) == ["Uvod"]
    assert [problem.partition(":")[0] for problem in document.problems] == ["word/a"]


def test_a_formula_is_no_problem():
    assert read(embedding("oleObject", "a", **{"word/a": ole("Equation Native", b"")})).problems == []


def test_documents_inside_documents_end_at_the_limit():
    body = docx(paragraph(TEXT))
    for _ in range(7):
        body = embedding("package", "a.docx", **{"word/a.docx": body})
    assert "wrapped more than 5 times" in read(body).problems[0]


@pytest.mark.parametrize("member", ["word/diagrams/data1.xml", "word/charts/chart1.xml"])
def test_diagrams_and_chart_titles_are_read(member):
    drawing = f'<d xmlns:a="urn:a"><t><a:p><a:r><a:t>{TEXT}</a:t></a:r></a:p></t></d>'
    assert texts(read(docx("", **{member: drawing}))) == [TEXT]


def test_objects_in_odt_are_read():
    objects = {
        "Object 1/content.xml": f"<office:text {OPEN}><text:p>Tabela</text:p></office:text>",
        "Object 2": ole("CONTENTS", pdf(page_of(TEXT))),
    }
    assert texts(read(odt("<text:p>Uvod</text:p>", **objects))) == ["Uvod", "Tabela", TEXT]


def string(text):
    return b"<FEFF%s>" % text.encode("utf-16-be").hex().encode()


def test_a_pdf_form_gives_what_was_filled_in_and_its_comments():
    widget = b"<</Type/Annot/Subtype/Widget/Rect[0 0 99 20]%s>>"
    extras = [
        widget % (b"/FT/Tx/T(a)/V" + string(TEXT)),
        widget % b"/Parent 12 0 R",
        widget % b"/FT/Btn/T(c)/V/Yes",
        widget % b"/FT/Tx/T(d)/Ff 8192/V(lozinka)",
        widget % b"/FT/Tx/T(e)/F 2/V(skriveno)",
        b"<</Type/Annot/Subtype/FreeText/Rect[0 0 99 20]/Contents(Beleska)>>",
        b"<</FT/Ch/Ff 131072/T(b)/V%s/Kids[7 0 R]>>" % string("Ниш"),
    ]
    body = pdf(
        page_of("Prijava"),
        catalog=b"/AcroForm<</Fields[6 0 R 12 0 R 8 0 R 9 0 R 10 0 R]>>",
        page_entries=b"/Annots[6 0 R 7 0 R 8 0 R 9 0 R 10 0 R 11 0 R]",
        extras=extras,
    )
    assert texts(read(body)) == ["Prijava", TEXT, "Ниш", "Beleska"]


def test_an_xfa_form_gives_its_values():
    data = f"<xfa:datasets><xfa:data\n><f\n><ime\n>{TEXT}</ime\n><grad\n>Niš</grad\n></f\n></xfa:data\n>"
    catalog = b"/AcroForm<</Fields[]/XFA[(datasets) 6 0 R]>>"
    assert texts(read(pdf(page_of("Wait"), catalog=catalog, extras=[(data.encode(),)]))) == [
        "Wait",
        TEXT,
        "Niš",
    ]


@pytest.mark.parametrize(
    "place",
    [
        {"catalog": b"/Names<</EmbeddedFiles<</Names[(a) 6 0 R]>>>>"},
        {"page_entries": b"/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]/FS 6 0 R>>]"},
    ],
    ids=["attached", "pinned"],
)
def test_a_file_in_a_pdf_is_read(place):
    extras = [b"<</Type/Filespec/F(a.pdf)/EF<</F 7 0 R>>>>", (pdf(page_of(TEXT)),)]
    document = read(pdf(page_of("Omot"), extras=extras, **place))
    assert (texts(document), document.problems) == (["Omot", TEXT], [])


def test_a_scan_with_a_comment_is_still_reported():
    document = read(pdf(b"", page_entries=b"/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents(Vidi)>>]"))
    assert (texts(document), document.problems) == (["Vidi"], ["the PDF has no text; it may be a scan"])
