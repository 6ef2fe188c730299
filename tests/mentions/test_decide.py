from dataclasses import replace

from tests.support.stored import mention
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
