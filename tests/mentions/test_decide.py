from dataclasses import replace

import pytest

from tests.support.stored import article, mention
from wmspider.mentions.decide import decide, keys_to_look_up

A, B = "http://news/a", "http://news/b"
SENTENCE = "Boris Tadić je u Briselu sreo Nikolića i Dačića."


class Memory:
    """The keys of one job, kept as a store would keep them."""

    def __init__(self, **options):
        self.keys, self.count, self.options = [], 0, options

    def new(self, *found):
        wanted = keys_to_look_up(found, **self.options)
        writes = decide(found, [each for each in self.keys if each.key in wanted], **self.options)
        for key in writes.keys:
            self.keys.append(
                key._replace(mention_id=self.count - key.mention_id) if key.mention_id < 0 else key
            )
        self.count += len(writes.new)
        return list(writes.new.values())


def test_editing_the_paragraph_elsewhere_is_no_news_on_any_page():
    memory = Memory()
    assert memory.new(mention(A, SENTENCE))
    for url in (A, B):
        assert memory.new(mention(url, SENTENCE, block=f"{SENTENCE} Dopuna.")) == []


def test_one_sentence_in_different_paragraphs_of_two_pages_is_two_mentions():
    memory = Memory()
    assert all(memory.new(mention(url, SENTENCE, block=f"{SENTENCE} {url}")) for url in (A, B))


def test_a_sentence_repeated_on_its_page_is_one_mention():
    same = mention(A, SENTENCE)
    assert Memory().new(same, same, mention(A, SENTENCE, block=f"{SENTENCE} Da.")) == [same]


def test_once_per_page_alerts_for_each_page_but_not_for_each_run():
    memory = Memory(once_per_page=True)
    assert [len(memory.new(mention(url, SENTENCE))) for url in (A, B, A, B)] == [1, 1, 0, 0]


def test_an_edited_query_alerts_only_for_what_it_newly_finds():
    memory = Memory()
    memory.new(mention(A, SENTENCE, "Tadić"))
    new = memory.new(mention(A, SENTENCE, "Boris Tadić"), mention(A, SENTENCE, "Nikolića"))
    assert [each.match for each in new] == ["Nikolića"]


def test_every_output_of_one_match_is_reported():
    memory, labelled = Memory(), [mention(A, SENTENCE, output=label) for label in ("PERSON", "POLITICIAN")]
    assert [memory.new(*labelled) for _ in range(2)] == [labelled, []]


def test_a_teaser_stands_for_one_whole_sentence():
    memory = Memory()
    assert memory.new(replace(mention(A, SENTENCE[:30] + "…"), is_cut=True))
    assert memory.new(mention(A, SENTENCE)) == []
    assert memory.new(mention(A, SENTENCE.replace("Dačića", "Đilasa")))


def test_an_expired_mention_is_neither_new_nor_seen():
    found = [mention(A, SENTENCE)]
    expired = [key._replace(mention_id=7, sentence=None) for key in decide(found, []).keys]
    new, _, seen = decide(found, expired)
    assert not new and not seen


def on(url, *blocks):
    return article(url, *blocks).mentions


@pytest.mark.parametrize(
    "labelled",
    [
        "{} (VIDEO)",
        "{} [foto/video]",
        "UŽIVO {}",
        "(ФОТО) {}",
        "VIDEO: {}",
        "{}! (FOTO, VIDEO)",
        "{} FOTO",
        "{} /VIDEO/",
        "/Foto/ {}",
        "{} |FOTO/VIDEO|",
    ],
)
@pytest.mark.parametrize("label_first", [False, True])
def test_a_headline_that_gains_or_loses_a_label_is_not_new(labelled, label_first):
    memory, headline = Memory(), "Tadić stigao u Brisel"
    texts = [headline, labelled.format(headline)][:: -1 if label_first else 1]
    assert memory.new(*on(B, ("teaser", texts[0], f"{A}?ref=rss")))
    assert memory.new(*on(A, ("title", texts[1]))) == []


@pytest.mark.parametrize("other", ["Tadić objavio video", "TADIĆ OBJAVIO VIDEO", "Tadić objavio (netačno)"])
def test_such_a_word_in_the_sentence_is_news(other):
    memory = Memory()
    assert all(memory.new(*on(A, text)) for text in ("Tadić objavio", other))


@pytest.mark.parametrize("ending", ["…", " [...]", "... više", " […] Pročitajte više", ""])
@pytest.mark.parametrize("article_first", [False, True])
def test_an_excerpt_is_its_articles_sentence_however_it_is_cut(ending, article_first):
    whole = "Juče je Boris Tadić u Briselu govorio o budžetu za narednu godinu i o platama."
    pages = [on(B, ("teaser", whole[:65] + ending, A)), on(f"{A}?ref=rss", whole)]
    memory = Memory()
    assert [len(memory.new(*found)) for found in pages[:: -1 if article_first else 1]] == [1, 0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_sentence_that_a_paywall_cuts_is_the_whole_one(order):
    whole = "Juče je Boris Tadić u Briselu govorio o budžetu za narednu godinu i o platama."
    visits = [article(A, whole[:65] + "…", partial=True), article(A, whole)]
    memory = Memory()
    assert [len(memory.new(*visit.mentions)) for visit in visits[::order]] == [1, 0]


def test_a_headline_hides_no_sentence_that_begins_with_it():
    memory = Memory()
    assert memory.new(*on(B, ("teaser", "Tadić sutra stiže u Brisel", A)))
    assert memory.new(*on(A, "Tadić sutra stiže u Brisel da podnese ostavku."))


@pytest.mark.parametrize("once_per_page", [False, True])
def test_a_lead_that_is_now_understood_as_a_teaser_alerts_neither_there_nor_in_its_article(once_per_page):
    memory = Memory(once_per_page=once_per_page)
    assert memory.new(mention_by_the_release := on(B, SENTENCE)[0])
    (teaser,) = on(B, ("teaser", SENTENCE, A))
    assert (teaser.url, teaser.page_key) == (A, mention_by_the_release.page_key)
    assert memory.new(teaser) == memory.new(*on(A, f"{SENTENCE} Dalje.")) == []
