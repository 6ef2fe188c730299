from tests.crawl.support import faults, found, redirect, said
from tests.support.site import Reply, page

PLAIN = {"Content-Type": "text/plain"}


def test_robots_txt_is_followed_to_another_host_and_read_in_its_own_encoding(workspace, site, other_site):
    rules = "User-agent: web\nDisallow: /\n\nUser-agent: WMspider/0.1\nDisallow: /društvo\nCrawl-delay: 0.3\n"
    other_site.pages["/rules"] = Reply(rules.encode("utf-16"), 200, PLAIN)
    site.pages = {
        "/robots.txt": redirect(f"{other_site.url}/rules"),
        "/": page(links=["/društvo", "/hop", "/a"]),
        "/hop": redirect("/dru%C5%A1tvo/2"),
        "/a": page(said("dozvoljeno")),
    }
    workspace.job(url=site.url)
    assert found(workspace.crawl()) == ["dozvoljeno"]
    assert set(site.fetched()) == {"/", "/hop", "/a"}
    assert site.hits[-1].at - other_site.hits[0].at >= 0.6
    assert all(hit.headers["User-Agent"].startswith("wmspider/") for hit in site.hits)


def test_a_failing_robots_txt_closes_its_host_alone(workspace, site, other_site):
    site.pages = {"/robots.txt": Reply(status=503), "/closed": page(said("zatvoreno"))}
    other_site.pages = {"/robots.txt": Reply(status=403), "/": page(said("otvoreno"))}
    workspace.job(url=[f"{site.url}/closed", other_site.url], retries=1)
    assert found(workspace.crawl()) == ["otvoreno"]
    assert [hit.path for hit in site.hits] == ["/robots.txt"] * 2
    assert "robots.txt answered HTTP 503" in faults(workspace)["closed"]


def test_a_huge_robots_txt_is_read_as_far_as_the_limit(workspace, site):
    rules = "User-agent: *\nDisallow: /a\n" + "Disallow: /something/else\n".ljust(200, "\n") * 30_000
    site.pages = {"/robots.txt": Reply(rules, 200, PLAIN), "/": page(said("otvoreno"), links=["/a"])}
    workspace.job(url=site.url)
    assert found(workspace.crawl()) == ["otvoreno"] and set(site.fetched()) == {"/"}


def test_retry_after_is_waited_out_and_a_long_one_outlasts_the_run(workspace, site):
    answers = [Reply(status=429, headers={"Retry-After": "1"}), page(said("strpljenje"))]
    site.pages["/"] = lambda _: answers.pop(0) if answers else Reply("", 503, {"Retry-After": "900"})
    workspace.job(url=site.url)
    assert found(workspace.crawl()) == ["strpljenje"]
    assert site.hits[2].at - site.hits[1].at >= 1

    assert "asked for a pause" in workspace.crawl().err
    site.hits.clear()
    assert "asked for a pause" in workspace.crawl().err
    assert not site.hits


def test_two_jobs_share_their_sites_delay(workspace, site):
    site.pages = {"/": page(links=map(str, range(4)))} | {f"/{n}": page("vest") for n in range(4)}
    for name in ("one", "two"):
        workspace.job(name, url=site.url, delay=0.3)
    both = [workspace.start("scrapy", "crawl", "monitor", "-a", f"job={name}") for name in ("one", "two")]
    assert [process.wait() for process in both] == [0, 0]
    # The whole span, since a loaded machine can hold up any one request on its way.
    assert len(site.hits) == 12 and site.hits[-1].at - site.hits[0].at >= 9 * 0.3
