import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.extract.samples import WORD, docx, odt, page_of, pdf, read, texts, zipped
from wmspider.extract import Unreadable, limits
from wmspider.extract.limits import Limits

FULL = "Posle sednice koja je trajala do kasno uveče novinarima se obratio"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{FULL} Boris\nTadić.\n\n \nDrugi pasus.\n", [f"{FULL} Boris Tadić.", "Drugi pasus."]),
        (f"Boris\nTadić {FULL}", [f"Boris Tadić {FULL}"]),
        (f"{FULL} Ta-\ndić.", [f"{FULL} Tadić."]),
        ("BORIS TA-\nDIĆ", ["BORIS TADIĆ"]),
        ("šef NATO-\na i Pavlović-\nLažetić, 5-\n7", ["šef NATO-a i Pavlović-Lažetić, 5-7"]),
        ("srpsko-\nhrvatska ekono-\nmijama", ["srpsko-hrvatska ekonomijama"]),
        ("Boris\n\x1b[1;31mTadić\x1b[0m\x1a", ["Boris Tadić"]),
        ("crno-beli i crno-\nbeli", ["crno-beli i crno-beli"]),
        (f"Naslov vesti\n{FULL}\non.\n{FULL}", ["Naslov vesti", f"{FULL} on.", FULL]),
        ("Spisak:\n- prvi\n- drugi", ["Spisak:", "- prvi", "- drugi"]),
        (f"{FULL * 4}\n{FULL * 4}", [FULL * 4] * 2),
    ],
)
def test_plain_text_is_cut_into_paragraphs(text, expected, newline):
    assert texts(read(text.replace("\n", newline))) == expected


def test_pdf_lines_are_joined_across_hyphens_and_pages():
    document = read(
        pdf(
            page_of("Bilten vlade", "Prva vest", f"{FULL} Ta-", "dić.", f"{FULL} Boris", "1"),
            page_of("Bilten vlade", "Tadić, opet.", "Strana 2 od 2"),
        )
    )
    assert (document.kind, document.title, document.problems) == ("pdf", "Bilten", [])
    assert texts(document) == ["Prva vest", f"{FULL} Tadić.", f"{FULL} Boris Tadić, opet.", "Bilten vlade"]


def test_pdf_paragraphs_part_at_gaps_and_changes_of_size():
    content = (
        b"BT /F 20 Tf 12 TL 50 750 Td (Naslov vesti) Tj /F 10 Tf T* (Prvi red i) Tj T* (Drugi red) Tj"
        b" T* T* (Govori Boris) Tj T* T* T* (Tadic) Tj ET"
    )
    assert texts(read(pdf(content))) == ["Naslov vesti", "Prvi red i Drugi red", "Govori Boris Tadic"]


def test_a_numbered_footer_does_not_split_a_name():
    document = read(pdf(page_of("Govori Boris", "Bilten, list 1"), page_of("Tadić.", "Bilten, list 2")))
    assert texts(document) == ["Govori Boris Tadić.", "Bilten, list 1", "Bilten, list 2"]


LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)
ENDLESS = [b"/X%d Do " % (n + 1) * 20 for n in range(12)] + [page_of("a")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"%PDF-1.7\nnothing", "damaged"), (pdf(b""), "no text"), (pdf(page_of("a"), trailer=LOCK), "password")],
    ids=["damaged", "scan", "locked"],
)
def test_an_unreadable_pdf_names_its_fault(body, cause):
    with pytest.raises(Unreadable, match=cause):
        read(body)


def test_an_endless_pdf_page_costs_only_the_rest_of_its_file():
    allowed = Limits(pdf_page_seconds=0.3)
    document = read(pdf(page_of("Tadić"), b"/X0 Do", forms=ENDLESS), allowed=allowed)
    assert texts(document) == ["Tadić"]
    assert "page 2" in document.problems[0]
    with pytest.raises(Unreadable, match="too costly"):
        read(pdf(b"/X0 Do", forms=ENDLESS), allowed=allowed)
    assert texts(read(pdf(page_of("Dalje")))) == ["Dalje"]


def test_a_pdf_with_too_much_text_keeps_its_first_pages():
    document = read(pdf(page_of(FULL), page_of(FULL)), allowed=Limits(pdf_characters=100))
    assert (texts(document), document.problems) == ([FULL], ["the PDF is too long to read beyond page 1"])


def test_pdfs_read_from_several_threads_keep_their_own_text():
    words = [f"Vest{n}" for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda word: texts(read(pdf(page_of(word))))[0], words)) == words


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def test_docx_gives_the_text_as_it_now_stands():
    box = f"<w:txbxContent><w:p>{run('Okvir')}</w:p></w:txbxContent>"
    body = (
        f"<w:p>{run('Boris')}<w:r><w:tab/><w:instrText>PAGE</w:instrText></w:r>{run('Ta')}"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        f"<w:del><w:r><w:delText>staro</w:delText></w:r></w:del><w:ins>{run('di&#263;')}</w:ins></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('Ćelija')}</w:p></w:tc></w:tr></w:tbl>"
    )
    others = {
        "word/footnotes.xml": f"<w:footnotes {WORD}><w:p>{run('Fusnota')}</w:p></w:footnotes>",
        "docProps/core.xml": "<cp:coreProperties><dc:title>Izveštaj</dc:title></cp:coreProperties>",
    }
    document = read(docx(body, **others))
    assert (document.title, texts(document)) == ("Izveštaj", ["Okvir", "Boris Tadić", "Ćelija", "Fusnota"])


def test_odt_gives_the_text_as_it_now_stands():
    body = (
        "<text:tracked-changes><text:p>staro</text:p></text:tracked-changes><text:h>Naslov</text:h>"
        "<text:p>Boris<text:s/>Ta<text:span>dić</text:span><text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>Fusnota</text:p></text:note-body></text:note><text:line-break/>ide</text:p>"
    )
    assert texts(read(odt(body))) == ["Naslov", "Fusnota", "Boris Tadić ide"]


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: docx(f"<w:p>{run('&a;')}</w:p>", '<!DOCTYPE d [<!ENTITY a "b">]>'), "entities"),
        (lambda: docx(" " * (limits.MAX_UNPACKED + 1)), "unpacks to more"),
        (lambda: docx("<w:p>"), "damaged"),
        (lambda: zipped({"word/document.xml": "<a/>"}, zipfile.ZIP_BZIP2), "damaged"),
        (lambda: odt("", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
    ],
)
def test_a_hostile_or_locked_office_file_is_refused(build, cause):
    with pytest.raises(Unreadable, match=cause):
        read(build())
