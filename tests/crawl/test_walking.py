import gzip

from sqlalchemy import func, select

from tests.crawl.support import age, faults, found, last_run, redirect, said
from tests.support.site import Reply, page
from wmspider.store.tables.findings import sightings


def test_redirects_and_frames_cost_no_level_and_each_url_is_fetched_once(workspace, site, other_site):
    def gated(word):
        gate = redirect(f"/{word}", Set_Cookie=f"{word}=1")
        return lambda request: page(said(word)) if word in request.headers.get("Cookie", "") else gate

    links = ["/m1", "/m2", "/target", "/framing", "/self", "/loop", "/away", "/file", "/session", "/a.jpg"]
    site.pages = {
        "/": page(links=[*links, "/target?utm_source=x#top", "ftp://127.0.0.1/x", other_site.url]),
        "/m1": redirect("/m2", 301),
        "/m2": redirect("/target"),
        "/target": Reply(page(said("cilj"), links=["/deep"]), wait=0.2),
        "/framing": '<iframe src="/frame"></iframe>',
        "/frame": page(said("okvir")),
        "/self": gated("self"),
        "/loop": redirect("/loop"),
        "/away": redirect(other_site.url),
        "/file": redirect((workspace.path / "jobs/news.toml").as_uri()),
        "/session": redirect("/session;jsessionid=1A"),
        "/session;jsessionid=1A": page(said("sesija")),
    }
    workspace.job(url=site.url, revisit="1h")
    assert found(workspace.crawl()) == ["cilj", "okvir", "self", "sesija"]
    assert {path: n for path, n in site.fetched().items() if n > 1} == {"/self": 2, "/loop": 3}
    assert not {"/deep", "/a.jpg"} & set(site.fetched()) and not other_site.hits
    assert set(faults(workspace)) == {"loop", "file"}

    site.hits.clear()
    assert found(workspace.crawl()) == []
    assert set(site.fetched()) == {"/", "/loop", "/file"}


def test_a_seed_may_move_to_another_host_and_sitemaps_and_feeds_are_seeds(workspace, site, other_site):
    def xml(root, entry, path):
        return f'<?xml version="1.0"?><{root}><{entry}><loc>{site.url}{path}</loc></{entry}></{root}>'

    entry = f"<item><title>{said('naslov')}</title><link>{site.url}/entry</link></item>"
    site.pages = {
        "/": redirect(f"{other_site.url}/new", 301),
        "/index.xml": Reply(xml("sitemapindex", "sitemap", "/map.xml.gz"), 200, {"Content-Type": "text/xml"}),
        "/map.xml.gz": Reply(gzip.compress(xml("urlset", "url", "/mapped").encode())),
        "/mapped": page(said("mapa")),
        "/rss": f'<?xml version="1.0"?><rss version="2.0"><channel>{entry}</channel></rss>',
        "/entry": page(said("unos")),
    }
    other_site.pages = {"/new": page(links=["/story"]), "/story": page(said("selidba"))}
    workspace.job(url=[f"{site.url}{path}" for path in ("/", "/index.xml", "/rss")], deny="/nothing")
    assert found(workspace.crawl()) == ["mapa", "naslov", "selidba", "unos"]


def test_a_shared_block_alerts_once_and_is_sighted_on_every_page(workspace, site):
    extra = f"<aside>{said('reklama')}</aside><main><p>{said('opšte')}</p></main><p>{said('van')}</p>"
    site.pages = {f"/{n}": extra for n in range(5)} | {"/": f"<main>{page(links=map(str, range(5)))}</main>"}
    workspace.job(url=site.url, select=["main", "aside"], remove="aside", deny="/4$")
    assert found(workspace.crawl()) == ["opšte"]
    with workspace.store() as store, store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(sightings)) == 4

    workspace.job("each", url=site.url, select="main", remove="aside", once_per="page")
    assert found(workspace.crawl("each")) == ["opšte"] * 5


def test_edits_to_the_job_make_pages_due_and_repeat_nothing(workspace, site):
    site.pages = {
        "/": page(links=["/a", "/flaky"]),
        "/a": page(said("prvo"), "Nikolić je pomenuo drugo.", links=["/b"]),
        "/b": page(said("dublje")),
        "/flaky": Reply(status=500),
    }
    workspace.job(url=site.url, revisit="never", retries=0)
    assert found(workspace.crawl()) == ["prvo"]

    site.pages["/flaky"], site.hits[:] = page(said("oporavak")), []
    workspace.job(url=site.url, revisit="never", levels=3)
    assert found(workspace.crawl()) == ["dublje", "oporavak"]
    assert {hit.path: hit.status for hit in site.hits if hit.path in ("/", "/a")} == {"/": 304, "/a": 200}

    workspace.job(url=site.url, revisit="never", levels=3, query="Tadić + Nikolić")
    assert found(workspace.crawl()) == ["drugo"]


def test_max_pages_starves_nothing_behind_unchanged_parents(workspace, site):
    sections = {f"/s{s}": [f"/s{s}/{a}" for a in "ab"] for s in range(6)}
    site.pages = {path: page(links=links) for path, links in {"/": sections, **sections}.items()}
    articles = [path for links in sections.values() for path in links]
    site.pages |= {path: page(said(path.replace("/", ""))) for path in articles}
    workspace.job(url=site.url, levels=3, max_pages=7, revisit="0s")
    new = [word for _ in range(3) for word in found(workspace.crawl())]
    assert len(new) == len(articles)
    assert site.fetched() == {"/": 3} | dict.fromkeys([*sections, *articles], 1)
    assert last_run(workspace).note == "reached max_pages (7)"

    # A new link goes first, although it stands last; then come the pages unchecked the longest.
    site.pages["/"] += '<a href="/fresh">dalje</a>'
    site.pages["/fresh"], site.hits[:] = page(said("novo")), []
    assert found(workspace.crawl()) == ["novo"]
    assert len(set(site.fetched()) & set(sections)) == 5


def test_an_endless_site_leaves_turns_for_overdue_pages_and_for_the_backlog(workspace, site):
    site.fallback = lambda request: page(links=[f"{request.path}{n}" for n in range(5)])
    workspace.job(url=f"{site.url}/p", levels=20, max_pages=13)
    found(workspace.crawl())
    known = set(site.fetched())
    age(workspace, 86400)
    site.hits.clear()
    found(workspace.crawl())
    again = set(site.fetched())
    assert (len(again & known), len(again - known)) == (10, 3)


def test_a_baseline_stays_silent_until_a_run_has_done_its_work(workspace, site, mail):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, baseline=True, ignore=r"Pregleda \w+", alarm={"email": "desk@example.org"})
    assert workspace.crawl().code == 1
    site.pages["/"] = page(f"Pregleda mnogo {said('staro')}")
    assert "baseline" in workspace.crawl().log
    assert not mail.messages

    site.pages["/"] = page(f"Pregleda više {said('staro')}", said("novo"))
    assert found(workspace.crawl()) == ["novo"]
    assert "novo" in mail.text() and "staro" not in mail.text()
    assert last_run(workspace).counts.alerts == 1
