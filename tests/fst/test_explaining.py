import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.fst.support import DELA, chain, grf, save
from wmspider.errors import WmspiderError
from wmspider.fst import Matcher
from wmspider.fst.completion import completions
from wmspider.fst.explaining import Explainer
from wmspider.fst.resources import Resources

WORDS = ["cat", "cats", "Bill", "hot", "dog", "is", "7", ",", ".", "zebra"]
CONTENTS = [
    *WORDS[:7],
    "<N>",
    "<cat>",
    "<!N>",
    "<TOKEN>",
    "<DIC>",
    "<E>",
    "#",
    "<FIRST>+hot dog",
    ":sub",
    ":sub",
]
CONTENTS += ["<N>/X", "<E>/${2}$", "dog/${1}$", "<E>/$x.SET$", "<WORD>/$[1,2]$", "$*", "{$}", "{^}"]
PAIRS = [("$[", "$]"), ("$![", "$]"), ("$<", "$>"), ("$x(", "$x)"), ("$|y(", "$|y)")]


@st.composite
def graphs(draw, contents):
    """A row of boxes, part of it between marks, with some more links."""
    row = draw(st.lists(st.sampled_from(contents), min_size=1, max_size=4))
    if pair := draw(st.none() | st.sampled_from(PAIRS)):
        at = draw(st.integers(0, len(row) - 1))
        row[at : at + 1] = pair[0], row[at], pair[1]
    links = [[number] for number in range(2, len(row) + 2)] + [[1]]
    for source, target in draw(
        st.lists(st.tuples(st.integers(0, len(row)), st.integers(1, len(row) + 1)), max_size=3)
    ):
        links[source] = sorted({*links[source], target})
    return grf(*zip(["<E>", *row], links, strict=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    save(folder, "words.dic", DELA)
    return folder


@settings(max_examples=400)
@given(
    graphs(CONTENTS),
    graphs(CONTENTS),
    st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join), min_size=3, max_size=3),
    st.fixed_dictionaries(
        {
            "policy": st.sampled_from(["longest", "shortest", "all"]),
            "outputs": st.sampled_from(["ignore", "merge", "replace"]),
            "unless": st.sampled_from([None, None, "hot <N>", "7"]),
            "sentences": st.booleans(),
        }
    ),
)
def test_the_explanation_has_exactly_the_matcher_s_matches(folder, main, sub, texts, options):
    path, dela = save(folder, "main.grf", main), [folder / "words.dic"]
    save(folder, "sub.grf", sub)
    try:
        matcher = Matcher.from_file(path, dictionaries=dela, morpho_dictionaries=dela, **options)
    except WmspiderError:
        return
    explainer = Explainer.from_file(path, dictionaries=dela, morpho_dictionaries=dela, **options)
    for text in [*texts, "Bill is hot dog cats cat 7 . Bill , hot dog"]:
        located, explanation = matcher.locate(matcher.tokenize([text])), explainer.explain(text)
        assume(explanation.is_complete and not located.exhausted)
        matches = located.matches.get(0, [])
        assert set(explanation.ways) == set(matches) == set(explainer.ways(text, matches))
        for way in explanation.ways.values():
            assert (way[0][:3], way[-1][:2]) == ((str(path), 0, None), (str(path), 1))


@pytest.fixture
def teams(tmp_path):
    save(tmp_path, "who.grf", grf(("<E>", [2, 3]), ("Bill", [1]), ("hot", [4]), ("<dog>+<cat>", [1])))
    main = save(tmp_path, "main.grf", chain(":who", "<be>", "$![", "hot", "$]"))
    return Explainer.from_file(main, dictionaries=[save(tmp_path, "words.dic", DELA)])


def boxes(way):
    return [(each.path.rpartition("/")[2][:-4], each.box, each.before, each.text) for each in way]


def test_a_match_tells_its_way_through_boxes_and_subgraphs(teams):
    (way,) = teams.explain("A hot cat was here").ways.values()
    assert boxes(way)[:8] == [
        ("main", 0, None, ""),
        ("main", 2, 0, "hot cat"),
        ("who", 0, None, ""),
        ("who", 3, 0, "hot"),
        ("who", 4, 3, "cat"),
        ("who", 1, 4, ""),
        ("main", 3, 2, "was"),
        ("main", 4, 3, ""),
    ]


def test_a_miss_tells_which_box_refused_which_word_and_the_remedy(teams):
    attempt = teams.explain("A hot catz was here").attempts[0]
    (refusal,) = attempt.refusals
    assert (attempt.read, attempt.word, boxes(attempt.way)[-1]) == ("hot", "catz", ("who", 4, 3, ""))
    assert (refusal.origin.box, refusal.labels) == (4, ["<cat>", "<dog>"])
    assert (refusal.reason.cause, refusal.reason.entry) == ("no dictionary has catz", "catz,cat.N+Anim")


def test_a_negative_context_owns_up(teams):
    (refusal,) = teams.explain("Bill is hot").attempts[0].refusals
    assert (refusal.origin.box, refusal.labels) == (4, ["$!["])
    assert "negative context" in refusal.reason.cause


@pytest.mark.parametrize(
    ("query", "text", "cause", "remedy"),
    [
        ("Tadić", "Tadića", "Tadića is another form", "Write <Tadić>"),
        ("Vlada", "vlada", "vlada is in other letter case", "Write vlada in small"),
        ("<vlada.N:2>", "vladu", "vladu is read as vlada.N:", "The lemma fits and the codes do not"),
        ("<predsednika>", "predsednicima", "predsednicima is a form of predsednik", "Write <predsednik>"),
        ("<Srbija>", "Srbijice", "no dictionary has Srbijice", "Add the form"),
        ("u <N><<^B>>", "u Nišu", "the filter refuses Nišu", ""),
        ("u # Nišu", "u Nišu", "# forbids the space", ""),
        ("u Nišu", "u", "the text ends here", ""),
    ],
)
def test_each_kind_of_refusal_has_its_cause(query, text, cause, remedy):
    explanation = Explainer.from_expression(query, language="sr").explain(text)
    reason = explanation.attempts[0].refusals[0].reason
    assert (explanation.ways, reason.cause[: len(cause)], reason.remedy[: len(remedy)]) == ({}, cause, remedy)


def test_what_unless_dropped_and_which_phrases_matched_nothing():
    phrases, text = (
        ["Tadić", "Boris Tadić", "Boris", "Vučić", "Tadić Boris"],
        "O Borisu Tadiću i Dušanu Tadiću.",
    )
    explainer = Explainer.from_phrases(phrases, language="sr", unless="<Dušan> <Tadić>")
    explanation = explainer.explain(text)
    assert [text[each.start : each.end] for each in explanation.ways] == ["Borisu Tadiću"]
    assert list(explanation.dropped.values()) == ["Dušanu Tadiću"]
    assert explainer.unmatched(phrases, {text: explanation}) == ["Vučić", "Tadić Boris"]


@pytest.mark.parametrize(
    ("query", "warning"),
    [
        ("Tadić | Vučić", "| is searched for"),
        ("(Tadić|Vučić) kaže", "| is searched for"),
        ("Tadić OR Vučić", "OR is searched for"),
        ("<Tadić> AND <Vučić>", "AND is searched for"),
        ("<predsednika>", "its lemma is predsednik"),
        ("<Srbije.N>", "its lemma is Srbija"),
        ("<predsednik>? Tadić", "? is searched for"),
        ("stambeni kredit*", "<<^kredit>>"),
        ('a \\| b "a | b" "OR" <<a|b>> <WORD>?', None),
        ("<predsednik> <Srbija> <A> <N> <Kovač> <Tadić> <Antićev> <NATO> <vlada> <Hum>", None),
        ("vrlo vrlo* + veoma* dobar", None),
    ],
)
def test_a_legal_expression_that_is_surely_mistaken_gets_a_warning(query, warning):
    warnings = [each for each in Matcher.from_expression(query, language="sr").check() if "Hum" not in each]
    assert [warning in each for each in warnings] == [True] * bool(warning)


def test_masks_are_completed_from_a_dela(tmp_path):
    resources = Resources(dictionaries=[save(tmp_path, "words.dic", DELA)])

    def offered(typed, words=()):
        return [text for text, _ in completions(typed, resources, words)]

    assert offered("ho") == ["hot", "hot dog", "hot dog stand"]
    assert offered("was") == ["be"]
    assert offered("dog.") == ["dog.N", "dog.Anim", "dog.V"]
    assert offered("N:", ["cats", "is"]) == ["N:p"]
    assert offered("N") == ["N", "NUM", "NB"]
    assert "N+Hum" in offered("N+")


def test_masks_are_completed_from_the_built_in_grammar():
    resources = Resources(language="sr")
    offered = completions("reprez", resources, ["reprezentaciji"])
    assert offered[0] == ("reprezentacija", "N") and "reprezentativac" in dict(offered)
    assert all(note for _, note in offered)
    assert completions("predsednicima", resources, [])[0] == ("predsednik", "N")
    assert ("vlada.N:fs4", "vladu") in completions("vlada.N:fs", resources, [])
