import re
import subprocess
import sys
from typing import NamedTuple

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from wmspider.extract import Block, extract, normalized
from wmspider.mentions import RULE_VERSION, find_mentions, volatile
from wmspider.text.folding import fold
from wmspider.text.sentences import MAX_SENTENCE

PAGE = "http://127.0.0.1/strana"


class Match(NamedTuple):
    start: int
    end: int
    output: str | None = None


def mentions(markup, query="(?i)Tadi[ćc]|Тадић", url=PAGE, ignore=()):
    document = extract(markup.encode(), url=url, content_type="text/html")
    found = []
    for block in map(normalized, document.blocks):
        matches = [Match(*match.span()) for match in re.finditer(query, block.text)]
        found += find_mentions(
            url, block, matches, base=document.base, ignore=list(map(regex.compile, ignore))
        )
    return found


def mention(markup, **options):
    (only,) = mentions(markup, **options)
    return only


def identity(markup, **options):
    found = mention(markup, **options)
    return found.text_key, found.page_key, found.span


def test_stored_keys_never_change():
    found = mention("<p>Prvo ovo. Juče je Тадић dobio 4,8%!")
    assert RULE_VERSION == 1
    assert fold(found.sentence) == "juce je tadic dobio 4.8 %"
    assert found.text_key.hex() == "840f6fed1596ec20156cf044057bf0bc"
    assert found.page_key.hex() == "972fe7271e773edcfa9f1ce74eba1166"
    assert found.span == (8, 13)


@pytest.mark.parametrize(
    "other",
    [
        "Juče, je „Tadić“ – dobio 4,8 % u Đerdapu",
        "JUČE JE TADIĆ DOBIO 4.8% U ĐERDAPU!",
        "Јуче је Тадић добио 4,8% у Ђердапу.",
        "Juce je Tadic dobio 4,8% u Djerdapu.",
    ],
)
def test_case_punctuation_and_script_change_nothing(other):
    assert identity(other) == identity("Juče je Tadić dobio 4,8% u Đerdapu.")


@pytest.mark.parametrize(
    "template",
    [
        "Tadić ima {}%.",
        "Tadić je osuđen pre {} godina.",
        "Tadić osuđen pre {} godina",
        "Pre {} godina Tadić je pobedio.",
        "Pre {} minuta je stigao Tadić.",
        "Tadić je pre {} sata Srbiji poručio isto.",
        "Tadić je – pre {} dana – rekao isto.",
        "Tadić je <em>pre {} godina</em> pobedio.",
        "Tadić je dobio {} komentara.",
        "Tadić dobio {} komentara",
        "{} pregleda obavio je Tadić",
        "Tadić resigned {} years ago, he said.",
        "Tadić bought {} shares",
        "Tadić govori | danas u {}:00",
        "<a href=/t>Boris Tadić</a>: {}%",
        "<a href=/t>Predsednik Boris Tadić</a> ima {}.",
    ],
)
def test_a_changed_figure_in_prose_is_news(template):
    one, other = mention(template.format(4)), mention(template.format(5))
    assert one.text_key != other.text_key
    assert one.page_key != other.page_key


@pytest.mark.parametrize(
    ("one", "other"), [("4,8%", "48%"), ("-5", "5"), ("5%", "5"), ("5 €", "5 $"), (".5", "5"), ("da", "ne")]
)
def test_signs_and_decimal_points_count(one, other):
    assert mention(f"Tadić: {one}").page_key != mention(f"Tadić: {other}").page_key


@pytest.mark.parametrize(
    "template",
    [
        "{} pre 5 minuta",
        "{} пре 2 сата и 5 минута",
        "{} | Komentara: 81",
        "{} Коментари (81)",
        "{} · 1.204 pregleda · 3 komentara",
        "{} (12 komentara)",
        "{} - pre 3 dana",
        "{} | пре недељу дана",
        "{} <span>12 komentara</span> <span>pre 2 dana</span>",
        "{} <small>komentara 0</small>",
        "{} <time>25. decembar</time>",
        "{} • an hour ago • 1.2K views",
        "{} Updated 3 days ago",
        "pre 5 min {}",
        "5 mins ago | {}",
        "<span>pre 2 dana</span> {}",
        "<time>10:15</time>{}",
    ],
)
def test_counters_and_relative_times_change_nothing(template):
    text = "Tadić stigao u Brisel"
    assert identity(template.format(text)) == identity(text)
    assert mention(template.format(text)).block == text


def test_today_becoming_yesterday_changes_nothing():
    assert identity("Tadić stigao | Danas, 10:15") == identity("Tadić stigao | Juče, 10:15")


def test_a_counter_after_a_figure_in_prose_goes_alone():
    assert mention("Tadić dobio 500 komentara | pre 5 minuta").block == "Tadić dobio 500 komentara"


def test_ignore_patterns_trim_the_block_but_never_the_match():
    assert identity("Tadić [v. 17] stigao", ignore=[r"\[v\. \d+\]"]) == identity("Tadić stigao")
    assert mention("Tagovi: Tadić, Brisel", ignore=["Tagovi:.*"]).block == "Tadić"
    assert mention("Stigao | pre 5 minuta", query="5 minuta").sentence.endswith("5 minuta")


def test_a_slow_ignore_pattern_is_dropped_with_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(volatile, "IGNORE_SECONDS", 0.02)
    text = "Tadić " + "a" * 60 + "!"
    assert identity(text, ignore=["(a|aa)+$"]) == identity(text)
    assert "too slow" in caplog.text


HEADLINE = "Tadić: Srbija zaslužuje status"


@pytest.mark.parametrize(
    "template",
    [
        "<a href='/vest?utm_source=x#k'>{}</a> <span>pre 5 minuta</span> | Komentara: 81",
        "Pročitajte još: <a href=vest>{}</a> (12)",
        "<a href=/vest>{} <span>12 komentara</span></a>",
        "<a href=/vest><h3>{}</h3></a>",
        "<a href=/1>Vlada usvojila budžet za iduću godinu</a> | <a href=/vest>{}</a><br><a href=/2>Sneg</a>",
    ],
)
def test_a_headline_is_the_same_mention_as_its_article(template):
    found = mention(template.format(HEADLINE))
    assert (found.url, found.title, found.sentence) == ("http://127.0.0.1/vest", HEADLINE, HEADLINE)
    assert identity(template.format(HEADLINE)) == identity(f"<h1>{HEADLINE}</h1>", url=found.url)


@pytest.mark.parametrize(
    "markup",
    [
        "Juče je <a href=/t>Boris Tadić</a> govorio o budžetu.",
        "<a href=/t>Boris Tadić</a> ćuti.",
        "Stiže <a href=/t>predsednik Tadić</a>.",
        "<a href=/1>Vlada usvojila budžet za iduću godinu</a>, kaže Tadić",
        f"<a href=#vrh>{HEADLINE}</a>",
        f"<a href='javascript:x()'>{HEADLINE}</a>",
        f"<a href=/strana>{HEADLINE}</a>",
        "<a href=/nezatvoren>Tadić " + "i još mnogo reči " * 40,
    ],
)
def test_other_links_leave_the_alert_on_the_page(markup):
    assert (mention(markup).url, mention(markup).title) == (PAGE, None)


def test_a_feed_entry_points_to_its_article():
    feed = (
        "<rss><item><title>Vest</title><link>/vest</link><description>Tadić ćuti.</description></item></rss>"
    )
    found = mention(feed)
    assert (found.url, found.title) == ("http://127.0.0.1/vest", "Vest")
    assert found.page_key == mention("Uvod. Tadić ćuti.", url=found.url).page_key


def test_an_edit_elsewhere_keeps_the_page_key_and_another_page_the_text_key():
    first = mention("Uvod. Tadić ćuti.")
    edited, copied = mention("Novi uvod. Tadić ćuti."), mention("Uvod. Tadić ćuti.", url=PAGE + "2")
    assert (edited.text_key == first.text_key, edited.page_key == first.page_key) == (False, True)
    assert (copied.text_key == first.text_key, copied.page_key == first.page_key) == (True, False)


def test_a_wider_query_keeps_the_keys_and_overlaps_the_span():
    text = "Đorđe i Boris Tadić ćute."
    narrow, wide = mention(text), mention(text, query="Boris Tadić")
    assert (narrow.text_key, narrow.page_key) == (wide.text_key, wide.page_key)
    assert [fold(text)[slice(*found.span)] for found in (narrow, wide)] == ["tadic", "boris tadic"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Stigao je B. Tadić 1. marta u 10.30 h.",
        "Дошли су проф. др Љ. Илић и Б. Тадић.",
        "U martu 2012. Tadić je otvorio XX. Sajam u Ul. Kneza Miloša br. 5, tzv. Belu kuću.",
        "Mr. Tadić met U.S. Sen. Smith on Jan. 5 and lost 2:1.",
        "„Zašto?“ pitao je Tadić… i otišao!",
        "„Tadić je rekao da neće.“",
        "– Tadić je tu?",
    ],
)
def test_sentences_do_not_break_at_initials_ordinals_or_abbreviations(sentence):
    assert mention(f"Prva rečenica. {sentence} Treća rečenica.").sentence == sentence


def test_a_sentence_may_end_in_a_year():
    assert mention("Tadić won in 2008. The rest is known.").sentence == "Tadić won in 2008."


def test_a_match_across_sentences_takes_them_all():
    found = mention("Prva. Stigao je Tadić. Nikolić nije. Kraj.", query=r"Tadić\. Nikolić")
    assert found.sentence == "Stigao je Tadić. Nikolić nije."


def test_context_is_whole_words_in_the_spelling_of_the_page():
    found = mention("Прва реченица. " * 9 + "Тадић ћути. " + "Трећа реченица. " * 9)
    assert found.match == "Тадић"
    assert re.fullmatch("(реченица. )?(Прва реченица. ){4,}", found.left)
    assert re.fullmatch(" ћути.( Трећа реченица.){3,}( Трећа)?", found.right)


def test_a_huge_block_gives_bounded_mentions_that_outlast_an_edit():
    text = " ".join(f"reč{n} i još{n * 7} Tadić" for n in range(3000))
    found, edited = mentions(text), mentions("Sasvim novi uvod " + text)
    assert len(found) == 3000
    assert max(len(each.sentence) for each in found) <= MAX_SENTENCE
    assert max(len(each.block) for each in found) <= 3 * MAX_SENTENCE
    known = {(each.page_key, each.span) for each in found}
    assert sum((each.page_key, each.span) not in known for each in edited) < 100


PIECES = ["Tadić", "ђ", " ", ". ", "5", ",", "-", "%", "|", "pre 5 minuta", "B.", "ß", "!", "(", "。"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join), st.data())
def test_any_match_lies_in_its_sentence_and_has_a_span(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    (found,) = find_mentions(PAGE, Block(text), [Match(start, end, "x")], base=PAGE)
    assert (found.match, found.output) == (text[start:end], "x")
    assert found.match in found.sentence
    assert found.left + found.match + found.right in text
    assert 0 <= found.span[0] < found.span[1]


def test_importing_the_rules_loads_no_parser():
    code = "import sys, wmspider.mentions; print({'lxml', 'regex', 'scrapy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    "template",
    [
        "<a href=/vest>{} <span>81</span></a>",
        "<a href=/vest>{}<span>81</span></a>",
        "<a href=/vest>{} <b>(81)</b></a>",
        "<a href=/vest><span>3.</span>{} <i>2h</i> <span>1.204</span></a>",
        "<a href=/vest><span>10:15</span> {}</a>",
        "<a href=/vest>{} <small>25.12.2026.</small></a>",
        "<a href=/vest>{}</a><br>Poslednja poruka od <a href=/u>Pera Perić</a> 25.12.2026, 10:15",
        "<a href=/vest>{}</a><br>BEOGRAD - Predsednik je danas rekao da zemlja ispunjava sve uslove.",
        "<h1>{} <span>(81)</span></h1>",
        "<h1>{} <a href=#komentari>81</a></h1>",
        "{} <span>pre 2 min.</span>",
        "{} <span>Preporučujem (12)</span> <span>Ne preporučujem (3)</span>",
    ],
)
def test_ranks_hours_and_bare_counts_around_a_headline_change_nothing(template):
    url = "http://127.0.0.1/vest"
    page = PAGE if "/vest" in template else url
    assert identity(template.format(HEADLINE), url=page) == identity(HEADLINE, url=url)


@pytest.mark.parametrize(
    "template",
    [
        "Boris Tadić <b>{}</b>",
        "<a href=/vest>Tadić gledao poraz Srbije <b>1</b>:<b>{}</b></a>",
        "<a href=/vest>Tadić u anketi dobio <b>{}%</b></a>",
        "<a href=/vest><b>{}</b> razloga da Tadić ode</a>",
        "<a href=/vest>Tadić najavio izbore za <b>202{}.</b></a>",
        "<a href=/vest>Šta je Tadić prećutao ({})</a>",
    ],
)
def test_a_figure_that_belongs_to_the_headline_is_news(template):
    assert mention(template.format(4)).page_key != mention(template.format(5)).page_key


@pytest.mark.parametrize(
    "first", ["Izbori su održani 2012.", "Vlada je, kažu, pala jer je tražila 126.", "It ended in 2012."]
)
def test_a_figure_between_two_clauses_ends_a_sentence(first):
    assert mention(f"{first} Boris Tadić je izgubio.").sentence == "Boris Tadić je izgubio."


@pytest.mark.parametrize(
    "sentence",
    [
        "Rekao je da u martu 2012. Tadić nije došao.",
        "Kako je rekao, od 2004. Tadić je predsednik.",
        "Tadić je otvorio 54. Sajam knjiga koji je najveći.",
        "Још је 2012. Тадић рекао да је то крај.",
    ],
)
def test_a_figure_inside_a_clause_does_not(sentence):
    assert mention(sentence).sentence == sentence


@pytest.mark.parametrize(
    "markup",
    [
        "<a href=/v><span>INTERVJU</span>Tadić ćuti</a>",
        "<b>Beograd</b>Tadić ćuti <i>i dalje</i>",
        "Beograd<strong>Tadić</strong> ćuti",
        "<strong>Tadić</strong><span>Komentara: 3</span>",
        "<b>T</b>adić i <b>Mc</b>Donald",
    ],
)
def test_a_label_that_touches_a_name_does_not_hide_it(markup):
    assert mention(markup, query=r"\bTadić\b").match == "Tadić"


@pytest.mark.parametrize("heading", ["Predsednik stigao", "Tadić stigao u Brisel", "ТАДИЋ СТИГАО У БРИСЕЛ"])
def test_a_title_gives_one_mention_whether_or_not_the_page_shows_it(heading):
    found = mentions(f"<title>Tadić stigao u Brisel - Blic</title><h1>{heading}</h1>")
    assert {each.page_key for each in found} == {mention("Tadić stigao u Brisel").page_key}


@pytest.mark.parametrize(
    "template",
    [
        "<b>Pera</b> <span>pre {0} min</span><br>\n Bravo za Tadića<br><a href=#>Odgovori</a> <i>+{0}</i>",
        "Bravo za Tadića<br>__________<br>Poruka: {0}",
        "<blockquote><cite>Mika{0} je napisao:</cite>Bravo za Tadića</blockquote>",
        "<h3><a href=#p{0}>Re: Bravo za Tadića</a></h3>",
        "<a href=/strana><span><i class=ikona></i>{0}</span> Bravo za Tadića</a>",
        "Bravo za Tadića <span>komentara <b>{0}</b></span>",
    ],
)
def test_what_a_forum_puts_around_a_post_changes_nothing(template):
    found = mention(template.format(7))
    assert (found.sentence, found.page_key) == ("Bravo za Tadića", mention("Bravo za Tadića").page_key)


def test_a_line_break_in_prose_ends_no_sentence():
    found = mention("Došao je predsednik<br>Tadić u <a href=/b>Brisel</a><br>na dan,<br><b>1. marta</b>.")
    assert found.sentence == "Došao je predsednik Tadić u Brisel na dan, 1. marta."
