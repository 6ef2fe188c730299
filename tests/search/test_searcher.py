"""No query or page can hang a search, and what a limit leaves out is known."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.support import SlowMatcher
from wmspider.extract import Block
from wmspider.fst import Matcher
from wmspider.search.limits import UNLIMITED, Cut, Limits
from wmspider.search.mentions import page_mentions
from wmspider.search.searcher import Searcher

RUNAWAY = "sporo " * 1000


def matched(page, query="q"):
    matches = page.results[query].matches
    return [text[match.start : match.end] for text in page.texts for match in matches.get(text, ())]


def slow(seconds=10, must_stop=lambda: False, **limits):
    matcher = SlowMatcher()
    return Searcher({"q": matcher}, Limits(seconds, **limits), must_stop, matcher.clock), matcher


def test_several_queries_share_one_normalized_text():
    searcher = Searcher({name: Matcher.from_expression(name) for name in ("Boris", "Tadić")}, UNLIMITED)
    page = searcher.search(["Foto:\x03 Boris  Ta\x02dić", "\u200b", "{Boris, kažu, ne dolazi. Kraj}"])
    assert page.texts[:2] == ["Foto: Boris Tadić", ""]
    assert (matched(page, "Boris"), matched(page, "Tadić")) == (["Boris", "Boris"], ["Tadić"])


@given(
    st.lists(st.sampled_from(["Boris", "Tadić", "je", "pomenuo", ".", "a" * 30]), max_size=80),
    st.integers(1, 90),
)
def test_a_block_searched_in_pieces_gives_the_same_matches(words, piece):
    matcher, blocks = Matcher.from_expression("(Boris + <E>) Tadić + pomenuo je"), [" ".join(words)]
    pieces = Searcher({"q": matcher}, Limits(60, piece=piece, overlap=80)).search(blocks).results["q"]
    whole = Searcher({"q": matcher}, UNLIMITED).search(blocks).results["q"]
    assert (pieces.matches, pieces.cut) == (whole.matches, None)


def test_a_runaway_block_costs_neither_its_own_start_nor_shorter_blocks():
    searcher, _ = slow()
    page = searcher.search([f"Tadiću {'Tako je. ' * 500}{RUNAWAY} Tadićem", "Tadića"])
    assert (matched(page), page.results["q"].cut) == (["Tadiću", "Tadića"], Cut.TIME)


def test_a_runaway_block_takes_the_time_of_only_its_first_page():
    searcher, matcher = slow()
    searcher.search([RUNAWAY])
    matcher.searched.clear()
    longer = "Tako je. " * 1000 + "Tadić"
    page = searcher.search([RUNAWAY, longer])
    assert (matched(page), page.results["q"].cut, matcher.searched) == (["Tadić"], Cut.TIME, [longer])


@pytest.mark.parametrize("stop_after", [3, 11], ids=["in time", "just after the time ran out"])
def test_a_stop_keeps_the_finished_blocks_and_marks_no_block_as_runaway(stop_after):
    searcher, matcher = slow(must_stop=lambda: stop_after < matcher.clock() < 100)
    page = searcher.search(["sporo " * 12 + "Tadiću", "Tadića"])
    assert (matched(page), page.results["q"].cut) == (["Tadića"], Cut.STOPPED)
    matcher.searched.clear()
    matcher.locate(matcher.tokenize([RUNAWAY]))  # time passes
    searcher.search(["sporo " * 12 + "Tadiću", "Tadića"])
    assert matcher.searched[1].endswith("Tadiću") and "Tadića" not in matcher.searched


def test_a_block_cut_on_one_page_is_searched_anew_on_another():
    searcher, _ = slow(matches=2)
    first = searcher.search(["Tadić", "Tadića", "Sa Tadićem"])
    assert (matched(first), first.results["q"].cut) == (["Tadić", "Tadića"], Cut.MATCHES)
    second = searcher.search(["Sa Tadićem"])
    assert (matched(second), second.results["q"].cut) == (["Tadićem"], None)


@pytest.mark.parametrize("limit", [{"matches": 2}, {"characters": 12}])
@pytest.mark.parametrize("seconds", [10, float("inf")], ids=["block by block", "at once"])
def test_a_page_keeps_only_so_many_matches(limit, seconds):
    searcher, _ = slow(seconds, **limit)
    texts = [f"Tadić je pomenuo {word}." for word in ("a", "bb", "ccc", "dddd")]
    page = searcher.search(texts)
    mentions = page_mentions(page, "q", list(map(Block, texts)), searcher.limits, url="", base="")
    assert ([each.sentence for each in mentions], page.results["q"].cut) == (texts[:2], Cut.MATCHES)
