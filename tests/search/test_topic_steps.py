"""Topics with the built-in grammar, sentence marks, a Replace graph and a cascade."""

import pytest

from tests.fst.support import chain, save
from wmspider.home import Home
from wmspider.search.article import ArticleText
from wmspider.search.topics import TopicSet

TEXT = "Daću sve ljudima, kaže Boris Tadić. Kosovo čeka najbolje."


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("query = 'Tadić <TOKEN>* Kosovo'", ["Tadić. Kosovo"]),
        ("query = 'Tadić <TOKEN>* Kosovo'\nsentences = true", []),
        ("boolean = '`{S} <N+NProp>` AND čovek'\nsentences = true", ["ljudima", "Kosovo"]),
        ("query = '{S} kaže'\nsentence_graph = 'marks.grf'", ["kaže"]),
        (
            "boolean = '\"pokloniti sve\" AND pokl* AND =\"pokloniti\"'\nreplace_graph = 'give.grf'",
            ["Daću sve"],
        ),
        ("query = '<kazati> <Person>'\ncascade = ['person.grf']", ["kaže Boris Tadić"]),
        ("query = '<predsednik>'\ncascade = ['person.grf']", ["Boris Tadić"]),
        ("query = '<čekati.V> <dobar.A:c>'", ["čeka najbolje"]),
    ],
)
def test_a_topic_finds_what_its_steps_and_the_grammar_make_of_an_article(tmp_path, fields, expected):
    home = Home(tmp_path)
    save(home.topics, "marks.grf", chain(",", "<E>/{S}"))
    save(home.topics, "give.grf", chain("daću/pokloniti"))
    save(home.topics, "person.grf", chain("<E>/{", "Boris", "<FIRST>", "<E>/,predsednik.Person}"))
    save(home.topics, "t.toml", f"language = 'sr'\n{fields}")
    for _ in range(2):  # without the cache, and with it
        topics = TopicSet(home)
        verdicts = topics.search(ArticleText("", [(TEXT, "body")])).values()
        assert topics.broken == {}
        assert [TEXT[m.start : m.end] for each in verdicts for m in each.matches[0]] == expected
