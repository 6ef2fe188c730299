import codecs
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.samples import docx, page_of, pdf, read, texts
from wmspider.extract import decode_text

LATIN = "Juče je Đorđe Šapić rekao Tadiću da žuri, a ćerka će čekati u Nišu."
CYRILLIC = "Јуче је Ђорђе Шапић рекао Тадићу да жури, а ћерка ће чекати у Нишу."
GREEK = "Ο πρόεδρος μίλησε χθες στη Βουλή για την οικονομία."
LABELS = [None, "utf-8", "iso-8859-1", "windows-1250", "windows-1251", "ISO-8859-2", "utf-16", "none", "hex"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((LATIN, name) for name in ("utf-8", "cp1250", "iso-8859-2")),
        *((CYRILLIC, name) for name in ("utf-8", "cp1251", "iso-8859-5")),
        ("Stigao je Tadić.", "cp1250"),
        ("Stigao je Šapić.", "iso-8859-2"),
        ("Boris Tadic: Тадић", "cp1251"),
        (GREEK, "cp1253"),
        (GREEK, "iso-8859-7"),
    ],
)
def test_text_is_read_with_a_right_declaration_or_none(text, encoding):
    for charset, meta in [("", ""), (f"; charset={encoding}", ""), ("", f'<meta charset="{encoding}">')]:
        assert texts(read(text.encode(encoding), "text/plain" + charset)) == [text]
        assert texts(read(f"<html>{meta}<p>{text}".encode(encoding), "text/html" + charset)) == [text]


@pytest.mark.parametrize("text", [LATIN, CYRILLIC, GREEK])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_outranks_the_header_and_the_job(text, encoding):
    body = f"\ufeff<p>{text}".encode(encoding)
    assert texts(read(body, "text/html; charset=iso-8859-1", encoding="cp1250")) == [text]


@pytest.mark.parametrize("text", [LATIN, CYRILLIC, GREEK])
@pytest.mark.parametrize("label", ["iso-8859-1", "us-ascii", "windows-1250", "iso-8859-2"])
def test_utf8_under_a_wrong_label_is_mended(text, label):
    assert texts(read(f"<p>{text}", f"text/html; charset={label}")) == [text]


def test_text_that_was_encoded_twice_is_mended_and_clean_text_is_not():
    assert texts(read("<p>Stigao je TadiÄ‡<p>ĐŽ, Сјеница, PÂÇ")) == ["Stigao je Tadić", "ĐŽ, Сјеница, PÂÇ"]


@pytest.mark.parametrize("encoding", ["cp1250", "cp852", "utf-16-le"])
@pytest.mark.parametrize(
    "form", ["{}", "<meta charset=utf-8><p>{}", "<rss><item><title>{}</title></item></rss>"]
)
def test_a_named_encoding_overrides_what_is_declared(form, encoding):
    body = form.format(LATIN).encode(encoding)
    for saved in (body, gzip.compress(body)):
        document = read(saved, "text/plain; charset=iso-8859-1", encoding=encoding)
        assert (texts(document), document.encoding) == ([LATIN], encoding)


def test_a_named_encoding_leaves_documents_and_mail_alone():
    mail = "Message-ID: <a@example.org>\nSubject: Tadić\nContent-Type: text/plain; charset=utf-8\n\n"
    for body in (pdf(page_of("Tadić")), docx("<w:p><w:t>Tadić</w:t></w:p>"), mail):
        assert texts(read(body, encoding="cp1251")) == ["Tadić"]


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


def test_letters_lost_to_a_wrong_label_are_reported():
    body = f"<p>{LATIN}".encode("cp1250")
    assert "set the job's encoding" in read(body, "text/html; charset=utf-8").problems[0]
    assert read(body, "text/html; charset=utf-8", encoding="cp1250").problems == []
    assert read("<p>Lost at the source: \ufffd\ufffd\ufffd").problems == []


def test_a_stray_byte_costs_utf8_only_itself():
    body = "<p>Tadić<p>".encode() + b"\x96"
    assert texts(read(body, "text/html; charset=utf-8")) == ["Tadić", "\ufffd"]
    assert texts(read(body))[0] == "Tadić"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
def test_robots_txt_loses_its_byte_order_mark(encoding):
    rules = "User-agent: *\r\nDisallow: /češće\r\n"
    assert decode_text(rules.encode(encoding), "text/plain") == rules


@given(st.binary(max_size=200), st.sampled_from([*LABELS, "utf-7", "idna", "punycode", "undefined", "big5"]))
def test_any_bytes_decode_to_text_that_can_be_stored(body, label):
    for mark in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        text = decode_text(mark + body, f"text/plain; charset={label}")
        assert text.encode().decode() == text
