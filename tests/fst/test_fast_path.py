"""The fast path gives what the general matcher gives alone, whatever it has met before."""

import itertools
import random
import re

import pytest

from tests.fst.support import chain, found, grf, save
from wmspider.fst import GraphError, Matcher
from wmspider.fst.engine import dfa
from wmspider.fst.interrupt import Interrupted, until

LABELS = [
    *(
        "cat",
        "dog",
        "hot",
        "Bill",
        "a",
        "7",
        "-",
        ",",
        ".",
        r"\"Cat\"",
        "<E>",
        "#",
        "\\ ",
        "{^}",
        "{$}",
        "{S}",
    ),
    *("<WORD>", "<!WORD>", "<UPPER>", "<!FIRST>", "<TOKEN>", "<NB>", "<NB><<^7$>>", "<<^c>>", "<<^lj>>"),
    *("<DIC>", "<!DIC>", "<SDIC>", "<CDIC>", "<N>", "<!N>", "<!.N>", "<A>", "<N:p>", "<N+Hum>", "<N><<g$>>"),
    *("<be.V>", "<be>", "<cat>", "<hot dog>", "<United States>", "<well known>"),
    *("<Tadić>", "ljudi", "Đoković", "<čovek>"),
]
PLAIN = [label for label in LABELS if not re.search(r"NB|DIC|<!\.?N|[#^$]}|^#|\\ |{S}", label)]
WORDS = [
    *("cat", "cats", "Cat", "dog", "hot", "hot dog", "dogs", "stand", "is", "was", "has been", "it's"),
    *("Bill", "bill", "BILL", "N", "U.S.", "well-known", "well", "known", "a", "7", "77", "-", ",", "."),
    *("{", "}", "zork", "Тадића", "Tadica", "људи", "LJUDI", "Djokovic"),
    *("ca\u00adt", "c\u030cat", "\u200b", "\ufeff"),
]
RARE = ["{S}", "{STOP}", "{cats,cat.N:p}"]
GAPS = [" "] * 12 + ["", "", "  ", "\n", "\t", " \r\n", "\u00a0", "\u2009", " " * 40]
ZONES = [("$[", "$]"), ("$![", "$]"), ("$x(", "$x)"), ("$|y(", "$|y)"), ("$<", "$>"), ("<E>", "$*")]
OUTPUTS = [""] * 8 + ["/X", "/$x$", "/$y$", "/${1}$", "/$x.SET$", "/$[1,2]$", "/$[1,]$"]


def random_graph(dice, calls):
    contents = []
    for _ in range(dice.randint(1, 3)):
        box = "+".join(dice.sample(LABELS, dice.randint(1, 5))) + dice.choice(OUTPUTS)
        box = dice.choice(calls) if calls and dice.random() < 0.25 else box
        before, after = dice.choice(ZONES)
        contents += [before, box, after] if dice.random() < 0.3 else [box]
    return chain(*contents)


def random_text(dice):
    words = dice.choices(WORDS + RARE * (dice.random() < 0.1), k=dice.choice([0, 1, 2, 5, 12, 50]))
    return dice.choice(["", "", " "]) + "".join(word + dice.choice(GAPS) for word in words)


def random_matcher(dice, folder, dela):
    high = save(folder, "high-.dic", "Bill,.X\nhot dog,.X\n")
    names = save(folder, "names.grf", chain("<FIRST>+<A> <N>", "<E>/,.N+Hum"))
    rare = save(folder, "rare-.grf", chain("zork+7 7", "<E>/,.A"))
    with_graphs = [[dela, names], [dela, rare], [rare, names], [rare], [dela, high, rare, names]]
    while True:
        save(folder, "sub.grf", random_graph(dice, []))
        try:
            return Matcher.from_file(
                save(folder, "main.grf", random_graph(dice, [":sub", ":sub+a", ":main+dog"])),
                dictionaries=dice.choice(
                    [[], [dela], [dela], [dela], [dela, high], dice.choice(with_graphs)]
                ),
                morpho_dictionaries=dice.choice([[], [dela]]),
                policy=dice.choice(["all", "longest", "shortest"]),
                outputs=dice.choice(["ignore", "merge", "replace"]),
                language=dice.choice([None, None, "sr"]),
            )
        except GraphError:
            continue


def plain_matcher(dice, folder, dela):
    """A grammar of the kind that the automaton answers alone."""

    def boxes(calls):
        for _ in range(dice.randint(1, 3)):
            box = "+".join(dice.sample(PLAIN, dice.randint(2, 8)) + calls * (dice.random() < 0.3))
            yield box + dice.choice(["", "", "", "/X", "/$[0,2]$", "/$[1,]$"]) * (":" not in box)

    while True:
        save(folder, "sub.grf", chain(*boxes([])))
        try:
            matcher = Matcher.from_file(
                save(folder, "main.grf", chain(*boxes([":sub"]))),
                dictionaries=dice.choice([[], [dela], [dela], [dela]]),
                policy=dice.choice(["all", "all", "longest", "shortest"]),
                language=dice.choice([None, None, "sr"]),
            )
        except GraphError:
            continue
        assert matcher._engine._is_plain
        return matcher


def disagreements(seed, folder, dela, make=random_matcher):
    dice = random.Random(seed)
    matcher = make(dice, folder, dela)
    for _ in range(3):
        texts = [random_text(dice) for _ in range(8)]
        batch = matcher.tokenize(texts)
        matcher.lookup(batch)
        located = matcher.locate(batch)
        for index, text in enumerate(texts):
            fast = [(match.start, match.end, match.output) for match in located.matches.get(index, [])]
            if index not in located.exhausted and fast != matcher._engine.reference(text):
                yield seed, text


@pytest.mark.parametrize("cache_bytes", [dfa.CACHE_BYTES, 20_000])
def test_the_fast_path_equals_the_reference(tmp_path, dela, monkeypatch, cache_bytes):
    monkeypatch.setattr(dfa, "CACHE_BYTES", cache_bytes)
    seeds = range(cache_bytes, cache_bytes + 100)
    assert [wrong for seed in seeds for wrong in disagreements(seed, tmp_path, dela)] == []


def test_the_automaton_alone_equals_the_reference(tmp_path, dela):
    assert [
        wrong for seed in range(150) for wrong in disagreements(seed, tmp_path, dela, plain_matcher)
    ] == []


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ("<N> stand", "a hot dog stand", ["dog stand"]),  # "hot dog" gives way to the longer compound
        ("<A> <N>", "a N", []),  # N is a code here, although it is also the lemma of a word
    ],
)
def test_the_automaton_leaves_doubtful_steps_to_the_general_matcher(tmp_path, query, text, matches):
    lines = "a,.A\nN,.X\ncat,.N\ndog,.N\nhot dog,.N\nhot dog stand,.N\n"
    matcher = Matcher.from_expression(query, dictionaries=[save(tmp_path, "d.dic", lines)], policy="all")
    assert [text[match.start : match.end] for match in matcher.find(f"{text}, cat")] == matches


def test_an_interrupted_matcher_gives_the_right_answers_afterwards(tmp_path, dela):
    interruptions = 0
    for seed in range(60):
        dice = random.Random(seed)
        matcher = dice.choice([random_matcher, plain_matcher])(dice, tmp_path, dela)
        for text in [random_text(dice) for _ in range(6)]:
            checks = itertools.chain([False] * dice.randrange(40), itertools.repeat(True))
            try:
                with until(checks.__next__):
                    matcher.locate(matcher.tokenize([text]))
            except Interrupted:
                interruptions += 1
            located = matcher.locate(matcher.tokenize([text]))
            fast = [(match.start, match.end, match.output) for match in located.matches.get(0, [])]
            assert located.exhausted or fast == matcher._engine.reference(text), seed
    assert interruptions > 50


def test_a_dictionary_graph_sees_what_an_earlier_one_found(tmp_path):
    first = save(tmp_path, "first.grf", chain("zork", "<E>/,.A"))
    second = save(tmp_path, "second.grf", chain("<A> cat", "<E>/,.N"))
    matcher = Matcher.from_expression("<N> + <!DIC>", dictionaries=[first, second])
    assert found(matcher, "hot cat") == ["hot", "cat"]
    assert found(matcher, "zork cat") == ["zork cat"]


def test_braces_around_two_lines_are_no_tag():
    assert found("<TOKEN> hot", "{ hot,dog\n.N}") == ["{ hot"]


def test_no_match_crosses_from_one_text_of_a_batch_into_the_next():
    matcher = Matcher.from_expression("a b")
    located = matcher.locate(matcher.tokenize(["a", "b", "", "x a b", "a"]))
    assert {index: [(m.start, m.end) for m in found] for index, found in located.matches.items()} == {
        3: [(2, 5)]
    }


def test_an_empty_batch_has_no_matches():
    matcher = Matcher.from_expression("<TOKEN>")
    assert matcher.locate(matcher.tokenize([])).matches == {}


def test_a_match_may_be_longer_than_any_window(tmp_path):
    path = save(tmp_path, "long.grf", grf(("from", [2]), ("<WORD>", [2, 3]), ("7", [1])))
    text = "from " + "word " * 500 + "7"
    assert [(match.start, match.end) for match in Matcher.from_file(path).find(text)] == [(0, len(text))]


def test_the_caches_keep_to_their_bound(monkeypatch):
    monkeypatch.setattr(dfa, "CACHE_BYTES", 50_000)
    matcher = Matcher.from_expression("<<^w>> <NB>")
    for page in range(50):
        assert len(matcher.find(" ".join(f"w{page}{n} x{n}" for n in range(20)))) == 20
    assert len(matcher._engine._prefilter._dull) < 500
