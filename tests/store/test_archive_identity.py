"""Which pages are one article, and which are two."""

import pytest

from tests.store.test_archive import FOUR, ONE, THREE, TWO, archived
from tests.support.stored import article, record
from wmspider.store.archive.articles import address_key
from wmspider.store.tables.archive import addresses

A, B = "http://news.example/vesti/1001/prva-vest-dana", "http://news.example/vesti/1002/druga-vest-dana"
FIXED = "http://news.example/pregled-dnevne-stampe"
TEMPLATE = [f"{ONE} {TWO} {ONE}", f"{THREE} {FOUR}", f"{FOUR} {TWO}"]
TADIC, NIKOLIC = "Dužnik je Tadić komerc.", "Dužnik je Nikolić promet."
MONDAY, MONDAY_NOON, TUESDAY = "2026-12-28T08:00:00+01:00", "2026-12-28T12:00:00+01:00", "2026-12-29"


def twice(store, *visits):
    """What the archive holds, which a second reading must not change."""
    record(store, *visits)
    first = archived(store)
    record(store, *visits)
    assert archived(store) == first
    return first


@pytest.mark.parametrize(
    ("urls", "first", "canonical"),
    [
        ((A, B), [TADIC], None),
        ((FIXED, f"{FIXED}-2"), [TADIC], None),
        ((A, B), [], None),
        ((A, B), [TADIC], A),
    ],
)
def test_notices_from_one_template_are_two(sqlite, urls, first, canonical):
    notices = list(zip(urls, ([*first, *TEMPLATE], [NIKOLIC, *TEMPLATE]), strict=True))
    visits = [article(url, *text, published=MONDAY, canonical=canonical) for url, text in notices]
    assert twice(sqlite, *visits) == notices


def test_an_article_takes_its_address_back_from_a_page_that_named_it(sqlite):
    clone, real = article(B, TWO, title="Druga", canonical=A), article(A, ONE)
    assert twice(sqlite, clone, real) == [(B, [TWO]), (A, [ONE])]


def test_an_address_that_two_articles_name_is_neithers(sqlite):
    visits = [article(url, text, title=url, canonical=FIXED) for url, text in ((A, ONE), (B, TWO))]
    assert twice(sqlite, *visits) == [(A, [ONE]), (B, [TWO])]


@pytest.mark.parametrize("days", [(MONDAY, TUESDAY), (None, None)])
def test_a_column_with_one_title_and_canonical_address_is_an_article_a_day(sqlite, days):
    column = [("http://news.example/ponedeljak", [ONE]), ("http://news.example/utorak", [TWO])]
    visits = [article(url, *text, canonical=FIXED, published=days[n]) for n, (url, text) in enumerate(column)]
    assert twice(sqlite, *visits) == column


@pytest.mark.parametrize(
    ("title", "published", "text", "count"),
    [
        ("Druga", MONDAY_NOON, [TWO], 2),
        ("Vest", TUESDAY, [TWO], 1),
        ("Druga", MONDAY, [TWO], 1),
        ("Vest", MONDAY_NOON, [TWO], 1),
        ("Druga", TUESDAY, [ONE, TWO], 1),
    ],
)
def test_a_new_piece_at_a_fixed_address_is_a_new_article(sqlite, title, published, text, count):
    record(sqlite, article(FIXED, ONE, published=MONDAY))
    assert twice(sqlite, article(FIXED, *text, title=title, published=published))[count - 1 :] == [
        (FIXED, text)
    ]


def test_a_page_that_selectors_read_anew_is_no_new_piece(sqlite):
    record(sqlite, article(A, ONE, ("furniture", TWO), published=MONDAY))
    record(sqlite, article(A, ("furniture", ONE), TWO, published=TUESDAY))
    assert archived(sqlite) == [(A, [TWO])]


def test_notices_under_one_sections_number_are_two(sqlite):
    for name, text, published in (("tadic", TADIC, MONDAY), ("nikolic", NIKOLIC, MONDAY_NOON)):
        record(sqlite, article(f"{A}-{name}", text, *TEMPLATE, title=name, published=published))
    assert len(archived(sqlite)) == 2


def test_an_article_that_is_stored_under_its_text_alone_is_found(sqlite):
    record(sqlite, article(A, ONE))
    with sqlite.write() as connection:
        connection.execute(addresses.delete())
        key = address_key("", f"news.example\nvest\n{ONE}")
        connection.execute(addresses.insert(), {"key": key, "article_id": 1, "part": 1})
    assert twice(sqlite, article(FIXED, ONE)) == [(A, [ONE])]


def test_a_copy_from_before_an_edit_and_a_new_date_is_no_second_article(sqlite):
    record(sqlite, article(A, NIKOLIC, *TEMPLATE, published=TUESDAY))
    record(sqlite, article(f"{A}/amp", TADIC, *TEMPLATE, published=MONDAY, canonical=A))
    assert len(archived(sqlite)) == 1


def test_two_mails_with_one_message_id_are_two(sqlite):
    mails = [("mid:a@example.org", [text, *TEMPLATE]) for text in (TADIC, NIKOLIC)]
    assert twice(sqlite, *(article(url, *text, published=MONDAY) for url, text in mails)) == mails


@pytest.mark.parametrize("order", [1, -1])
def test_a_next_page_with_its_own_title_and_date_is_another_article(sqlite, order):
    posts = [
        article(A, ONE, published=MONDAY, next_page=B),
        article(B, TWO, title="Druga", published=TUESDAY),
    ]
    assert twice(sqlite, *posts[::order]) == [(A, [ONE]), (B, [TWO])][::order]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Вест", ["Ово је први пасус.", "А ово је други."]),
        ("Vest", ["Ovo je prvi pasus. A ovo je drugi."]),
        ("Vest (VIDEO)", ["Ovo je prvi pasus.", "A ovo je drugi."]),
    ],
)
def test_a_copy_in_the_other_script_in_one_block_or_with_a_label_needs_no_link(sqlite, title, text):
    original = ["Ovo je prvi pasus.", "A ovo je drugi."]
    assert twice(sqlite, article(A, *original), article(FIXED, *text, title=title)) == [(A, original)]


def test_a_copy_finds_an_article_whose_title_an_earlier_one_has(sqlite):
    record(sqlite, article(A, ONE), article(B, TWO), article("http://news.example/print?id=2", TWO))
    assert archived(sqlite) == [(A, [ONE]), (B, [TWO])]


def test_a_retitled_corrected_and_redated_article_is_known_by_its_number(sqlite):
    moved = A.replace("prva-vest", "novi-naslov")
    corrected = [*TEMPLATE, TADIC.replace("je", "je ipak")]
    record(sqlite, article(A, *TEMPLATE, TADIC, published=MONDAY))
    record(sqlite, article(moved, *corrected, title="Novi naslov", published=MONDAY_NOON))
    assert archived(sqlite) == [(moved, corrected)]


def test_notices_of_one_moment_under_one_sections_number_are_two(sqlite):
    for name, text in (("tadic", TADIC), ("nikolic", NIKOLIC)):
        record(sqlite, article(f"{A}-{name}", text * 3, *TEMPLATE[1:], title=name, published=MONDAY))
    assert len(archived(sqlite)) == 2


@pytest.mark.parametrize("url", [A, "http://news.example/vest.php?id=1001"])
def test_an_address_with_a_number_holds_one_article_however_it_is_rewritten(sqlite, url):
    record(sqlite, article(url, ONE, published=MONDAY))
    record(sqlite, article(url, TWO, title="Demanti", published=TUESDAY))
    assert archived(sqlite) == [(url, [TWO])]


@pytest.mark.parametrize("published", [TUESDAY, "2026-12-27T23:30:00Z"])
def test_a_copy_that_names_its_article_may_have_another_date_and_a_line_of_its_own(sqlite, published):
    record(sqlite, article(A, *TEMPLATE, TADIC, published="2026-12-28T00:30:00+01:00"))
    record(sqlite, article(A.replace("/vesti", "/amp"), *TEMPLATE, NIKOLIC, published=published, canonical=A))
    assert len(archived(sqlite)) == 1


def test_a_page_under_the_first_pages_address_is_its_part_whatever_its_title_and_time(sqlite):
    record(sqlite, article(A, ONE, published=MONDAY, next_page=f"{A}/2"))
    record(sqlite, article(f"{A}/2", TWO, title="Druga", published=MONDAY_NOON))
    assert archived(sqlite) == [(A, [ONE, TWO])]
