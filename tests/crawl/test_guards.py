"""Here 127.0.0.2 plays a public address, and every name is resolved by a mock."""

import gzip
from contextlib import closing

import pytest

from tests.conftest import missing
from tests.crawl.support import endless, faults, found, last_run, redirect, said
from tests.support.site import Reply, Site, page
from wmspider.run.preflight import browser

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def internet(own_components):
    handlers = {"http": "components.Internet"}
    return own_components(DOWNLOAD_HANDLERS=handlers, TWISTED_DNS_RESOLVER="components.Names")


@pytest.fixture
def public(site):
    """A public site whose links and redirects lead to the private `site`."""
    try:
        public = Site("127.0.0.2")
    except OSError:
        missing("the loopback address 127.0.0.2")
    hosts = {"literal": "127.0.0.1", "number": "2130706433", "named": "intra.test", "rebound": "rebind.test"}
    links = [f"http://{host}:{site.port}/{path}" for path, host in hosts.items()]
    public.pages = {f"/to-{link.rpartition('/')[2]}": redirect(f"{link}-2") for link in links}
    public.pages["/"] = page(said("javno"), links=[*links, *public.pages])
    site.fallback = page(said("tajno"))
    with closing(public):
        yield public


def test_a_public_site_never_leads_to_a_private_address(workspace, site, public, internet):
    workspace.job(url=f"http://news.test:{public.port}/", scope="any")
    assert found(workspace.crawl("news", *internet)) == ["javno"]
    assert not site.hits
    assert len(faults(workspace)) == 8 and all("private address" in why for why in faults(workspace).values())

    # A private seed is the user's choice, and still lends nothing to a public one.
    site.pages["/own"] = page(said("sopstveno"))
    workspace.job("both", url=[f"{site.url}/own", f"http://news.test:{public.port}/to-literal"])
    assert found(workspace.crawl("both", *internet)) == ["sopstveno"]
    assert set(site.fetched()) == {"/own"}


def test_an_unread_link_keeps_the_trust_of_the_page_that_gave_it(
    workspace, site, other_site, public, internet
):
    site.pages["/"] = page(links=[f"{other_site.url}/own", f"http://news.test:{public.port}/stranger"])
    public.pages["/stranger"] = page(links=[f"{other_site.url}/secret"])
    workspace.job(url=site.url, scope="any", levels=3)
    assert found(workspace.crawl("news", *internet)) == []
    site.pages["/"] = page("Nema vesti.")
    other_site.pages["/own"] = page(said("sopstveno"))
    assert found(workspace.crawl("news", *internet)) == ["sopstveno"]
    assert set(other_site.fetched()) == {"/own"}


def test_a_public_sites_scripts_have_the_same_guard(workspace, site, public, internet):
    if not browser():
        missing("Chromium")
    asked = [f"{site.url}/a", f"http://rebind.test:{site.port}/b", "/to-literal", "/to-rebound"]
    public.pages["/"] = f"""<body><script src="{site.url}/c.js"></script><iframe src="{site.url}/d"></iframe>
    <script>for (const url of {asked}) fetch(url).catch(() => 0);
    window.open('{site.url}/e'); navigator.sendBeacon('{site.url}/f'); new EventSource('{site.url}/g');
    new Worker(URL.createObjectURL(new Blob(["fetch('{site.url}/h')"])));
    document.write('<p>{said("javno")}')</script>"""
    workspace.job(url=f"http://news.test:{public.port}/", scope="any", render=True, timeout=120)
    assert found(workspace.crawl("news", *internet)) == ["javno"]
    assert {"/to-literal", "/to-rebound"} <= set(public.fetched()) and not site.hits


@pytest.fixture
def hostile(site):
    site.pages = {
        "/large": Reply(b"<p>" + b"a " * 200_000),
        "/flood": endless(b"<p>jos</p>" * 1000, 0, HTML),
        "/bomb": Reply(gzip.compress(b" " * 30_000_000), 200, {"Content-Encoding": "gzip"}),
        "/drip": endless(b"<p>kap", 0.1, HTML),
        "/cut": Reply(said("pola"), 200, {"Content-Length": 9999, "Connection": "close"}),
    }
    return site


def test_a_hostile_page_costs_that_page_alone(workspace, hostile):
    picture = endless(b"\x89PNG\r\n\x1a\n" + bytes(3000), 0.05, HTML)
    hostile.pages |= {
        "/picture": picture,
        "/film": Reply(bytes(400_000), 200, {"Content-Type": "video/mp4"}),
        "/damaged": Reply(b"%PDF-1.4\n" + bytes(200)),
        "/good": Reply(gzip.compress(page(said("celo")).encode()), 200, {"Content-Encoding": "gzip"}),
    }
    hostile.pages["/"] = page(links=hostile.pages)
    workspace.job(url=hostile.url, max_size="100 KB", timeout=2, retries=1)
    assert found(workspace.crawl()) == ["celo"]
    why = faults(workspace)
    assert set(why) == {"large", "flood", "bomb", "drip", "cut", "damaged"}
    assert all("max_size" in why[path] for path in ("large", "flood", "bomb")) and "2s" in why["drip"]
    assert {path for path, count in hostile.fetched().items() if count > 1} == {"/cut"}
    counts = last_run(workspace).counts
    assert (counts.failed, counts.unreadable) == (5, 3)
