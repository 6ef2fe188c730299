import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.news import OTHER, WIRE
from wmspider.fst.serbian import cyrillic
from wmspider.mentions.edits import Wording
from wmspider.text.diff import marked_diff, word_diff

TITLE, OURS, NEXT = "Banka Morava pod istragom", "Banka Morava je prekršila zakon.", "Istraga još traje."
BEFORE = Wording(TITLE, [f"{OURS} {NEXT}", *OTHER])


@pytest.mark.parametrize(
    "blocks",
    [
        [OURS, NEXT],
        [WIRE[1], f"{NEXT} {OURS}"],
        [f"{OURS} Istraga je završena."],
        [cyrillic(OURS)],
        ["„Banka  Morava” je prekrsila zakon."],
    ],
)
def test_moving_or_respelling_a_sentence_is_no_edit(blocks):
    assert BEFORE.edits([OURS], Wording(TITLE, blocks)) == []


@pytest.mark.parametrize(
    "new",
    ["Banka Morava nije prekršila zakon.", "Jedna banka je prekršila zakon.", f"Nije tačno da {OURS}"],
)
def test_an_edited_sentence_is_paired_with_its_new_wording(new):
    assert BEFORE.edits([OURS, OURS], Wording(TITLE, [WIRE[1], f"{new} {NEXT}"])) == [(OURS, new)]


def test_a_figure_counts_and_a_counter_does_not():
    old = "Banka Morava duguje 5 miliona | pre 10 minuta"
    before = Wording(TITLE, [old])
    assert not before.edits([old], Wording(TITLE, [old.replace("10", "25")]))
    assert before.edits([old], Wording(TITLE, [old.replace("5", "50")]))


def test_a_removed_sentence_has_no_new_wording():
    later = Wording(TITLE, [NEXT, WIRE[1]])
    assert BEFORE.edits([OURS], later) == [(OURS, None)]
    assert BEFORE.edits([OURS], later, elsewhere=["Meni", OURS]) == [], "it only has another role now"


def test_a_title_has_changed_even_if_a_teaser_still_shows_it():
    later = Wording("Nove provere", [OURS])
    assert BEFORE.edits([TITLE], later, elsewhere=[TITLE]) == [(TITLE, "Nove provere")]


def test_an_excerpt_may_grow():
    cut = "Banka Morava je prekr…"
    assert Wording(TITLE, [cut]).edits([cut], BEFORE) == []


def test_a_notice_is_not_the_article_but_a_retraction_is():
    assert not BEFORE.is_same_article(Wording("Vraćamo se uskoro", ["Sajt trenutno nije dostupan."]))
    assert BEFORE.is_same_article(Wording(TITLE, ["Tekst je povučen."]))
    assert BEFORE.is_same_article(Wording("Nov naslov", OTHER[:1]))


def test_a_diff_marks_words():
    marked = marked_diff("Banka Morava duguje 1,5 miliona.", "Jedna banka duguje 1,2 miliona evra.")
    assert marked == "[-Banka Morava-] {+Jedna banka+} duguje [-1,5-] {+1,2+} miliona {+evra+}."


@given(st.text("ab 1,.{}"), st.text("ab 1,.{}"))
def test_a_diff_holds_both_texts(old, new):
    pieces = word_diff(old, new)
    assert "".join(text for sign, text in pieces if sign != "-") == new.rstrip()
    assert "".join(text for sign, text in pieces if sign != "+").replace(" ", "") == old.replace(" ", "")
