"""Foreign names, which Serbian also spells as they sound."""

import pytest

from wmspider.fst.spellings import suggest_spellings

TEXTS = [
    "Banka Inteza i Jetel, kod Jetela; u Банци Интези.",
    "Mejl Majkrosofta i Fejsbuka, Fejsbuk i Gugl. Folksvagen, Pežo, Reno i Rajfajzen.",
    "Banca Intesa, Yettelu i Microsoftu. Jelena, Interpol, Tadija i Beograd.",
]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Yettel", {"Jetel": 2}),
        ("Jetel", {"Yettel": 1}),
        ("Inteza", {"Intesa": 1}),
        ("Banka Intesa", {"Banka Inteza": 2, "Banca Intesa": 1}),
        ("Microsoft", {"Majkrosoft": 1}),
        ("Facebook", {"Fejsbuk": 2}),
        ("Google", {"Gugl": 1}),
        ("Volkswagen", {"Folksvagen": 1}),
        ("Peugeot", {"Pežo": 1}),
        ("Renault", {"Reno": 1}),
        ("Raiffeisen", {"Rajfajzen": 1}),
        ("Tadić", {}),
        ("Beograd", {}),
    ],
)
def test_a_spelling_is_suggested_with_the_matches_that_it_adds(phrase, expected):
    assert {each.phrase: each.matches for each in suggest_spellings([phrase], TEXTS, "sr")} == expected


def test_no_spelling_is_suggested_twice_or_for_another_language():
    assert suggest_spellings(["Yettel", "Jetel"], TEXTS, "sr") == []
    assert suggest_spellings(["Yettel"], TEXTS, "en") == []
