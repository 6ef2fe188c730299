"""What a Scrapy developer expects to work."""

from collections import Counter

import pytest

from tests.crawl.support import faults, found, last_run, redirect, said
from tests.support.site import page


def test_fetch_and_shell_need_no_job(workspace, site):
    site.pages = {"/": redirect("/a"), "/a": page(said("ljuska"))}
    fetched = workspace.run("scrapy", "fetch", site.url)
    assert fetched.code == 0 and said("ljuska") in fetched.out and "Traceback" not in fetched.err
    shell = workspace.run("scrapy", "shell", site.url, "-c", "response.css('p::text').get()")
    assert (shell.code, shell.out) == (0, said("ljuska") + "\n")
    assert all(hit.headers["User-Agent"].startswith("wmspider/") for hit in site.hits)
    assert "scrapy parse" in workspace.run("scrapy", "fetch", "--spider=monitor", site.url).err


def test_parse_shows_a_page_and_stores_nothing(workspace, site, mail):
    site.pages["/a"] = page(said("proba"), links=["/b"])
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=f"{site.url}/a", alarm={"email": "desk@example.org"})
    parsed = workspace.run("scrapy", "parse", f"{site.url}/a", "-a", "job=news", "--pipelines", "--nocolour")
    assert parsed.code == 0 and "Traceback" not in parsed.log and "ERROR" not in parsed.log
    assert said("proba") in parsed.out and f"<GET {site.url}/b>" in parsed.out
    assert not mail.messages and found(workspace.crawl()) == ["proba"] and last_run(workspace).id == 1
    assert "name a job" in workspace.run("scrapy", "parse", site.url).err


def test_a_users_components_work_beside_ours_and_every_outcome_is_an_item(workspace, site, own_components):
    site.pages = {"/a": page(said("svoje")), "/moved": redirect("/a")}
    site.pages["/"] = page(links=["/a", "/moved", "/absent", "/ignored", "/lost"])
    workspace.job(url=site.url, revisit="0s")
    options = own_components(
        ITEM_PIPELINES={"components.Witness": 50},
        SPIDER_MIDDLEWARES={"components.Links": 500},
        DOWNLOADER_MIDDLEWARES={"components.Downloads": 500},
        STATS_DUMP="1",
    )
    result = workspace.crawl("news", *options)
    assert found(result) == ["svoje"] and set(site.fetched()) == {"/", "/a", "/moved", "/absent"}
    assert site.hits[0].path == "/robots.txt" and site.hits[-1].headers["X-Own"] == "spider"
    assert "a middleware dropped it" in faults(workspace)["ignored"]
    assert "dropped the requests for 1 pages" in result.log
    assert "'wmspider/mentions': 1" in result.log and "'wmspider/failed': 2" in result.log

    found(workspace.crawl("news", *options))
    kinds = Counter((workspace.path / "items.txt").read_text().split())
    assert kinds == {"PageItem": 2, "NotModifiedItem": 2, "RedirectItem": 2, "FailureItem": 4}


def test_closespider_ends_a_run_and_the_next_one_goes_on(workspace, site):
    words = [f"vest{n:02}" for n in range(30)]
    site.pages = {f"/{word}": page(said(word)) for word in words} | {"/": page(links=words)}
    workspace.job(url=site.url)
    first = found(workspace.crawl("news", "-sCLOSESPIDER_PAGECOUNT=4"))
    assert last_run(workspace).note == "closed by Scrapy (closespider_pagecount)" and len(first) < 20
    assert sorted(first + found(workspace.crawl())) == words


def test_the_http_cache_replays_a_site_and_the_run_says_so(workspace, site):
    site.pages["/"] = page(said("keš"), "Nikolić je pomenuo drugo.")
    workspace.job(url=site.url)
    assert found(workspace.crawl("news", "-sHTTPCACHE_ENABLED=1")) == ["keš"]
    workspace.job(url=site.url, query="Nikolić")
    replayed = workspace.crawl("news", "-sHTTPCACHE_ENABLED=1")
    assert found(replayed) == ["drugo"] and site.fetched() == {"/": 1} and "from the cache" in replayed.log


@pytest.mark.parametrize(
    ("option", "code", "words"),
    [
        ("-sDEPTH_LIMIT=3", 0, "DEPTH_LIMIT has no effect: set the job's levels"),
        ('-sITEM_PIPELINES={"wmspider.pipelines.alert.Alert": null}', 1, "cannot do without"),
    ],
)
def test_a_setting_that_cannot_work_is_named(workspace, site, option, code, words):
    site.pages["/"] = page("Vesti.")
    workspace.job(url=site.url)
    result = workspace.crawl("news", option)
    assert result.code == code and words in result.log
