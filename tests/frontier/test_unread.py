"""A link once seen is read in the end."""

from email.utils import formatdate

import pytest

from tests.crawl.support import redirect, said
from tests.frontier.conftest import SITE
from tests.frontier.samples import DAY, HOUR, MAINTENANCE, article, feed, front, index, sitemap
from tests.support.site import Reply, page
from wmspider.net.robots import parse_rules
from wmspider.store.crawling import pages


def test_links_beyond_max_pages_are_read_after_they_have_left_the_site(web):
    words = [f"vest{n}" for n in range(6)]
    web.pages = {f"/{word}": article(word) for word in words} | {"/": front("/rubrika", "/slika.jpg")}
    web.pages["/rubrika"] = front(*words)
    web.job(levels=3, max_pages=1)
    assert web.run() == [] and web.unread("not-reached", "not-text") == {
        "/rubrika": "not-reached",
        "/slika.jpg": "not-text",
    }
    web.pages["/"] = front()
    web.job(levels=3, max_pages=4, retention="1d")
    first = web.run(after=3 * DAY)
    web.pages["/rubrika"] = front()
    assert len(first) == 2 and sorted(first + web.run() + web.run()) == words
    assert web.unread("not-reached") == {}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Reply(status=503), "error"),
        (Reply(status=403), "refused"),
        (Reply(status=404), "gone"),
        ("disallowed", "robots"),
        (MAINTENANCE, "wall"),
        (redirect("/503"), "error"),
        (redirect("/503", 301), "error"),
        (redirect("/odrzavanje"), "wall"),
        (redirect("/ulaz?nazad=%2Fvest"), "wall"),
        (redirect("https://consent.test/"), "wall"),
        (redirect("https://other.test/x"), "out-of-scope"),
        (redirect("/"), "doubtful"),
        (redirect("/", 301), "doubtful"),
        (page("Hamarosan visszatérünk."), "doubtful"),
        (Reply("", 200), "error"),
    ],
)
def test_what_stands_in_an_articles_place_is_not_the_article(web, answer, reason):
    web.pages = {"/": front("/vest"), "/vest": answer, "/503": Reply(status=503), "/odrzavanje": MAINTENANCE}
    web.pages["/ulaz?nazad=%2Fvest"] = page("Dobro došli.")
    web.job()
    assert web.run() == [] and web.unread(reason)["/vest"] == reason
    web.pages |= {"/": front(), "/vest": article("stiglo")}
    assert web.run(after=HOUR) == ["stiglo"]
    assert "/vest" not in web.unread(reason)


def test_a_short_page_gets_one_more_look_under_revisit_never(web):
    web.pages = {"/": front("/vest", "/duga"), "/vest": page("Hamarosan."), "/duga": article()}
    web.job(revisit="never")
    assert [(web.run(after), web.asked)[1] for after in (0, 60, HOUR, DAY)] == [
        ["/", "/vest", "/duga"],
        ["/"],
        ["/", "/vest"],
        ["/"],
    ]


def test_a_wall_leaves_a_known_article_as_it_was_and_a_mention_on_it_is_still_found(web):
    web.pages = {"/": front("/vest"), "/vest": article("prvo")}
    web.job(revisit="0s")
    web.run()
    web.pages["/vest"] = MAINTENANCE
    assert web.run() == [] and web.counts.failed == 1
    web.pages["/vest"] = article("prvo")
    assert web.run() == [] and web.statuses["/vest"] == 304
    web.pages["/vest"] = page("Sajt je u održavanju.", said("kvar"))
    assert web.run() == ["kvar"]


def test_a_failing_page_is_tried_daily_for_ever_and_a_gone_one_is_given_up(web):
    web.pages = {"/": front("/pada", "/nema"), "/pada": Reply(status=500)}
    web.job()
    web.run()
    web.pages["/"] = front()
    with web.workspace.store() as store, store.write() as connection:
        for _ in range(22):
            pages.check(connection, "news", pages.Failed(SITE + "/pada"), web.clock.now)
            pages.check(connection, "news", pages.Failed(SITE + "/nema", pages.Fault.GONE), web.clock.now)
    asked = [(web.run(after), sorted(web.asked))[1] for after in (60, 60, 400 * DAY)]
    assert asked == [["/", "/nema", "/pada"], ["/"], ["/", "/pada"]]


def test_an_article_with_a_mention_is_checked_for_watch_once_nothing_links_to_it(web):
    web.pages = {"/": front("/vest", "/druga"), "/vest": article("prvo"), "/druga": article()}
    web.job(watch="3d")
    web.run()
    web.pages |= {"/": front(), "/vest": article("prvo") + said("dopuna")}
    assert web.run(after=2 * DAY) == ["dopuna"] and web.asked == ["/", "/vest"]
    assert (web.run(after=2 * DAY), web.asked) == ([], ["/", "/vest"])
    assert (web.run(after=2 * DAY), web.asked) == ([], ["/"])


def test_a_seed_that_is_removed_from_the_job_is_not_watched(web):
    web.pages = {"/": front(), "/rubrika": redirect("/rubrika/"), "/rubrika/": article("prvo")}
    web.job(url=[SITE + "/", SITE + "/rubrika", SITE + "/greska"])
    assert web.run() == ["prvo"]
    web.job()
    assert (web.run(after=DAY), web.asked) == ([], ["/"])


def test_pages_that_a_wrong_selector_missed_are_read_again_when_it_is_corrected(web):
    web.pages = {"/": front("/vest"), "/vest": article("propušteno")}
    web.job(select="article")
    assert web.run() == [] and web.unread("selector")["/vest"] == "selector"
    web.pages["/"] = front()
    web.job(select="p")
    assert web.run(after=9 * DAY) == ["propušteno"]


def test_news_comes_before_an_archive_and_an_old_sitemap_is_not_fetched_again(web):
    now, old = web.clock.now, [f"/stara{n}" for n in range(12)]
    web.pages = dict.fromkeys(old, article()) | {"/prva": article("prva"), "/druga": article("druga")}
    web.pages |= {"/arhiva.xml": sitemap(dict.fromkeys(old)), "/danas.xml": sitemap({"/prva": None})}
    web.pages["/"] = index({"/arhiva.xml": now - 400 * DAY, "/danas.xml": now})
    web.job(max_pages=6, revisit="never")
    assert web.run() == ["prva"] and web.asked[:4] == ["/", "/danas.xml", "/prva", "/arhiva.xml"]

    web.pages["/danas.xml"] = sitemap({"/druga": None})  # and the index has only a day's precision
    assert web.run(after=60) == ["druga"] and web.asked[:3] == ["/", "/danas.xml", "/druga"]
    asked = [path for _ in range(3) for path in (web.run(after=60), web.asked)[1]]
    assert "/arhiva.xml" not in asked and web.unread("not-reached") == {}
    assert (web.run(after=31 * DAY), "/arhiva.xml" in web.asked) == ([], True)


def test_a_section_is_checked_within_its_interval_while_a_backlog_is_read(web):
    old = [f"/stara{n}" for n in range(30)]
    web.pages = dict.fromkeys(old, article()) | {"/": front("/rubrika", "/arhiva"), "/rubrika": front()}
    web.pages["/arhiva"] = front(*old)
    web.job(levels=3, max_pages=6)
    web.run()
    web.pages |= {"/rubrika": front("/nova"), "/nova": article("nova")}
    assert web.run(after=1800) == ["nova"] and len(set(web.asked) & set(old)) == 2


def test_a_paged_feed_is_followed_as_far_as_it_has_new_entries(web):
    web.pages = {f"/{word}": article(word) for word in ("a", "bb", "ccc", "dddd")}
    web.pages |= {"/": feed("/bb", older="/2"), "/2": feed("/a")}
    web.job(revisit="never")
    assert web.run() == ["a", "bb"]
    web.pages["/"] = feed("/ccc", "/bb", older="/2")
    assert (web.run(), web.asked) == (["ccc"], ["/", "/ccc"])


def test_a_feeds_older_page_is_read_although_it_failed_when_its_turn_came(web):
    web.pages = {f"/{word}": article(word) for word in ("a", "bb", "ccc", "dddd")}
    web.pages |= {"/": feed("/bb", "/sport", older="/2"), "/2": feed("/a")}
    web.job(revisit="never", deny="/sport")
    assert web.run() == ["a", "bb"]
    web.pages |= {"/": feed("/dddd", older="/2"), "/2": Reply(status=503)}
    assert web.run(after=3 * DAY) == ["dddd"]
    web.pages["/2"] = feed("/ccc", "/bb")
    assert web.run() == ["ccc"] and web.statuses["/"] == 304
    assert (web.run(), web.asked) == ([], ["/"])


def test_an_error_between_two_notices_does_not_make_the_notice_the_article(web):
    web.job()
    for answer in (page("Hamarosan."), Reply(status=503), page("Hamarosan.")):
        web.pages = {"/": front("/vest"), "/vest": answer}
        web.run(after=HOUR)
    web.pages = {"/": front(), "/vest": article("stiglo")}
    assert web.run(after=3 * HOUR) == ["stiglo"]


def test_an_empty_answer_is_not_the_article_however_long_it_lasts(web):
    web.pages = {"/": front("/vest"), "/vest": Reply("\n")}
    web.job(revisit="never")
    assert [web.run() for _ in range(3)] == [[], [], []]
    web.pages = {"/": front(), "/vest": article("stiglo")}
    assert web.run() == ["stiglo"]


def test_an_articles_next_page_costs_no_level_and_a_listings_is_not_followed(web):
    more = '<link rel="next" href="/vest?strana=2">'
    web.pages = {"/": front("/vest"), "/vest": article(head=more), "/vest?strana=2": article("nastavak")}
    web.job()
    assert web.run() == ["nastavak"]


@pytest.mark.parametrize("header", ["ETag", "Last-Modified"])
def test_a_wrong_validator_hides_a_seed_for_an_hour_at_most(web, header):
    def publish(word):
        stuck = {"ETag": None, header: formatdate(web.clock.now - 9 * DAY if word == "a" else 0, usegmt=True)}
        web.pages["/"] = Reply(page(said(word)), 200, web.pages.setdefault("headers", stuck))

    web.job(levels=1)
    publish("a")
    web.run()
    publish("bb")
    assert (web.run(after=1800), web.statuses) == ([], {"/": 304})
    assert web.run(after=1800) == ["bb"]
    publish("ccc")
    assert web.run(after=60) == ["ccc"]


def test_a_date_in_the_future_is_no_validator(web):
    headers = {"ETag": None, "Last-Modified": formatdate(web.clock.now + 999 * DAY, usegmt=True)}
    web.job(levels=1)
    for word in ("a", "bb"):
        web.pages["/"] = Reply(page(said(word)), 200, headers)
        assert web.run() == [word]


@pytest.mark.parametrize(
    "moved",
    [
        *(redirect("/nova", status) for status in (300, 301, 302, 303, 307, 308)),
        Reply(page("Preseljeno."), 200, {"Refresh": "0; URL='/nova'"}),
        Reply("", 200, {"Refresh": "3;/nova"}),
        Reply(page("Preseljeno."), 200, {"Location": "/nova"}),
        Reply('<meta http-equiv="refresh" content="0;url=/nova">', 301),
        '<script>location.replace("/nova")</script>',
    ],
)
def test_each_way_of_saying_that_a_page_has_moved_is_followed(web, moved):
    web.pages = {"/": front("/stara"), "/stara": moved, "/nova": article("selidba")}
    web.job()
    assert web.run() == ["selidba"]


@pytest.mark.parametrize(
    ("agent", "applies"),
    [
        ("WM", False),
        ("spider", False),
        ("wmspider-news", False),
        ("WMspider/0.1 (web monitor)", True),
        ("*", True),
    ],
)
def test_only_our_whole_name_picks_a_robots_group(agent, applies):
    assert (
        parse_rules(f"User-agent: {agent}\nDisallow: /\n").can_fetch(SITE + "/a", "wmspider") is not applies
    )
