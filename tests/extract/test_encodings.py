import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.samples import read, texts
from wmspider.extract import decode_text

LATIN = "Juče je Đorđe Šapić rekao Tadiću da žuri, a ćerka će čekati u Nišu."
CYRILLIC = "Јуче је Ђорђе Шапић рекао Тадићу да жури, а ћерка ће чекати у Нишу."
WRITTEN = [
    *(
        (LATIN, name)
        for name in ("utf-8", "utf-8-sig", "cp1250", "iso-8859-2", "utf-16", "utf-16-be", "utf-32")
    ),
    *((CYRILLIC, name) for name in ("utf-8", "cp1251", "iso-8859-5", "utf-16", "utf-16-le", "utf-16-be")),
    (CYRILLIC.upper(), "cp1251"),
    (LATIN.upper(), "iso-8859-2"),
    ("Stigao je Tadić.", "cp1250"),
    ("Stigao je Šapić.", "iso-8859-2"),
    ("„Tadić“ – rekao je… © 2026", "cp1250"),
    ("Boris Tadic: Тадић", "cp1251"),
]
LABELS = [None, "utf-8", "iso-8859-1", "windows-1250", "windows-1251", "ISO-8859-2", "utf-16", "none", "hex"]


@pytest.mark.parametrize(("text", "encoding"), WRITTEN)
def test_serbian_is_read_whatever_is_declared(text, encoding):
    for label in LABELS:
        charset = f"; charset={label}" if label else ""
        meta = f'<meta charset="{label}">' if label else ""
        assert decode_text(text.encode(encoding), "text/plain" + charset) == text, label
        assert texts(read(text.encode(encoding), "text/plain" + charset)) == [text], label
        assert texts(read(f"<html><p>{text}".encode(encoding), "text/html" + charset)) == [text], label
        assert texts(read(f"<html>{meta}<p>{text}".encode(encoding), "text/html")) == [text], label


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Le père a déjà mangé à Genève.", "iso-8859-1"),
        ("Il caffè è caldo.", "iso-8859-1"),
        ("Præsidenten går på æblemarked.", "windows-1252"),
        ("A café, señor Müller, and Åsa’s crème.", "windows-1252"),
        ("Zażółć gęślą jaźń.", "iso-8859-2"),
        ("Příliš žluťoučký kůň.", "windows-1250"),
        ("Президент сказал, что приедет.", "koi8-r"),
        ("Ο πρόεδρος μίλησε χθες.", "iso-8859-7"),
        ("Başbakan ığdır'a gitti.", "windows-1254"),
        ("大統領は昨日話した。", "shift_jis"),
        ("大統領は昨日話した。", "iso-2022-jp"),
        ("总统昨天发表了讲话。", "gb2312"),
    ],
)
def test_a_right_declaration_holds_for_other_languages(text, label):
    assert texts(read(f"<p>{text}".encode(label), f"text/html; charset={label}")) == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Le père a déjà mangé à Genève, où il était né.", "cp1252"),
        ("Президент сказал, что приедет завтра.", "koi8-r"),
        ("大統領は昨日、東京で記者会見を開き、新しい経済政策について詳しく説明しました。" * 3, "shift_jis"),
    ],
)
def test_other_languages_are_recognised_undeclared(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_stray_byte_costs_utf8_nothing():
    assert texts(read("<p>Tadić".encode() + b" \x96 da</p>")) == ["Tadić – da"]
    assert decode_text(CYRILLIC.encode()[:-2]).startswith(CYRILLIC[:-2])


@pytest.mark.parametrize(("copies", "pasted"), [(5, 1), (1, 5)])
def test_a_page_pasted_together_from_two_encodings_is_read_whole(copies, pasted):
    body = f"<p>{LATIN}".encode() * copies + f"<p>{LATIN}".encode("cp1250") * pasted
    assert texts(read(body)) == [LATIN] * 6


def test_the_encoding_is_named_as_browsers_name_it():
    assert read(f"<p>{LATIN}".encode("cp1250")).encoding == "windows-1250"
    assert read(f"<p>{LATIN}".encode("iso-8859-2")).encoding == "iso-8859-2"
    assert read("<p>plain", "text/html; charset=cp-1251").encoding == "windows-1251"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1250"])
def test_robots_txt_loses_its_byte_order_mark(encoding):
    rules = "User-agent: *\r\nDisallow: /češće\r\n"
    assert decode_text(rules.encode(encoding), "text/plain") == rules


@given(st.binary(max_size=200), st.sampled_from([*LABELS, "utf-7", "idna", "punycode", "undefined", "big5"]))
def test_any_bytes_decode_to_text_that_can_be_stored(body, label):
    for mark in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        text = decode_text(mark + body, f"text/plain; charset={label}")
        assert text.encode().decode() == text
