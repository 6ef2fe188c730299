import random
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.stored import article, record
from wmspider.fst.serbian import cyrillic
from wmspider.home import Home
from wmspider.job.topic import parse_topic
from wmspider.search.article import ArticleText
from wmspider.search.query import Queries, Words
from wmspider.store import erasure, retention
from wmspider.store.archive import articles, index
from wmspider.store.archive.articles import Filter
from wmspider.store.archive.finding import ArchiveSearch
from wmspider.store.archive.writing import Archiving

DAY = 86400
# A term as it is typed, and the forms in which articles have it.
WORDS = {
    "banka": "banka banke banci bankom bankama",
    "čovek": "čovek čoveka čovekom ljudi ljudima",
    "pas": "pas psa psu psima",
    "Đoković": "Đoković Đokovića Đokoviću Đokovićev Dokovic",
    "Čačak": "Čačak Čačka Čačku",
    "dobar": "dobar dobrog bolji najbolja",
    "reći": "reći rekao rekla rečeno kaže",
    "džep": "džep džepa džepovima",
    "injekcija": "injekcija injekcije инјекцијом",
    "MUP": "MUP MUP-a MUP-u MUPa",
    "kreditiranje": "kreditiranje kreditiranjem kreditni kredit",
    "Vucic": "Vučić Vučića Vučićeva",
    "B92": "B92 B92-a",
    "2026": "2026 2026.",
}
WITHOUT_DIACRITICS = str.maketrans(dict(zip("čćšžČĆŠŽ", "ccszCCSZ", strict=True)) | {"đ": "dj", "Đ": "Dj"})


@pytest.fixture
def queries(tmp_path):
    return Queries(Home(tmp_path))


def page(name, *blocks, **fields):
    return article(f"http://news.example/{name}", *blocks, **{"title": f"Vest {name}"} | fields)


def found(search):
    return [each.article.url.rpartition("/")[2] for each in search.examine() if each.verdict.holds]


def find(store, queries, text, wanted=None):
    return found(ArchiveSearch(store, queries.typed(text, "sr"), wanted or Filter()))


def indexed(store):
    with store.read() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM version_words").scalar()


def invented_text(rng, length):
    forms = [rng.choice(rng.choice(list(WORDS.values())).split()) for _ in range(length)]
    ways = [str, str, cyrillic, str.upper, str.title, lambda form: form.translate(WITHOUT_DIACRITICS)]
    return "".join(rng.choice(ways)(form) + rng.choice([" ", " ", " ", ", ", "-", "“ "]) for form in forms)


def invented_term(rng):
    word, other = rng.sample(list(WORDS), 2)
    form = rng.choice(WORDS[word].split()).rstrip(".")
    typed = rng.choice([str, cyrillic, lambda text: text.translate(WITHOUT_DIACRITICS)])
    terms = [typed(word), typed(form), f'"{typed(word)} {other}"', f'="{typed(form)}"']
    terms += [typed(form)[: rng.randint(1, 10)].rstrip("-") + "*"]
    if word.isalpha() and other.isalpha():
        terms += [f"`<{word}>`", f"`(<{word}> + <E>) <{other}>`", f"`<{word}> <WORD>* {other} + <NB>`"]
        terms += [f"`<<^{word[:3]}>>`", f"`<!{word}> <{other}>`", f"`<{word}>* {other}`"]
    return rng.choice(terms)


def invented_query(rng, depth):
    if not depth or rng.random() < 0.3:
        term = invented_term(rng)
        return rng.choice([term, term, f"title:{term}", f"{term} NEAR/3 {invented_term(rng)}"])
    a, b, c = (invented_query(rng, depth - 1) for _ in range(3))
    return rng.choice([f"({a} AND {b})", f"({a} OR {b})", f"({a} NOT {b})", f"({a} NOT ({b} OR NOT {c}))"])


def test_the_index_never_misses_what_reading_every_word_finds(store, queries):
    rng = random.Random(store.is_sqlite)  # each database gets other cases
    texts = [(invented_text(rng, 2), invented_text(rng, rng.randint(1, 9))) for _ in range(70)]
    pages = [page(n, body.strip(), title=title.strip()) for n, (title, body) in enumerate(texts)]
    record(store, *pages[:65])
    assert sum(index.catch_up(store)) == 65
    record(store, *pages[65:])
    stored = list(articles.every(store, Filter()))
    hits = read = 0
    for _ in range(30):
        query = queries.typed(text := invented_query(rng, 2), "sr")
        # It requires no word of any term, so no shortcut decides for the matcher.
        plain = queries.build(query.topic, [()] * len(query.analysis.required))
        expected = [
            each.url.rpartition("/")[2]
            for each, version in stored
            if plain.search(ArticleText(version.content.title, version.content.blocks)).holds
        ]
        search = ArchiveSearch(store, query, Filter())
        assert found(search) == expected, text
        hits, read = hits + len(expected), read + search.count_candidates()
    assert 100 < hits <= read < 30 * 70 * 0.6


def test_only_articles_with_a_form_of_each_word_are_read(store, queries):
    record(store, page("a", "Људима из Банке Морава"), page("b", "Banka i čovek"), page("c", "Reka Morava"))
    search = ArchiveSearch(store, queries.typed('"Banka Morava" AND čovek', "sr"), Filter())
    assert (found(search), search.count_candidates(), index.backlog(store)) == (["a"], 3, 3)
    index.keep_up(store, 60)
    assert (found(search), search.count_candidates(), index.backlog(store)) == (["a"], 1, 0)
    assert not search.scans
    assert ArchiveSearch(store, queries.typed("banka OR `<NB>`", "sr"), Filter()).scans


def test_pages_and_counts_cover_rare_and_common_words_newest_first(store, queries):
    days = random.Random(1).sample(range(1700, 2020), 260)
    pages = [page(n, f"Kredit {n}." + " Štrajk." * (n % 20 == 0), published=f"{n}-01-01") for n in days]
    record(store, *pages[:250])
    index.keep_up(store, 60)
    record(store, *pages[250:])
    for text, step in (("kredit", 1), ("štrajk", 20)):
        expected = [f"Vest {n}" for n in sorted(days, reverse=True) if n % step == 0]
        search, titles, after = ArchiveSearch(store, queries.typed(text, "sr"), Filter()), [], None
        while not titles or after:
            result = search.page(110, after, most_read=115 // step)
            titles, after = titles + [hit.article.title for hit in result.hits], result.following
        assert titles == expected
        assert search.count() == (len(expected), 0)
        some = search.count(most_read=7)
        assert 0 < some.found <= 7 < len(expected) <= sum(some)


def test_an_edited_article_is_found_by_its_current_text(store, queries):
    for text in ("Radnici najavljuju štrajk za sredu.", "Radnici najavljuju pregovore za sredu."):
        record(store, page("a", text))
        index.keep_up(store, 60)
    assert [find(store, queries, text) for text in ("štrajk", "pregovori", "radnik")] == [[], ["a"], ["a"]]


def test_a_private_jobs_articles_are_found_only_by_its_name(store, queries):
    record(store, page("open", "Kredit"))
    record(store, page("secret", "Kredit je tajna"), job="mail", archiving=Archiving(private=True))
    for _ in range(2):
        assert find(store, queries, "kredit") == ["open"]
        assert find(store, queries, "kredit", Filter(["mail"])) == ["secret"]
        assert find(store, queries, "kredit", Filter(["mail", "news"])) == ["secret", "open"]
        index.keep_up(store, 60)


def test_a_topic_on_comments_finds_them(store, queries, tmp_path):
    record(store, page("a", "Vest dana", ("comment", "Dosta štrajka")), page("b", "Štrajk"))
    index.keep_up(store, 60)
    text = "language = 'sr'\nboolean = 'štrajk'\nwithin = 'comments'"
    topic = parse_topic(text, tmp_path / "t.toml", Home(tmp_path))
    assert found(ArchiveSearch(store, queries.build(topic), Filter())) == ["a"]
    assert find(store, queries, "štrajk") == ["b"]


def test_expired_and_erased_articles_leave_the_index(store, queries):
    record(store, page("old", "Stari kredit"), page("both", "Kredit za oba"))
    store.clock.now += 10 * DAY
    record(store, page("both", "Kredit za oba"), page("kept", "Novi kredit"), job="other")
    record(store, page("last", "Tajni kredit"), job="mail", archiving=Archiving(private=True))
    index.keep_up(store, 60)
    record(store, page("waits", "Tajni kredit, drugi"), job="mail", archiving=Archiving(private=True))
    retention.expire(store, "news", DAY)
    erasure.erase(store, "mail")
    assert indexed(store) == 2
    record(store, page("new", "Kredit stiže"))
    for _ in range(2):
        assert find(store, queries, "kredit") == ["new", "kept", "both"]
        index.keep_up(store, 60)
    if store.is_sqlite:
        with store.read() as connection:
            query = "SELECT rowid FROM version_words WHERE version_words MATCH 'stari OR tajni'"
            assert connection.exec_driver_sql(query).all() == []


def test_several_processes_may_index_at_once(store):
    record(store, *(page(n, f"Kredit {n}") for n in range(20)))
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(lambda _: sum(index.catch_up(store)), range(3))) == indexed(store) == 20


def test_the_largest_queries_and_articles_work(store, queries):
    rng = random.Random(1)
    words = ["".join(rng.choices("bdgklmnprstv", k=8)) for _ in range(70_000)]
    record(store, page("a", "Kredit"), page("empty", "…", title="1"), page("long", " ".join(words)))
    index.keep_up(store, 60)
    deep = "kredit"
    for _ in range(20):
        deep = f"(banka OR kredit AND {deep})"
    assert find(store, queries, deep) == ["a"]
    assert find(store, queries, f'="{words[-1]}"') == ["long"]
    wide = Words(False, ["kredit", *(word[:7] for word in words[:10_000])])
    assert index.Candidates(store, wide, Filter(), with_comments=False).count() == 2  # the long one always is


@pytest.mark.parametrize("name", ["America/Chicago", "Asia/Tokyo"])
def test_a_bare_day_is_that_day_in_any_zone(store, queries, name):
    zone = ZoneInfo(name)
    record(store, *(page(day, f"Kredit {day}", published=f"2026-12-{day}") for day in (24, 25, 26)))
    since, until = (datetime(2026, 12, day, tzinfo=zone).timestamp() for day in (25, 26))
    assert find(store, queries, "kredit", Filter(None, since, until, zone)) == ["25"]
