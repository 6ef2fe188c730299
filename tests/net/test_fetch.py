"""The blocking client. Here 127.0.0.2 plays a public address, and every name is resolved by a mock."""

import gzip
import socket
import ssl
import time
from contextlib import closing
from urllib.parse import parse_qs

import pytest
import trustme

from tests.conftest import missing
from tests.support.site import Reply, Site
from tests.support.waiting import dead_url
from wmspider.net import addresses
from wmspider.net.credentials import Credentials
from wmspider.net.fetch import FetchError, fetch

FORM = """<form method="post" action="{}"><input type="hidden" name="token" value="t1"><input name="user">
<input type="password" name="pass"></form>"""


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def other_site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def job(workspace):
    return lambda **fields: workspace.job(**fields) and workspace.load()


def redirect(location, **headers):
    return Reply("", 302, {"Location": location} | headers)


def endless(chunk, pause, start=b"HTTP/1.0 200 OK\r\n\r\n"):
    def reply(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    return reply


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "intra.test", "rebind.test"])
def test_a_public_site_never_leads_to_a_private_address(site, monkeypatch, host):
    def resolve(host, port, *arguments, real=socket.getaddrinfo, **options):
        # rebind.test looks public to the early check, which names no port, and is private when connected to.
        public = host == "news.test" or (host == "rebind.test" and port is None)
        return real("127.0.0.2" if public else "127.0.0.1", port, *arguments, **options)

    try:
        public = Site("127.0.0.2")
    except OSError:
        missing("the loopback address 127.0.0.2")
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(addresses, "is_private", lambda address: address != "127.0.0.2")
    public.pages["/"], site.pages["/"] = redirect(f"http://{host}:{site.port}/"), "tajno"
    with closing(public), pytest.raises(FetchError, match="private address"):
        fetch(f"http://news.test:{public.port}/")
    assert not site.hits
    assert fetch(site.url).body == b"tajno"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(b"a " * 200_000), "max_size"),
        (endless(b"<p>jos</p>" * 1000, 0), "max_size"),
        (Reply(gzip.compress(b" " * 3_000_000), 200, {"Content-Encoding": "gzip"}), "max_size"),
        (endless(b"<p>kap", 0.05), "within"),
        (endless(b"a", 0.05, b"HTTP/1.0 200 OK\r\nX-Slow: "), "within"),
        (Reply("pola", 200, {"Content-Length": 9999, "Connection": "close"}), "before the page was whole"),
        (Reply(status=404), "HTTP 404"),
        (redirect("/"), "in a loop"),
    ],
)
def test_a_page_past_a_limit_is_refused_with_its_cause(job, site, reply, cause):
    site.pages["/"] = reply
    with pytest.raises(FetchError, match=cause):
        fetch(site.url, job(url=site.url, max_size="100 KB", timeout=0.3 if cause == "within" else 60))


def test_a_dead_server_is_named_in_a_few_words():
    with pytest.raises(FetchError) as refusal:
        fetch(dead_url())
    assert refusal.value.cause == "Connection refused"


def test_redirects_are_followed_but_not_off_the_web(site, tmp_path):
    packed = Reply(gzip.compress(b"vest"), 200, {"Content-Encoding": "gzip"})
    site.pages = {"/": redirect("/%C4%87"), "/%C4%87": packed, "/file": redirect(tmp_path.as_uri())}
    assert fetch(site.url) == (b"vest", "text/html; charset=utf-8", f"{site.url}/%C4%87")
    assert fetch(f"{site.url}/ć#vrh").body == b"vest"
    for url in (tmp_path.as_uri(), f"{site.url}/file"):
        with pytest.raises(FetchError, match="not an http"):
            fetch(url)


def test_secrets_go_to_their_own_site_alone(job, site, other_site):
    site.pages["/"], other_site.pages["/"] = redirect(other_site.url, **{"Set-Cookie": "seen=1"}), "vest"
    fetch(site.url, job(url=site.url, headers={"X-Key": "ključ"}, cookies={"id": "7"}))
    assert site.hits[0].headers["X-Key"].encode("latin-1").decode() == "ključ"
    assert not {"X-Key", "Cookie"} & set(other_site.hits[0].headers)


def test_secrets_of_an_https_site_never_travel_unencrypted(job):
    credentials = Credentials(job(url="https://news.test/", headers={"X-Key": "k"}), "wmspider")
    assert "X-Key" in credentials.headers("https://www.news.test/a")
    assert "X-Key" not in credentials.headers("http://news.test/a")


def test_a_login_form_is_filled_in_but_no_password_is_posted_elsewhere(job, site, other_site):
    site.pages = {
        "/login": Reply(FORM.format("/enter"), headers={"Set-Cookie": "form=1"}),
        "/enter": redirect("/", **{"Set-Cookie": "member=yes"}),
        "/": lambda request: request.headers["Cookie"],
    }
    member = job(url=site.url, login={"url": f"{site.url}/login", "fields": {"user": "ana", "pass": "šifra"}})
    assert fetch(site.url, member).body == b"form=1; member=yes"
    assert parse_qs(site.hits[1].body.decode()) == {"token": ["t1"], "user": ["ana"], "pass": ["šifra"]}
    site.pages["/login"] = FORM.format(f"{other_site.url}/enter")
    with pytest.raises(FetchError, match="another site"):
        fetch(site.url, member)
    assert not other_site.hits


def test_a_proxy_carries_the_request(job, site, other_site):
    other_site.pages[f"{site.url}/"] = "posrednik"
    proxied = job(url=site.url, proxy=other_site.url.replace("//", "//ana:tajna@"))
    assert fetch(f"{site.url}/", proxied).body == b"posrednik"
    assert not site.hits and other_site.hits[0].headers["Proxy-Authorization"] == "Basic YW5hOnRham5h"


def test_certificates_are_verified_unless_the_job_opts_out(job, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with closing(Site(tls=context)) as site:
        site.pages["/"] = "šifrovano"
        with pytest.raises(FetchError, match="certificate could not be verified"):
            fetch(site.url)
        assert not site.hits
        assert fetch(site.url, job(url=site.url, verify_tls=False)).body
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert fetch(site.url).body
