"""The title, date and authors that files, mails and the entries of feeds give."""

import json

import pytest

from tests.extract.samples import docx, odt, page_of, pdf, read
from tests.extract.test_feeds import atom, rss
from wmspider.extract import Metadata

ANA = Metadata("Banka & grad", "2026-03-02T10:30:00+01:00", ("Ana Lipić", "Petar Javor"))


def word(*lines, title="", creator=""):
    core = (
        f"<cp:coreProperties><dc:title>{title}</dc:title><dc:creator>{creator}</dc:creator>"
        "<dcterms:created>2026-03-02T10:30:00+01:00</dcterms:created>"
        "<dcterms:modified>2026-04-01T00:00:00Z</dcterms:modified></cp:coreProperties>"
    )
    return docx("".join(f"<w:p><w:t>{line}</w:t></w:p>" for line in lines), **{"docProps/core.xml": core})


ODT_META = (
    "<office:document-meta><office:meta><dc:title>Banka &amp; grad</dc:title><dc:creator>Lektor</dc:creator>"
    "<meta:initial-creator>Ana Lipić, Petar Javor</meta:initial-creator>"
    "<meta:creation-date>2026-03-02T10:30:00.123456789+01:00</meta:creation-date></office:meta>"
)
PDF_INFO = b"/Title(Banka & grad)/CreationDate(D:20260302103000+01'00')/Author<FEFF%s>" % (
    "Ana Lipić i Petar Javor".encode("utf-16-be").hex().encode()
)
MAIL = (
    "From: =?utf-8?q?Ana_Lipi=C4=87?= <a@example.org>,\n Petar Javor <p@example.org>\n"
    "Subject: Banka & grad\nDate: Mon, 2 Mar 2026 10:30:00 +0100\nMessage-ID: <1@example.org>\n\nTekst"
)


@pytest.mark.parametrize(
    "body",
    [
        word("Tekst", title="Banka &amp; grad", creator="Ana Lipić; Petar Javor"),
        odt("<text:p>Tekst</text:p>", **{"meta.xml": ODT_META}),
        pdf(page_of("Tekst"), info=PDF_INFO),
        MAIL,
    ],
    ids=["docx", "odt", "pdf", "mail"],
)
def test_a_file_gives_its_own_title_date_and_authors(body):
    assert read(body).metadata == ANA


@pytest.mark.parametrize(
    ("sender", "authors"),
    [
        ("a@example.org", ("a@example.org",)),
        ("=?utf-8?q?Lipi=C4=87=2C_Ana?= <a@b.rs>", ("Lipić, Ana",)),
        ("", ()),
    ],
)
def test_a_mails_author_is_its_sender_and_a_bad_date_is_none(sender, authors):
    assert read(f"From: {sender}\nDate: soon\nMIME-Version: 1.0\n\nA").metadata == Metadata(authors=authors)


def test_what_an_editor_fills_in_by_itself_is_no_title_or_author():
    metadata = read(word("Tekst", title="Microsoft Word - a.doc", creator="Windows User")).metadata
    assert (metadata.title, metadata.authors) == ("", ())


@pytest.mark.parametrize(
    ("line", "published"),
    [
        ("U Novom Sadu, 5. juna 2026. godine", "2026-06-05"),
        ("Београд, 5.6.2026.", "2026-06-05"),
        ("Datum: 2026-06-05", "2026-06-05"),
        ("June 5, 2026", "2026-06-05"),
        ("Rok za prijavu je 5. jun 2026.", None),
        ("Rođen: 5.6.1970.", None),
    ],
)
def test_a_dateline_and_a_byline_outrank_the_properties(line, published):
    lines = ["Saopštenje", line, "Аутор: Ана Липић", "Tekst."]
    assert read("\n".join(lines)).metadata == Metadata("", published, ("Ана Липић",))
    assert read(word(*lines, creator="Neko")).metadata == Metadata(
        "", published or ANA.published, ("Ана Липић",)
    )


ITEM = {"url": "/a", "title": ANA.title, "date_published": ANA.published, "date_modified": "2026-04-01"}
AUTHORS = [{"name": name} for name in ANA.authors]
ATOM_ENTRY = (
    "<link href='/a'/><title>Banka &amp; grad</title>"
    f"<updated>2026-04-01T00:00:00Z</updated><published>{ANA.published}</published>"
)
ATOM_AUTHORS = "".join(f"<author><uri>/o</uri><name>{name}</name></author>" for name in ANA.authors)
RSS_ITEM = (
    "<link>/a</link><title>Banka &amp;amp; grad</title><pubDate>Mon, 02 Mar 2026 10:30:00 +0100</pubDate>"
)


@pytest.mark.parametrize(
    "body",
    [
        rss(
            RSS_ITEM
            + "<author>d@example.org</author><dc:creator><![CDATA[Ana Lipić i Petar Javor]]></dc:creator>"
        ),
        rss(
            RSS_ITEM + "<author>a@example.org (Ana Lipić)</author><author>Petar Javor &lt;p@b.rs&gt;</author>"
        ),
        atom(ATOM_ENTRY + ATOM_AUTHORS, "<author><name>Glasnik</name></author>"),
        atom(ATOM_ENTRY, ATOM_AUTHORS),
        json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [{**ITEM, "authors": AUTHORS}]}),
        json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [ITEM], "authors": AUTHORS}),
    ],
)
def test_a_feed_gives_each_entrys_title_date_and_authors(body):
    assert read(body).entries == {"/a": ANA}


def test_a_time_of_change_is_no_date_of_publication():
    assert read(atom("<link href='/a'/><updated>2026-04-01</updated>")).entries == {"/a": Metadata()}


def test_a_news_sitemap_gives_titles_and_dates():
    sitemap = (
        "<urlset><url><loc>/b</loc><lastmod>2026-04-01</lastmod></url><url><loc>/a</loc><n:news>"
        "<n:publication><n:name>Glasnik</n:name></n:publication><n:title>Banka &amp; grad</n:title>"
        f"<n:publication_date>{ANA.published}</n:publication_date></n:news></url></urlset>"
    )
    assert read(sitemap).entries == {"/a": Metadata(ANA.title, ANA.published)}
