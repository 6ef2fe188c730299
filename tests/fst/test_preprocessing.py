"""Sentence marks, a Replace graph and cascades."""

import random

import pytest

from tests.fst.support import chain, found, grf, save
from wmspider.fst import GraphError, Matcher
from wmspider.fst.rewritten import Rewritten, aligned

TEXT = "Tadić je stigao. Kosovo čeka. B. Tadić ide na Kosovo."
ACROSS = "Tadić <TOKEN>* Kosovo"


@pytest.fixture
def person(tmp_path):
    return save(tmp_path, "person.grf", chain("<E>/{", "Boris", "<FIRST>", "<E>/,.Person}"))


def test_a_match_stays_within_a_sentence_unless_it_asks_for_the_mark():
    assert found(ACROSS, TEXT) == ["Tadić je stigao. Kosovo čeka. B. Tadić ide na Kosovo"]
    assert found(ACROSS, TEXT, sentences=True) == ["Tadić ide na Kosovo"]
    assert found(r"stigao \. {S} Kosovo", TEXT, sentences=True) == ["stigao. Kosovo"]
    assert found(r"stigao \. Kosovo", TEXT, sentences=True) == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("{S} <WORD>", ["Tadić", "Kosovo", "B"]),
        (r"<WORD> \. {S}", ["stigao.", "čeka.", "Kosovo."]),
        ("{^} <WORD> + {S} čeka", ["Tadić"]),
        (r"<WORD> \. {$} + {S} čeka", ["Kosovo."]),
    ],
)
def test_the_ends_of_a_text_are_marked_too(query, expected):
    assert found(query, TEXT, sentences=True) == expected


def test_a_mark_that_no_text_will_have_is_warned_of():
    assert "sentences = true" in Matcher.from_expression("{S} <WORD>").check()[0]
    assert Matcher.from_expression("{S} <WORD>", sentences=True).check() == []


def test_a_sentence_graph_takes_the_place_of_the_built_in_rules(tmp_path):
    graph = save(tmp_path, "s.grf", chain("<PNC>", "<E>/{S}"))
    assert found("{S} <WORD>", "jedan; dva. Tri, četiri", sentence_graph=graph) == ["jedan", "dva", "četiri"]


def test_a_replace_graph_changes_what_is_searched_but_not_what_is_shown(tmp_path):
    graph = save(tmp_path, "r.grf", chain("daću/dati ću"))
    assert found("dati ću <WORD>", "Ja daću sve, daću.", replace_graph=graph) == ["daću sve"]
    assert found("ću", "Ja daću sve", replace_graph=graph) == ["daću"]
    assert found("sve", "Ja daću sve", replace_graph=graph) == ["sve"]


def test_each_graph_of_a_cascade_sees_the_tags_of_those_before(tmp_path, person):
    role = save(tmp_path, "role.grf", chain("<E>/{", "predsednik", ",", "<Person>", "<E>/,.Role}"))
    text = "Kaže predsednik, Boris  Tadić, a ne Boris Malagurski."
    assert found("<Role>", text, cascade=[person, role]) == ["predsednik, Boris  Tadić"]
    assert found("ne <Person>", text, cascade=[person, role]) == ["ne Boris Malagurski"]
    assert found("<Role>", text, cascade=[role, person]) == []
    assert Matcher.from_expression("<Role>", cascade=[person, role]).check() == []


def test_all_steps_go_together_with_a_language_and_unless(tmp_path):
    name = save(tmp_path, "n.grf", chain("<E>/{", "<Boris>", "<N+NProp>", "<E>/,.Person}"))
    options = {"language": "sr", "sentences": True, "cascade": [name], "unless": "protiv <Person>"}
    text = "Писмо Борису Тадићу. Protiv Borisa Tadića. Pita Boris. Tadić ćuti."
    assert found("<Person>", text, **options) == ["Борису Тадићу"]


def test_a_step_changes_the_revision_and_names_its_file(tmp_path, person):
    steps = [{}, {"sentences": True}, {"cascade": [person]}, {"replace_graph": person}]
    matchers = [Matcher.from_expression("Tadić", **each) for each in steps]
    assert len({matcher.revision for matcher in matchers}) == len(steps)
    assert person in matchers[2].files
    with pytest.raises(GraphError, match=r"none\.grf"):
        Matcher.from_expression("Tadić", cascade=[tmp_path / "none.grf"])


def test_a_word_keeps_its_place_through_any_edits():
    for dice in map(random.Random, range(200)):
        words = [f"w{number}" for number in range(6)]
        text = " ".join(words)
        kept = [word for word in words if dice.random() < 0.7]
        output = " ".join(dice.choice(["%s", "{%s,.X}", "new %s", "%s{S}"]) % word for word in kept)
        rewritten = Rewritten(text, aligned(text, 0, len(text), output))
        assert rewritten.text == output
        for word in kept:
            start, end = rewritten.source_span(at := output.index(word), at + len(word))
            assert word in text[start:end], (text, output)


@pytest.mark.parametrize("apostrophe", "'’‘")
def test_any_apostrophe_matches_where_a_language_is_set(apostrophe):
    text = "O'Neil, O’Neil, O‘Neil"
    assert len(found(f"O{apostrophe}Neil", text, language="en")) == 3
    assert found(f"O{apostrophe}Neil", text) == [f"O{apostrophe}Neil"]


def test_a_compiled_graph_calls_a_subgraph_once_from_a_state(tmp_path):
    from wmspider.fst.notation.fst2 import write_fst2

    save(tmp_path, "sub.grf", chain("two+three"))
    boxes = [("<E>", [2, 3]), (":sub", [4]), (":sub", [5]), ("cats", [1]), ("dogs", [1])]
    written = write_fst2(Matcher.from_file(save(tmp_path, "main.grf", grf(*boxes))).grammar)
    for line in written.splitlines():
        labels = line.split()[1::2] if line[:2] in (": ", "t ") else []
        assert len(labels) == len(set(labels)), line
    assert found(Matcher.from_file(save(tmp_path, "m.fst2", written)), "two dogs, three cats") == [
        "two dogs",
        "three cats",
    ]
