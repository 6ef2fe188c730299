"""Braces in a page are text. Only a linguist's own plain text has Unitex tags."""

import pytest

from wmspider.fst import Matcher
from wmspider.search.limits import UNLIMITED, Limits
from wmspider.search.searcher import Searcher


@pytest.mark.parametrize("limits", [UNLIMITED, Limits(60, piece=10, overlap=80)], ids=["whole", "in pieces"])
@pytest.mark.parametrize(
    "text",
    ["{Boris Tadić, kažu, ne dolazi. Kraj}", "{citat=Boris Tadić, slika=a.jpg}", "{STOP} Boris Tadić }{"],
)
def test_a_name_in_braces_is_found_in_its_place(text, limits):
    page = Searcher({"q": Matcher.from_expression("Boris Tadić")}, limits).search([text])
    assert [text[match.start : match.end] for match in page.results["q"].matches[text]] == ["Boris Tadić"]


def test_a_tag_is_read_as_one_by_the_matcher_but_never_in_a_page():
    matcher, text = Matcher.from_expression("{Tadića,Tadić.N}"), "Vidim {Tadića,Tadić.N}"
    assert len(matcher.find(text)) == 1
    assert not Searcher({"q": matcher}, UNLIMITED).search([text]).results["q"].matches.get(text)
