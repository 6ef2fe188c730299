"""Forms, spellings, unknown words and collocates, from the archive."""

import pytest

from tests.support.stored import article, record


@pytest.fixture
def wm(workspace):
    with workspace.store() as store:
        record(
            store,
            article("http://a.example/1", "Mreža Jetel je pala. Korisnici Jetela tvituju."),
            article("http://a.example/2", "Svi tvituju da je mreža Jetela u kvaru."),
        )
    return lambda *arguments, **options: workspace.run("wmspider", *arguments, **options)


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_forms_are_listed_with_the_spellings_that_the_archive_has(wm):
    listed = rows(wm("dict", "forms", "-l", "sr", "Yettel").out)
    assert "Yettelom" in listed[1]
    assert listed[-1] == ["3", "Jetel"]


def test_the_archive_s_unknown_words_come_most_frequent_first(wm):
    assert rows(wm("dict", "unknown", "-l", "sr").out) == [["2", "Jetela"], ["2", "tvituju"], ["1", "Jetel"]]


def test_collocates_are_counted_by_lemma_and_by_side(wm):
    out = wm("search", "-l", "sr", "-p", "Jetel", "--collocates", "lemmas", "--window", "1").out
    assert rows(out)[1:4] == [["2", "2", "0", "mreža"], ["1", "0", "1", "biti"], ["1", "1", "0", "korisnik"]]
