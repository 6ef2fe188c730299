"""The fast path gives what the general matcher gives alone, whatever it has met before."""

import itertools
import random
import re
import tracemalloc

import pytest

from tests.fst.reference import Pair
from tests.fst.support import chain, found, grf, save
from wmspider.fst import GraphError, Match, Matcher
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


def random_matcher(dice, folder, dela, **limits):
    high = save(folder, "high-.dic", "Bill,.X\nhot dog,.X\ncat,.A\n")
    names = save(folder, "names.grf", chain("<FIRST>+<A> <N>", "<E>/,.N+Hum"))
    rare = save(folder, "rare-.grf", chain("zork+7 7", "<E>/,.A"))
    with_graphs = [[dela, names], [dela, rare], [rare, names], [rare], [dela, high, rare, names]]
    while True:
        save(folder, "sub.grf", random_graph(dice, []))
        try:
            return Pair(
                save(folder, "main.grf", random_graph(dice, [":sub", ":sub+a", ":main+dog"])),
                dictionaries=dice.choice(
                    [[], [dela], [dela], [dela], [dela, high], dice.choice(with_graphs)]
                ),
                morpho_dictionaries=dice.choice([[], [dela]]),
                policy=dice.choice(["all", "longest", "shortest"]),
                outputs=dice.choice(["ignore", "merge", "replace"]),
                language=dice.choice([None, None, "sr"]),
                **limits,
            )
        except GraphError:
            continue


def plain_matcher(dice, folder, dela, **limits):
    """A grammar of the kind that the automaton answers alone."""

    high = save(folder, "high-.dic", "Bill,.X\nhot dog,.X\ncat,.A\nDog,.A\n")
    low = save(folder, "low+.dic", "bill,.A\nhot dog,.A\nzork,.N\nwell known,.N\nCat,.A\n")

    def boxes(calls):
        for _ in range(dice.randint(1, 3)):
            box = "+".join(dice.sample(PLAIN, dice.randint(2, 8)) + calls * (dice.random() < 0.3))
            yield box + dice.choice(["", "", "", "/X", "/$[0,2]$", "/$[1,]$"]) * (":" not in box)

    while True:
        save(folder, "sub.grf", chain(*boxes([])))
        try:
            return Pair(
                save(folder, "main.grf", chain(*boxes([":sub"]))),
                dictionaries=dice.choice([[], [dela], [dela], [dela, high], [dela, low]]),
                policy=dice.choice(["all", "all", "longest", "shortest"]),
                language=dice.choice([None, None, "sr"]),
                **limits,
            )
        except GraphError:
            continue


def capturing_matcher(dice, folder, dela):
    """A grammar with output variables and left contexts, whose events are replayed without the reference."""
    marks = ["$|x(", "$|x)", "$|y(", "$|y)", "$*", "$z(", "$z)", "<E>/$x$", "<E>/A", "<E>/$y$B", "\\ /C"]
    marks += ["$z(", "$z)", "<E>/$z$", "$y("]
    words = ["<TOKEN>", "<WORD>/D", "<N>/$x$", "<TOKEN>+<E>/E", "<TOKEN>/$z$"]
    boxes = [dice.choice(words[:4]), *dice.choices(marks + words, k=dice.randint(2, 6))]
    dice.shuffle(boxes)
    return Pair(
        save(folder, "main.grf", chain(*boxes, "<TOKEN>")),
        dictionaries=[dela],
        policy=dice.choice(["all", "longest", "shortest"]),
        outputs=dice.choice(["ignore", "merge", "merge", "replace"]),
    )


def morphological_matcher(dice, folder, dela):
    """A grammar that may begin with a part of a word."""
    parts = ["c", "ca", "cats", "do", "ho", "U", "7", "lj", "Đo", "Тад", "well", "<E>", "-"]
    inside = ["+".join(dice.sample(parts, 3)), dice.choice(["<LETTER>/$[0,]$", "t+g+udi", "<E>"])]
    boxes = ["$<", *inside, "$>", dice.choice(["<TOKEN>", "cat+<N>", "cats+dog"])]
    save(folder, "sub.grf", chain(*boxes))
    main = save(folder, "main.grf", chain(dice.choice([":sub", ":sub+<A>"])))
    return Pair(main, dictionaries=[dela], policy="all", language=dice.choice([None, "sr"]))


def lemma_matcher(dice, folder, dela):
    """A query for a lemma or a code, and a dictionary graph that may write it in some way."""
    ways = [
        ["<WORD>", "<E>/,.X"],
        ["<WORD>", "<E>/,kitten.X"],
        ["<WORD>", "<E>/,kit", "<E>/ten.X"],
        ["<WORD>", "<E>/,ki\\\\tten.X"],
        ["$|y(", "<E>/kit", "$|y)", "<WORD>", "<E>/,$y$ten.X"],
        ["$x(", "hot", "$x)", "<E>/,$x$$x$.X"],
        ["$x(", "<WORD>", "$x)", "$z(", "<WORD>", "$z)", "<E>/,$z$$x$.X"],
        ["$<", "$x(", "ca", "$x)", "t", "$>", "<E>/,$x$$x$.X"],
        ["hot", "<E>/,.X+Rare"],
        ["<E>/cat,", "zork", "<E>/.X"],
        ["hot dog+cat", "<E>/,other.X"],
    ]
    graph = save(folder, dice.choice(["g.grf", "g.grf", "g-.grf", "g+.grf"]), chain(*dice.choice(ways)))
    queries = ["<kitten>", "<hothot.X>", "<zork>", "<Rare>", "<X+Rare>", "<cat>", "<!kitten>", "<hot dog>"]
    query = save(folder, "main.grf", chain(dice.choice([*queries, "<doghot>", "<caca>"])))
    return Pair(query, dictionaries=[dela, graph], language=dice.choice([None, None, "sr"]))


def disagreements(seed, folder, dela, make=random_matcher, **limits):
    dice = random.Random(seed)
    pair = make(dice, folder, dela, **limits)
    for _ in range(3):
        yield from ((seed, text) for text in pair.disagreements([random_text(dice) for _ in range(8)]))


@pytest.mark.parametrize("size", [40_000_000, 20_000])
def test_the_fast_path_equals_the_reference(tmp_path, dela, size):
    seeds = range(size, size + 100)
    assert [wrong for seed in seeds for wrong in disagreements(seed, tmp_path, dela, cache_bytes=size)] == []


@pytest.mark.parametrize("make", [plain_matcher, capturing_matcher, morphological_matcher, lemma_matcher])
def test_each_shortcut_equals_the_reference(tmp_path, dela, make):
    assert [wrong for seed in range(70) for wrong in disagreements(seed, tmp_path, dela, make)] == []


@pytest.mark.parametrize(
    ("boxes", "lemma", "match"),
    [
        (["cat", "<E>/,kit", "<E>/ten.N"], "kitten", "cat"),
        (["$x(", "hot", "$x)", "$y(", "dog", "$y)", "<E>/,$y$$x$.N"], "doghot", "hot dog"),
        (["$<", "$x(", "ca", "$x)", "t", "$>", "<E>/,$x$$x$.N"], "caca", "cat"),
    ],
)
def test_a_dictionary_graph_can_give_a_lemma_that_the_text_lacks(tmp_path, boxes, lemma, match):
    matcher = Matcher.from_expression(f"<{lemma}>", dictionaries=[save(tmp_path, "g.grf", chain(*boxes))])
    assert found(matcher, "a hot dog and a cat") == [match]


def test_a_dictionary_graph_is_not_run_where_the_query_cannot_see_its_entries(tmp_path):
    endless = save(tmp_path, "g.grf", grf(("<E>", [2, 3]), ("a/X", [2, 3, 1]), ("a/Y", [2, 3, 1])))
    matcher = Matcher.from_expression("<cat> + dog", dictionaries=[endless])
    located = matcher.locate(matcher.tokenize(["a " * 60 + "dog"]))
    assert located == ({0: [Match(120, 123)]}, [])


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
        pair = dice.choice([random_matcher, plain_matcher])(dice, tmp_path, dela)
        for text in [random_text(dice) for _ in range(6)]:
            checks = itertools.chain([False] * dice.randrange(40), itertools.repeat(True))
            try:
                with until(checks.__next__):
                    pair.fast([text])
            except Interrupted:
                interruptions += 1
            assert pair.disagreements([text]) == [], seed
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


def test_the_caches_keep_to_their_bound(tmp_path):
    pair = Pair(save(tmp_path, "g.grf", chain("<<^w>> <NB>")), cache_bytes=50_000)
    tracemalloc.start()
    try:
        for page in range(150):
            assert len(pair.fast([" ".join(f"w{page}{n} x{page}{n}" for n in range(20))])[0]) == 20
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 400_000
