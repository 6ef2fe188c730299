import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.news import BACKGROUND, OTHER, WIRE
from wmspider.mentions.stories import MAX_WORDS, Text, keys, likeness, probes

CYRILLIC = str.maketrans("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш")
REPRINTS = {
    "retitled": WIRE,
    "cut": WIRE[:1],
    "extended": [OTHER[0], *WIRE, OTHER[1]],
    "edited": [
        each.replace("banka", "kuća").replace("godine", "leta").replace(" i ", " te ") for each in WIRE
    ],
    "Cyrillic": [each.lower().replace("nj", "њ").replace("lj", "љ").translate(CYRILLIC) for each in WIRE],
    "no diacritics": [" ".join(WIRE).translate(str.maketrans("čćšžđ", "ccszd"))],
    "ijekavian": [each.replace("mesec", "mjesec").replace("vreme", "vrijeme") for each in WIRE],
}


@pytest.mark.parametrize("kind", REPRINTS)
def test_a_reprint_is_like_its_original_and_each_finds_the_other(kind):
    one, other = Text("Krediti", WIRE, "a"), Text("Dobra vest", REPRINTS[kind], "b")
    assert likeness(one, other) == likeness(other, one) > 0
    for filed, asking in ((one, other), (other, one)):
        assert probes(asking).keys() & keys(probes(filed), ())


def test_shared_background_makes_no_reprint():
    assert not likeness(Text("A", [*WIRE, BACKGROUND], "a"), Text("B", [*OTHER, BACKGROUND], "b"))
    assert not likeness(Text("A", [WIRE[0], BACKGROUND], "a"), Text("B", [OTHER[0], BACKGROUND], "b"))


def test_one_form_with_other_figures_is_no_reprint():
    form = "Srednji kurs dinara danas iznosi {} za evro, a prema dolaru {} dinara, objavila je Narodna banka."
    monday, tuesday = [form.format("117,12", "108,44")], [form.format("117,15", "107,91")]
    assert likeness(Text("Kurs", monday, "a"), Text("Dinar", monday, "b"))
    assert not likeness(Text("Kurs", monday, "a"), Text("Kurs", tuesday, "b"))


def test_an_outlet_reprints_itself_only_with_the_same_text():
    assert likeness(Text("A", WIRE, "a"), Text("B", WIRE, "a"))
    assert not likeness(Text("A", WIRE, "a"), Text("B", REPRINTS["edited"], "a"))


def test_a_script_without_spaces_is_compared_by_characters():
    text = "摩拉瓦银行今天宣布将向小型企业提供新的贷款并降低利率以支持当地经济的发展"
    assert likeness(Text("A", [text], "a"), Text("B", [f"据报道{text}"], "b"))


def test_only_the_beginning_of_a_huge_text_is_read():
    assert len(Text("", WIRE * 500).words) == MAX_WORDS


@given(st.lists(st.text() | st.sampled_from(WIRE), max_size=4), st.lists(st.text(), max_size=3))
def test_any_text_can_be_compared(ours, theirs):
    one, other = Text("", ours), Text("", ours[:1] + theirs)
    assert 0 <= likeness(one, other) <= 1
    assert all(0 <= key < 2**63 for key in keys(probes(one), ()))
