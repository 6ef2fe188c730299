import os

import pytest

from tests.fst.support import chain, found, grf, save
from wmspider.fst import BudgetWarning, DictionaryError, ExpressionError, GraphError, Matcher, OptionError
from wmspider.fst.engine.search import Budget


@pytest.mark.parametrize(
    ("expression", "column", "cause"),
    [
        ("", 0, "empty"),
        ("a +", 3, "at the end"),
        ("a (b c", 2, "never closed"),
        ("a b)", 3, "closes nothing"),
        ("a ()", 3, "expected a word"),
        ('a "b', 2, "never closed"),
        ("a <N", 2, "never closed"),
        ("a <:s>", 2, "lacks"),
        ("a <<(x>>", 2, "not valid"),
        ("a <<x>>_q_", 2, "not a filter option"),
        ("a <<((x{99}){99}){99}>>", 2, "too many times"),
        ("a 12:30", 2, "colon"),
        ("a {STOP}", 2, "STOP"),
        ("a*", 0, "empty text"),
        ("(" * 200 + "a" + ")" * 200, 100, "nest"),
    ],
)
def test_a_bad_expression_gets_a_caret(expression, column, cause):
    with pytest.raises(ExpressionError, match=cause) as raised:
        Matcher.from_expression(expression)
    assert raised.value.column == column
    assert str(raised.value).splitlines()[-1] == " " * (2 + min(column, 60)) + "^"


def test_spaces_and_line_breaks_may_surround_operators():
    assert found(" ( a + b ) *\n c . d + \\+ ", "b a c d +") == ["b a c d", "+"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "not a .grf"),
        (chain("a")[:-15], 6, "cut short"),
        (chain("a").replace("1 1 ", "1 9 "), 7, "no box 9"),
        (chain("a", ":absent"), 8, "subgraph absent is missing"),
        (chain("a++b"), 7, "alternative is empty"),
        (chain(""), 7, "box is empty"),
        (chain("a/$[3,1]$"), 7, "not a range"),
        (chain("a/$[5000]$"), 7, "at most 1000"),
        (chain("a/5$"), 7, "lone \\$"),
        (chain("a", ":g/X"), 8, "cannot have an output"),
        (chain("a", "$[", "b"), 8, "never closed"),
        (chain("$<", "<NB>", "$>"), 8, "cannot be used"),
        (chain("$<", "a"), None, "never closed"),
        (chain(":g+a", "b"), None, "left recursion: g calls g"),
        (chain("$[", "a", "$]"), None, "empty text"),
        (grf(("a", [2]), ("<E>/X", [2, 1])), 7, "empty loop in g"),
        (grf(("a", [2]), ("b", [])), None, "no path"),
    ],
)
def test_a_bad_graph_gets_its_file_line_and_cause(tmp_path, text, line, cause):
    path = save(tmp_path, "g.grf", text)
    with pytest.raises(GraphError, match=cause) as raised:
        Matcher.from_file(path, outputs="merge")
    assert (str(raised.value.path), raised.value.line) == (str(path), line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hello", ":1: this is not an .fst2"),
        ("0000000001\n-1 g\n: 1 1\nt\nf\n%<E>\n%a\n", ":7: the file is cut short"),
        ("0000000001\n-1 g\n: 2 1\nt\nf\n%<E>\n%a\nf\n", ":3: there is no label 2"),
        ("0000000001\n-1 g\n: 1 5\nt\nf\n%<E>\n%a\nf\n", ":3: there is no state 5"),
    ],
)
def test_a_bad_fst2_gets_its_line(tmp_path, text, message):
    with pytest.raises(GraphError, match=message):
        Matcher.from_file(save(tmp_path, "g.fst2", text))


def test_a_bad_dictionary_gets_its_line(tmp_path):
    with pytest.raises(DictionaryError, match=r"d\.dic:3: expected form,lemma"):
        Matcher.from_expression("a", dictionaries=[save(tmp_path, "d.dic", "a,.N\n\nb N\n")])
    (tmp_path / "d.dic").write_bytes("čaša,.N\nčaše,".encode() + b"\xe8.N\n")
    with pytest.raises(DictionaryError, match=r"d\.dic:2: .*not valid UTF-8"):
        Matcher.from_expression("a", dictionaries=[tmp_path / "d.dic"])


def test_utf16_without_its_mark_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "d.dic").write_bytes("čaša,.N\n".encode("utf-16-le"))
    with pytest.raises(DictionaryError, match=r"d\.dic: .*save it as UTF-8"):
        Matcher.from_expression("a", dictionaries=[tmp_path / "d.dic"])


def test_bad_options_are_named():
    with pytest.raises(OptionError, match='did you mean "sr"'):
        Matcher.from_expression("a", language="Serbian")
    with pytest.raises(OptionError, match="policy must be"):
        Matcher.from_expression("a", policy="first")
    with pytest.raises(OptionError, match="need a language"):
        Matcher.from_phrases(["a"])
    with pytest.raises(TypeError, match="polcy"):
        Matcher.from_expression("a", polcy="all")


@pytest.mark.parametrize(
    ("query", "language", "cause"),
    [
        ("<be>", None, "set a language"),
        ("the <N>", "en", "parts of speech"),
        ("<être.V>", "fr", "only Serbian, Croatian and Bosnian"),
        ("<DIC>", "sr", "needs a DELA"),
        ("<hot dog>", "en", "single words"),
    ],
)
def test_check_says_which_dictionary_is_needed(query, language, cause):
    with pytest.raises(DictionaryError, match=cause):
        Matcher.from_expression(query, language=language).check()


def test_check_warns_when_only_a_part_cannot_match(dela):
    assert "parts of speech" in Matcher.from_expression("Tadić + <N>", language="en").check()[0]
    assert "code Human" in Matcher.from_expression("<N+Human>", dictionaries=[dela]).check()[0]
    assert "<WORD>?" in Matcher.from_expression("<word>", dictionaries=[dela]).check()[0]
    assert Matcher.from_expression("<cat> <N+Hum> <hot dog> <well-known>", dictionaries=[dela]).check() == []
    assert Matcher.from_expression("<NATO> <Tadić>", language="sr").check() == []


def test_a_cut_short_search_does_not_hide_the_other_matches_of_its_text():
    text = "a" * 60 + "bc from " + "word " * 20 + "7"
    with pytest.warns(BudgetWarning):
        assert found("<<^(a|a|aa)*(a*)*\\1b$>> + from <WORD>* 7", text) == [text[63:]]


def test_texts_that_invite_quadratic_work_are_searched_to_the_end():
    assert found("cat", "{\\" * 50_000 + " cat") == ["cat"]
    assert found("cat", "a" + "\u0301\u0323" * 200_000 + " cat", language="sr") == ["cat"]
    with pytest.warns(BudgetWarning):
        assert found("<NB> evra", "5 evra " + "1" * 100_000 + " evra")[0] == "5 evra"


def test_a_runaway_filter_is_stopped_and_other_matches_stay():
    with pytest.warns(BudgetWarning):
        assert found("<<^(a|a|aa)*(a*)*\\1b$>> + cat", "cat " + "a" * 60 + "bc cat") == ["cat", "cat"]


@pytest.mark.parametrize(("letters", "spelling"), [("[љЉ]", "LJ"), ("[đĐ]", "DJ")])
def test_a_filter_that_runs_away_only_through_serbian_spellings_is_stopped(letters, spelling):
    with pytest.warns(BudgetWarning):
        assert found(f"<<{letters * 24}q>> + cat", f"q{spelling * 60}xq cat", language="sr") == ["cat"]


def test_runaway_outputs_are_stopped_and_reported_by_text(tmp_path):
    path = save(tmp_path, "g.grf", grf(("<E>", [2, 3]), ("a/X", [2, 3, 1]), ("a/Y", [2, 3, 1])))
    matcher = Matcher.from_file(path, outputs="merge")
    located = matcher.locate(matcher.tokenize(["a", "a " * 60 + "b", "b a"]))
    assert located.exhausted == [1]
    assert [match.output for match in located.matches[2]] == ["Xa", "Ya"]


def test_the_matches_of_one_text_are_bounded_but_rivals_that_lose_do_not_count():
    def search(query, policy):
        matcher = Matcher.from_expression(query, policy=policy)
        located = matcher.locate(matcher.tokenize([" ".join(["a"] * 100)]), Budget(matches=100))
        return len(located.matches[0]), bool(located.exhausted)

    assert search("a a*", "longest") == (1, False)
    for query in ("a a*", "a (a+<E>) (a+<E>) (a+<E>) (a+<E>)"):
        count, was_cut = search(query, "all")
        assert was_cut and 100 < count < 500


def test_recursion_is_not_limited_by_the_python_stack(tmp_path):
    save(tmp_path, "g.grf", grf(("a", [2, 1]), (":g", [1])))
    main = save(tmp_path, "main.grf", chain("b", ":g", "c"))
    text = "b" + " a" * 3000 + " c"
    assert found(Matcher.from_file(main), text) == [text]


@pytest.mark.filterwarnings("error")
def test_an_ambiguous_recursive_graph_stays_within_the_budget(tmp_path):
    path = save(tmp_path, "g.grf", grf(("a", [2, 1]), (":g", [3, 1]), (":g", [1])))
    text = " ".join("a" * 30)
    assert found(Matcher.from_file(path), text) == [text]


def test_confine_refuses_every_way_out_of_the_folder(tmp_path, dela):
    inside = tmp_path / "jobs"
    outside = save(tmp_path, "secret.grf", chain("a"))
    caller = save(inside, "g.grf", chain(":..:secret"))
    os.symlink(outside, inside / "link.grf")
    assert found(Matcher.from_file(caller), "a") == ["a"]
    for path in (caller, outside, inside / "link.grf"):
        with pytest.raises(GraphError, match="outside the folder"):
            Matcher.from_file(path, confine=inside)
    with pytest.raises(DictionaryError, match="outside the folder"):
        Matcher.from_expression("a", dictionaries=[dela], confine=inside)


def test_an_empty_loop_is_named_when_its_output_comes_from_a_subgraph(tmp_path):
    save(tmp_path, "mark.grf", chain("<E>/x"))
    save(tmp_path, "between.grf", chain(":mark"))
    path = save(tmp_path, "main.grf", chain("a", ":between/$[1,]$", "b"))
    with pytest.raises(GraphError, match="an empty loop in main writes output"):
        Matcher.from_file(path, outputs="replace")
    assert len(Matcher.from_file(path).find("a b")) == 1


@pytest.mark.parametrize(
    ("box", "warning"),
    [
        ("$]", "no path gets past $]"),
        ("$>", "no path gets past $>"),
        ("<!NB>", "the ! of <!NB> has no effect"),
    ],
)
def test_a_box_that_cannot_do_what_it_says_gets_a_warning(tmp_path, box, warning):
    (given,) = Matcher.from_file(save(tmp_path, "g.grf", chain("a", box))).check()
    assert given.startswith(warning)
