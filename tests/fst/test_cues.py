"""A text that is passed over at a glance has no match."""

import random

import pytest

from tests.fst.support import chain, save
from wmspider.fst import GraphError, Matcher
from wmspider.text.normalize import normalize_text

FIRST = r"""tadić Đoković djak ljudi Његош straße istanbul \"Boris\" <<^Tadi>> <<ović$>> <<^[Pp]redsed>>
    <<^ljud?i>> <<^(nj|lj)udi>> <<tad|lju>> <<^Tadić>>_f_ <<đakx*>> <<^đoković>> <<^tad.ć>>
    <!WORD><<dić>> <<^Тадић>> <<lju\\\\(di\\\\)*>>_b_ <E> <<tadx{0,2}ić>>""".split()  # noqa: SIM905
WORDS = """Tadić TADIĆ Tadica Тадић ТАДИЋА tadić Đoković Djokovic Doković Ђоковић đak djak ђак ljudi LJUDI
    Људи ЉУДИ ǉudi ljui lju njudi Njegoš NJEGOS ЊЕГОШ straße STRAßE İstanbul ISTANBUL Boris predsednik
    Председник ĐOKOVIĆ i vlada , 7""".split()  # noqa: SIM905
ZONES = [[], [], ["$![", "vlada", "$]"], ["$[", "<WORD>", "$]"], ["$x(", "<E>", "$x)"], ["<E>+vlada", "$*"]]


@pytest.mark.parametrize("seed", range(6))
def test_a_text_with_a_match_is_never_passed_over(tmp_path, seed):
    dice, matched, passed_over = random.Random(seed), 0, 0
    letters = "".join(f"{letter.upper()}{letter}\n" for letter in "abcdefghijklmnopqrstuvwxyzčćđšž")
    alphabet = save(tmp_path, "Alphabet.txt", letters + "Dđ\nCć\n" * (seed % 2))
    for _ in range(40):
        boxes = [*dice.choice(ZONES), "+".join(dice.sample(FIRST, dice.randint(1, 3))), "<E>+<TOKEN>"]
        options = {"language": dice.choice([None, "sr", "tr"]), "alphabet": dice.choice([None, alphabet])}
        try:
            matcher = Matcher.from_file(save(tmp_path, "main.grf", chain(*boxes)), **options)
        except GraphError:
            continue
        texts = [normalize_text(" ".join(dice.choices(WORDS, k=dice.randint(1, 4)))) for _ in range(40)]
        with_match, promising = set(filter(matcher.find, texts)), set(matcher.promising(texts))
        assert with_match <= promising, boxes
        matched, passed_over = matched + len(with_match), passed_over + len(set(texts) - promising)
    assert min(matched, passed_over) > 100


def test_a_capital_that_only_the_alphabet_gives_a_letter_hides_no_match(tmp_path):
    alphabet = save(tmp_path, "Alphabet.txt", "Dđ\n")
    matcher = Matcher.from_expression("<<^đoković>>", language="sr", alphabet=alphabet)
    assert matcher.find("Doković") and matcher.promising(["Doković", "Tadić"]) == ["Doković"]


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("<<^[Tt]adić>> + vlada", {}, ["TADIĆ ćuti", "Vlada"]),
        ("<<^Tadić>>", {"language": "sr"}, ["TADIĆ ćuti", "са Тадићем"]),
        ("<<^Tadić>> + <NB>", {}, None),
        ("Tadić", {"sentences": True}, None),
    ],
)
def test_only_a_query_that_spells_all_its_first_words_passes_texts_over(query, options, expected):
    texts = ["Vreme", "TADIĆ ćuti", "Vlada", "са Тадићем"]
    assert Matcher.from_expression(query, **options).promising(texts) == (expected or texts)
