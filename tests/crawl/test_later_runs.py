"""Sequences of runs, between which the site, the job or its limits change."""

import time
from datetime import UTC, datetime

from tests.crawl.support import age, found, last_run, said
from tests.support.site import Reply, page

HOUR = 3600
PROSE = "Dugačak pasus o budžetu. " * 6


def fetched(workspace, site, *words):
    """The paths that one more run asks for. It must find these words."""
    site.hits.clear()
    assert found(workspace.crawl()) == sorted(words)
    return set(site.fetched())


def test_an_article_that_failed_is_read_although_its_link_has_scrolled_off(workspace, site):
    site.pages = {"/": page(links=["/a", "/denied"]), "/a": Reply(status=503)}
    workspace.job(url=site.url, levels=3, retries=0)
    fetched(workspace, site)

    site.pages["/"] = page("Nove vesti.")
    workspace.job(url=site.url, levels=3, retries=0, deny="denied")
    assert fetched(workspace, site) == {"/", "/a"}
    site.pages["/a"] = page(said("kasno"), links=["/deeper"])
    assert fetched(workspace, site, "kasno") == {"/", "/a", "/deeper"}


def test_a_growing_thread_and_a_page_with_a_new_mention_do_not_back_off(workspace, site):
    site.pages = {path: page(PROSE, "Prvi!") for path in ("/thread", "/edited", "/quiet")}
    site.pages["/"] = page(links=list(site.pages))
    workspace.job(url=site.url)
    fetched(workspace, site)

    age(workspace, 8 * HOUR)
    site.pages["/thread"] = page(PROSE, "Prvi!", "Slažem se.")
    site.pages["/edited"] = page(PROSE, said("izmena"))
    site.pages["/quiet"] = page(PROSE, "Najčitanije")
    fetched(workspace, site, "izmena")
    age(workspace, HOUR / 2)
    assert fetched(workspace, site) == {"/", "/thread", "/edited"}


def test_a_sitemaps_later_date_makes_a_quiet_page_due_once(workspace, site):
    def sitemap(ages, wait=0):
        def entry(path):
            date = datetime.fromtimestamp(time.time() - ages[path], UTC).isoformat()
            return f"<url><loc>{site.url}{path}</loc><lastmod>{date}</lastmod></url>"

        return Reply(f'<?xml version="1.0"?><urlset>{"".join(map(entry, ages))}</urlset>', wait=wait)

    ages = {f"/a{n}": (n + 30) * HOUR for n in range(12)}
    site.pages, site.fallback = {"/": page(links=["/a0"]), "/map": sitemap(ages)}, page(PROSE)
    workspace.job(url=[site.url, f"{site.url}/map"])
    fetched(workspace, site)
    age(workspace, 20 * HOUR)
    fetched(workspace, site)
    age(workspace, HOUR)

    site.pages["/map"] = sitemap(dict.fromkeys(ages, 1))  # stamped as it was made
    assert fetched(workspace, site) == {"/", "/map"}

    # The front page answers first, so /a0 has been passed over when its date comes.
    site.pages["/map"] = sitemap(ages | {"/a0": 60, "/a1": 60, "/a2": -HOUR}, wait=0.3)
    site.pages["/a0"] = page(PROSE, said("dopuna"))
    assert fetched(workspace, site, "dopuna") == {"/", "/map", "/a0", "/a1"}
    assert last_run(workspace).counts.skipped == 10
    assert fetched(workspace, site) == {"/", "/map", "/a0"}

    age(workspace, HOUR)  # so the dates are news again, and now they come from the store
    assert fetched(workspace, site) == {"/", "/map", "/a0", "/a1"}
    assert [hit.status for hit in site.hits if hit.path == "/map"] == [304]


def test_a_new_key_or_a_larger_max_size_makes_pages_due(workspace, site):
    site.pages = {
        "/": page(links=["/members", "/large"]),
        "/members": lambda request: page(said("član") if "X-Key" in request.headers else "Prijavite se."),
        "/large": Reply(
            page(said("veliko"), PROSE * 2000), 200, {"Content-Type": "application/octet-stream"}
        ),
    }
    job = {"url": site.url, "revisit": "never", "max_size": 100_000}
    workspace.job(**job)
    fetched(workspace, site)
    job["headers"] = {"X-Key": "1"}
    workspace.job(**job)
    fetched(workspace, site, "član")
    workspace.job(**job | {"max_size": None})
    fetched(workspace, site, "veliko")


def test_sections_keep_their_turns_when_more_articles_are_due_than_a_run_can_check(workspace, site):
    articles = [f"/a{n}" for n in range(30)]
    site.pages = {"/": page(links=["/section"]), "/section": page(links=articles)}
    site.fallback = page("Stara vest.")
    workspace.job(url=site.url, levels=3, revisit="0s")
    fetched(workspace, site)
    workspace.job(url=site.url, levels=3, revisit="0s", max_pages=6)
    checked = fetched(workspace, site)

    for word in ("prvo", "drugo"):
        site.pages["/section"] += f'<a href="/{word}">dalje</a>'
        site.pages[f"/{word}"] = page(said(word))
        checked |= fetched(workspace, site, word)
    assert len(checked & set(articles)) == 4 + 3 + 3


def test_one_sites_known_pages_leave_the_budget_to_anothers_new_ones(workspace, site, other_site):
    site.pages["/"], site.fallback = page(links=map(str, range(30))), page("Stara vest.")
    other_site.pages["/"] = page("Još ništa.")
    workspace.job(url=[site.url, other_site.url], revisit="0s")
    fetched(workspace, site)

    words = [f"vest{n:02}" for n in range(20)]
    other_site.pages = {f"/{word}": Reply(page(said(word)), wait=0.3) for word in words}
    other_site.pages["/"] = page(links=words)
    workspace.job(url=[site.url, other_site.url], revisit="0s", max_pages=25)
    assert len(fetched(workspace, site, *words)) == 1 + 3


def test_a_slow_seed_gets_its_share_and_one_that_hangs_holds_up_nothing(workspace, site, other_site):
    site.fallback = lambda request: page(links=[f"{request.path}{n}" for n in range(9)])
    other_site.pages = {"/": Reply(page(links=["/a"]), wait=0.5), "/a": page(said("sporo"))}
    site.pages["/p"] = page(links=["/q", "/r"])
    workspace.job(url=[f"{site.url}/p", other_site.url], levels=9, max_pages=5)
    fetched(workspace, site, "sporo")

    other_site.pages["/"], site.hits[:] = Reply(wait=60), []
    workspace.job("hung", url=[f"{site.url}/p", other_site.url], max_pages=4, max_time="3s")
    found(workspace.crawl("hung"))
    assert set(site.fetched()) == {"/p", "/q", "/r"}


def test_a_private_sites_stored_links_still_lead_to_another_private_site(workspace, site, other_site):
    site.pages = {"/": page(links=["/section"]), "/section": page(links=[f"{other_site.url}/a"])}
    other_site.pages["/a"] = page(said("intranet"))
    workspace.job(url=site.url, levels=3, scope="any", max_pages=2)
    fetched(workspace, site)
    workspace.job(url=site.url, levels=3, scope="any")
    fetched(workspace, site, "intranet")
