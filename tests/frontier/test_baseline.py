from tests.crawl.support import redirect, said
from tests.frontier.conftest import SITE
from tests.frontier.samples import article, front, sitemap
from tests.support.site import Reply, page

OTHER = "https://other.test"
BASELINE = {"baseline": True, "alarm": {"location": "saved"}}


def alerts(web):
    web.run()
    return web.counts.alerts


def test_a_new_seeds_archive_is_silent_while_the_old_seeds_news_alerts(web):
    web.pages = {"/": front()}
    web.job(**BASELINE)
    assert alerts(web) == 0
    old = [f"/stara{n}" for n in range(6)]
    web.pages |= {path: article(path[1:]) for path in [*old, "/nova"]}
    web.pages |= {"/": front("/nova"), "/mapa": sitemap(dict.fromkeys(["/nova", *old]))}
    web.pages |= {OTHER + "/": front("/a"), OTHER + "/a": article("tuđe")}
    web.job(url=[SITE + "/mapa", OTHER + "/", SITE + "/"], max_pages=6, **BASELINE)
    assert [alerts(web) for _ in range(3)] == [1, 0, 0] and web.unread("not-reached") == {}

    web.pages |= {OTHER + "/": front("/b"), OTHER + "/b": article("posle")}
    assert alerts(web) == 1


def test_a_seed_that_redirects_to_another_has_its_baseline_with_that(web):
    web.pages = {"/": front(), "/pocetna": redirect("/", 301)}
    web.job(url=[SITE + "/", SITE + "/pocetna"], **BASELINE)
    assert [alerts(web) for _ in range(2)] == [0, 0] and not web.context.traversal.has_new_seeds


def test_a_seed_that_was_down_in_the_baseline_gets_its_own(web):
    web.pages = {"/": front(), OTHER + "/": Reply(status=503)}
    web.job(url=[SITE + "/", OTHER + "/"], **BASELINE)
    web.run()
    web.pages = {"/": page(said("novo")), OTHER + "/": page(said("staro"))}
    assert (web.run(), web.counts.alerts) == (["novo", "staro"], 1)


def test_a_seed_whose_address_is_corrected_hides_no_news(web):
    web.pages = {"/": front()}
    web.job(**BASELINE)
    web.run()
    web.pages["/vesti"] = page(said("novo"))
    web.job(url=SITE + "/vesti", **BASELINE)
    assert alerts(web) == 1


def test_a_baseline_that_leaves_sections_unread_says_that_they_will_alert(web, caplog):
    web.pages = {"/": front("/rubrika"), "/rubrika": front("/a"), "/a": article("staro")}
    web.job(levels=3, max_pages=1, **BASELINE)
    assert alerts(web) == 0 and "will alert" in caplog.text
    web.job(levels=3, **BASELINE)
    assert alerts(web) == 1
