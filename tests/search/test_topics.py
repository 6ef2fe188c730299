import pytest

from wmspider.home import Home
from wmspider.search.article import ArticleText
from wmspider.search.topics import TopicSet


@pytest.fixture
def home(tmp_path):
    (tmp_path / "jobs/topics").mkdir(parents=True)
    return Home(tmp_path)


def write(home, name, text):
    (home.topics / f"{name}.toml").write_text(text, encoding="utf-8")


def boolean(home, name, query, more=""):
    write(home, name, f"language = 'sr'\nboolean = '''{query}'''\n{more}")


def article(*body, title="Vesti", comments=()):
    return ArticleText(title, [(text, "body") for text in body], comments)


def marked(verdict, text):
    return [text.texts[at][m.start : m.end] for at, matches in verdict.matches.items() for m in matches]


def test_each_topic_that_holds_gives_its_matches_and_a_broken_one_is_reported(home):
    boolean(home, "banka", '"Banka Morava" AND (kredit* OR ="kamatama") NOT title:oglas')
    boolean(home, "blizu", "direktor NEAR/2 `<banka>`")
    boolean(home, "loš", '("Banka Morava" AND')
    write(home, "fraze", "language = 'sr'\nphrases = ['štrajk']\nwithin = 'comments'")
    for _ in range(2):  # without the cache, and with it
        topics = TopicSet(home)
        text = article("Директор Банке Морава", "Kreditiranje i štrajk.", comments=["Dosta strajka"])
        assert {name: marked(verdict, text) for name, verdict in topics.search(text).items()} == {
            "banka": ["Банке Морава", "Kreditiranje"],
            "blizu": ["Директор", "Банке"],
            "fraze": ["strajka"],
        }
        assert topics.search(article("Banka Morava, krediti", title="Oglasi")) == {}
        assert list(topics.broken) == ["loš"]
        assert "loš.toml:2: boolean: a word or a phrase must follow AND" in topics.broken["loš"]
