"""Damaged input gets a WmspiderError or works; it never gets another exception."""

import random

import pytest

from tests.fst.support import DELA, chain, save
from wmspider.errors import WmspiderError
from wmspider.fst import Matcher
from wmspider.fst.dela.compress import compress
from wmspider.fst.notation.fst2 import write_fst2
from wmspider.text.normalize import normalize_text

pytestmark = pytest.mark.filterwarnings("ignore::wmspider.fst.BudgetWarning")

TEXT = "The hot dog was Bill's, {S} 77 {cats,cat.N:p} well-known U.S. људи Tadica"
PIECES = [
    *'<>()[]{}+*.,:/\\"$#!~^|?=_-@% \n\0\t019aN²é\u0301љ',
    "<<",
    ">>",
    "<E>",
    "$x$",
    "_b_",
    "99999999999",
]
EXPRESSIONS = [
    r'(<be.V:P3s>+"hot dog"+\.)* <N~Hum><<^[a-c]+(g|s){1,2}$>>_f_ cat/X',
    r"<!DIC> {S} <<\(a\)\1[[:digit:]љ]>>_b_ <was,be.V>#<NB>/$x.EQUAL=#a$",
]
GRAPH = chain(
    "$x(", r"<N>+\"a b\"+\\\"/$[1,2]$X", "$x)", "$![", ":sub", "$]", "$<", "<DIC>/$e$", "$>", "<E>/$e.LEMMA$"
)


def damaged(dice, text):
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(text) + 1)
        kept = dice.choice([at, at, at + 1, at + 3, len(text) if dice.random() < 0.2 else at])
        text = text[:at] + dice.choice(["", *PIECES]) + text[kept:]
    return text


def outcomes(build, rounds):
    seen = set()
    for seed in range(rounds):
        try:
            matcher = build(random.Random(seed))
            matcher.find(TEXT)
            matcher.check()
            seen.add("works")
        except WmspiderError as error:
            assert len(str(error).splitlines()) <= 4
            seen.add("refused")
    return seen


ROUNDS = 400


@pytest.mark.parametrize("language", [None, "sr"])
def test_damaged_expressions(language):
    def build(dice):
        expression = damaged(dice, dice.choice(EXPRESSIONS))
        return Matcher.from_expression(expression, outputs="merge", language=language)

    assert outcomes(build, 2 * ROUNDS) == {"works", "refused"}


@pytest.mark.parametrize("suffix", [".grf", ".fst2"])
def test_damaged_graphs(tmp_path, dela, suffix):
    save(tmp_path, "sub.grf", chain("cat"))
    source = GRAPH
    if suffix == ".fst2":
        source = write_fst2(Matcher.from_file(save(tmp_path, "g.grf", GRAPH)).grammar)

    def build(dice):
        path = save(tmp_path, "g" + suffix, damaged(dice, source))
        return Matcher.from_file(path, outputs="merge", dictionaries=[dela], morpho_dictionaries=[dela])

    assert outcomes(build, ROUNDS) == {"works", "refused"}


def test_damaged_text_dictionaries_and_alphabets(tmp_path):
    def build(dice):
        return Matcher.from_expression(
            "<be>+<DIC>",
            dictionaries=[save(tmp_path, "d.dic", damaged(dice, DELA))],
            alphabet=save(
                tmp_path, "a.txt", damaged(dice, "#az\nBb\nTt\n") if dice.random() < 0.3 else "#az"
            ),
        )

    assert outcomes(build, ROUNDS) == {"works", "refused"}


@pytest.mark.parametrize("name", ["mini.bin", "mini-v1.bin", "mini.bin2"])
def test_damaged_compressed_dictionaries(tmp_path, shared, name):
    original = shared / "unitex/resources/features" / name
    _, inf = compress(DELA.splitlines(), original)

    def build(dice):
        data = bytearray(original.read_bytes())
        for _ in range(dice.randint(0, 12)):
            data[dice.randrange(len(data))] = dice.randrange(256)
        (tmp_path / name).write_bytes(data[: dice.randrange(len(data) * 8)])
        (tmp_path / name).with_suffix(".inf").write_text(
            damaged(dice, "\n".join(["0", *inf * 5])), encoding="utf-8"
        )
        return Matcher.from_expression(dice.choice(["<be>+<DIC>", "<be.V>"]), dictionaries=[tmp_path / name])

    assert outcomes(build, ROUNDS) == {"works", "refused"}


def test_any_phrase_is_matched_by_its_own_text():
    for seed in range(ROUNDS):
        phrase = damaged(random.Random(seed), "tim „orlova“ G17-plus")
        if any(char.isalnum() for char in phrase):
            assert Matcher.from_phrases([phrase], language="sr").find(normalize_text(phrase)), phrase
