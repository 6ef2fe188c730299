import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.site import page
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.topic import parse_topic
from wmspider.search.article import ArticleText
from wmspider.search.explanation import Question, explain
from wmspider.search.query import Queries

WORDS = ["banka", "banke", "Morava", "kredit", "kreditima", "oglas", "i"]
TERMS = st.sampled_from(["banka", '"banka Morava"', '="banke"', "kredit*", "oglas", "`<banka> <TOKEN>`"])
QUERIES = st.recursive(
    TERMS | st.builds("{} NEAR/1 {}".format, TERMS, TERMS),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from(["AND", "OR", "AND NOT"]), part)
        | st.builds("title:({})".format, part)
    ),
    max_leaves=4,
)
BLOCKS = st.lists(
    st.tuples(
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join),
        st.sampled_from(["title", "body", "body", "comment"]),
    ),
    max_size=4,
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))


def topic(home, **fields):
    text = "".join(f"{name} = {json.dumps(value)}\n" for name, value in {"language": "sr", **fields}.items())
    return parse_topic(text, home.topics / "t.toml", home)


@settings(max_examples=60)
@given(QUERIES, BLOCKS, st.sampled_from([{}, {"unless": "<banka> i"}, {"within": "comments"}]))
def test_the_explanation_s_verdict_is_the_topic_s(home, boolean, blocks, fields):
    asked = topic(home, boolean=boolean, **fields)
    try:
        query = Queries(home).build(asked)
    except WmspiderError:
        return
    assert explain(Question.of(asked, home), blocks).holds == query.search(ArticleText("", blocks)).holds


def test_each_part_of_a_boolean_query_has_its_verdict_and_its_reason(home):
    asked = topic(home, boolean='"Banka Morava" NEAR/1 kredit* AND NOT title:oglas AND direktor')
    blocks = [
        ("Mali oglasi", "title"),
        ("Banci Morava stiže novi kredit.", "body"),
        ("Direktore!", "comment"),
    ]
    report = explain(Question.of(asked, home), blocks)
    assert [(each.depth, each.label, each.holds, *each.notes) for each in report.findings] == [
        (0, "AND", False),
        (1, "NEAR/1", False, "Both are there, but in different blocks or too far apart."),
        (2, '"Banka Morava"', True),
        (2, "kredit*", True),
        (1, "NOT", False, "The text has what NOT rules out."),
        (2, "title:", True),
        (3, '"oglas"', True),
        (
            1,
            '"direktor"',
            False,
            "“Direktore” matches in a block that is not searched, as its role is comment.",
        ),
    ]
    assert [each.is_searched for each in report.passages] == [True, True, False]
    assert report.passages[1].spans == [(0, 12), (24, 30)]
    assert "banka.N:fs3:fs7" in dict(report.passages[1].words)["Banci"]


def test_the_command_explains_a_page_for_a_topic_and_tells_of_one_that_needs_javascript(workspace, site):
    (workspace.path / "jobs/topics").mkdir()
    (workspace.path / "jobs/topics/t.toml").write_text(
        'language = "sr"\nphrases = ["Boris Tadić", "Dačić"]', "utf-8"
    )
    site.pages["/vest"] = page("Razgovarali su sa Borisom Tadicem i Borisom Malagurskim.", title="Susret")
    site.pages["/app"] = '<html><body><div id="root"></div><script src="app.js"></script></body></html>'
    done = workspace.run(
        "wmspider", "locate", "--explain", "--topic", "t", site.url + "/vest", site.url + "/app"
    )
    vest, app = done.out.split(f"== {site.url}/app\n")
    for line in (
        "matches “Borisom Tadicem”",
        "stopped at “Malagurskim”",
        "matched nothing: Dačić",
        "[body] Razg",
    ):
        assert line in vest, done.log
    assert app.startswith("no: ") and "set render = true" in done.err
