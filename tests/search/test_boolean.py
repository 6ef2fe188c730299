import re
from pathlib import Path

import pytest

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.search.article import ArticleText
from wmspider.search.boolean import parser
from wmspider.search.query import Queries

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "boolean.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"(?m)^\| (``?) ?(.*?) ?\1 \| .* \| (.* / .*) \|$", MANUAL)


@pytest.fixture
def typed(tmp_path):
    return lambda text: Queries(Home(tmp_path)).typed(text, "sr", DOCS)


def marked(query, written):
    """The article with its mentions in bold, or None if the query fails."""
    title, *body = written.replace("**", "").split(" / ")
    article = ArticleText(title, [(title, "title"), *((text, "body") for text in body)])
    verdict, texts = query.search(article), list(article.texts)
    for at, matches in verdict.matches.items():
        for m in reversed(matches):
            texts[at] = f"{texts[at][: m.start]}**{texts[at][m.start : m.end]}**{texts[at][m.end :]}"
    return " / ".join(texts) if verdict.holds else None


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        *(example[1:] for example in EXAMPLES),
        ("„Банка Морава“", "Vest / U **Banci Morava**"),
        ("Đoković AND čovek", "**Djokovicu** / **Људи**"),
        ("štrajk OR kamata AND kredit", "Vest / **Štrajk** i kamata"),
        ("(banka OR štedionica) NEAR/0 Morav*", "Vest / **Moravska** **štedionica**"),
        ("banka NOT (oglas NOT kredit)", "**Banka** / Oglas za **kredit**"),
    ],
)
def test_a_query_holds_with_these_mentions(typed, query, shown):
    assert marked(typed(query), shown) == shown


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ('="Banke Morava"', "Vest / Banka Morava"),
        ("kredit*", "Vest / Akreditiv"),
        ("direktor NEAR/1 banka", "Vest / Direktor te male banke"),
        ("direktor NEAR/9 banka", "Vest / Direktor / Banka"),
        ("banka NEAR/9 banka", "Vest / Banka"),
        ("title:banka", "Vest / Banka"),
        ("banka NOT title:oglas", "Огласи / Banka"),
    ],
)
def test_a_query_fails(typed, query, written):
    assert marked(typed(query), written) is None


@pytest.mark.parametrize(
    ("before", "after", "remedy"),
    [
        ("kredit ", "ili zajam", "write OR"),
        ("Banka ", "Morava", "quotes around a phrase"),
        ("", '"Banka Morava', "never closed"),
        ("", "(a OR b", "add a )"),
        ("a OR b", ")", "remove it"),
        ("a AND", "", "must follow AND"),
        ("a OR ", "NOT b", "say what must be there"),
        ("", "naslov:kredit", "the only fields are title:"),
        ("a ", "NEAR/ b", "NEAR/5"),
        ("a ", "-b", "write NOT b"),
        ("kre", "?it", "only wildcard"),
        ("(a AND b) ", "NEAR/2 c", "each side"),
        ("a ", "NEAR/1001 b", "1,000 words"),
        ("a OR `b ", "(c`", ""),
        ('a OR graph:"', 'none.grf"', "none.grf"),
        ("(" * 20, "(a" + ")" * 21, "20 levels"),
        ("(" * 20, "(" * 5000 + "a" + ")" * 5020, "20 levels"),
        ("a OR " * 1000, "a", "1,000 terms"),
        ("a" * 20_000, "b", "20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gets_a_caret_and_a_remedy(typed, before, after, remedy):
    with pytest.raises(WmspiderError) as raised:
        typed(before + after)
    cause, shown, caret = str(raised.value).split("\n")
    assert remedy in cause
    assert shown[: caret.index("^")].endswith(before[-10:])
    assert shown[caret.index("^") :].startswith(after[:10])


def test_the_manual_has_examples_and_states_the_limits():
    assert len(EXAMPLES) == 10
    assert f"{parser.MAX_LENGTH:,} characters and {parser.MAX_TERMS:,} terms" in MANUAL
    assert f"nest {parser.MAX_DEPTH} levels deep. `NEAR` reaches {parser.MAX_DISTANCE:,} words" in MANUAL
