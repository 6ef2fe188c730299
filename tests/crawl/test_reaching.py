import base64
import ssl
from contextlib import closing
from urllib.parse import parse_qs

import pytest
import trustme

from tests.conftest import missing
from tests.crawl.support import faults, found, redirect, said
from tests.support.site import Reply, Site, page
from wmspider.net.credentials import Credentials
from wmspider.net.fetch import FetchError, fetch
from wmspider.run.preflight import browser

FORM = """<form action="/search"><input name="q"></form>
<form method="post" action="{}"><input type="hidden" name="token" value="t1"><input name="user">
<input type="password" name="pass"><input type="submit" name="go" value="Prijava"></form>"""


@pytest.fixture
def members(site):
    def enter(request):
        sent = parse_qs(request.hit.body.decode())
        right = sent == {"token": ["t1"], "user": ["ana"], "pass": ["šifra-123"], "go": ["Prijava"]}
        if right and "form=1" in request.headers["Cookie"]:
            return redirect("/", Set_Cookie="member=yes")
        return FORM.format("/enter")

    def front(request):
        inside = "member=yes" in request.headers.get("Cookie", "")
        return page(said("članovi"), links=["/logout"]) if inside else page("Prijavite se.")

    login = Reply(FORM.format("/enter"), headers={"Set-Cookie": "form=1"})
    site.pages = {"/login": login, "/enter": enter, "/": front}
    return {"url": f"{site.url}/login", "fields": {"user": "ana", "pass": "${PASS}"}}


def test_secrets_go_to_their_own_site_alone_and_into_no_log(workspace, site, other_site):
    site.pages = {
        "/": Reply(page(links=["/out", f"{other_site.url}/linked"]), headers={"Set-Cookie": "seen=1"}),
        "/out": redirect(f"{other_site.url}/moved?key=token-4711"),
    }
    workspace.env["TOKEN"] = "token-4711"
    secrets = {"cookies": {"id": "${TOKEN}"}, "auth": {"user": "ana", "password": "${TOKEN}"}}
    workspace.job(
        url=site.url, scope="any", headers={"x-key": "${TOKEN}", "Accept-Language": "sr"}, **secrets
    )
    result = workspace.crawl("news", "-L", "DEBUG")
    assert result.code == 0
    sent = next(hit.headers for hit in site.hits if hit.path == "/out")
    assert (sent["X-Key"], sent["Cookie"]) == ("token-4711", "id=token-4711; seen=1")
    assert base64.b64decode(sent["Authorization"].split()[1]) == b"ana:token-4711"
    assert len(other_site.hits) == 3
    for hit in other_site.hits:
        assert not {"X-Key", "Cookie", "Authorization"} & set(hit.headers)
        assert hit.headers["Accept-Language"] == "sr"
    assert "token-4711" not in result.log + (workspace.path / "var/runs/news/1.log").read_text()


def test_secrets_of_an_https_site_never_travel_unencrypted(workspace):
    workspace.job(url="https://news.test/", headers={"X-Key": "k"})
    credentials = Credentials(workspace.load(), "wmspider")
    assert "X-Key" in credentials.headers("https://www.news.test/a")
    assert "X-Key" not in credentials.headers("http://news.test/a")


def test_a_login_form_is_filled_in_and_a_refusal_fails_the_run(workspace, site, members):
    workspace.job(url=site.url, login=members)
    workspace.env["PASS"] = "pogrešna"
    refused = workspace.crawl()
    assert refused.code == 1 and "could not log in" in refused.err and "/" not in site.fetched()
    workspace.env["PASS"] = "šifra-123"
    assert found(workspace.crawl()) == ["članovi"]
    assert "/logout" not in site.fetched()


def test_a_proxy_carries_every_request(workspace, site, other_site):
    other_site.pages[f"{site.url}/"] = page(said("posrednik"))
    workspace.job(url=site.url, proxy=other_site.url.replace("//", "//ana:tajna@"))
    assert found(workspace.crawl()) == ["posrednik"]
    assert said("posrednik") in fetch(f"{site.url}/", workspace.load()).body.decode()
    assert not site.hits
    assert [hit.headers["Proxy-Authorization"] for hit in other_site.hits] == ["Basic YW5hOnRham5h"] * 3


def test_certificates_are_verified_unless_the_job_opts_out(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with closing(Site(tls=context)) as site:
        site.pages["/"] = page(said("šifrovano"))
        workspace.job(url=site.url)
        refused = workspace.crawl()
        assert refused.code == 1 and "certificate could not be verified" in refused.err
        with pytest.raises(FetchError, match="certificate"):
            fetch(site.url)
        assert not site.hits

        workspace.job("lax", url=site.url, verify_tls=False)
        assert found(workspace.crawl("lax")) == ["šifrovano"]
        assert fetch(site.url, workspace.load("lax")).body

        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        workspace.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        assert found(workspace.crawl()) == ["šifrovano"]


def test_render_reads_what_scripts_write_and_sends_them_through_the_same_rules(workspace, site, other_site):
    if not browser():
        missing("Chromium")
    script = f"""fetch('{other_site.url}/beacon').catch(() => 0); fetch('/private').catch(() => 0);
    new WebSocket('ws://127.0.0.1:{other_site.port}/socket');
    fetch('/api').then(r => r.text()).then(text => document.body.innerHTML += text)"""
    shell = '<meta charset="windows-1250"><body><p>Učitavanje<img src="/pic"><script src="/app.js"></script>'
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", 200, {"Content-Type": "text/plain"}),
        "/": Reply(shell.encode("cp1250"), 200, {"Content-Type": "text/html"}),
        "/app.js": Reply(script, 200, {"Content-Type": "text/javascript"}),
        "/api": lambda request: f"<p>{said(request.headers['X-Key'])}</p><a href='/next'>dalje</a>",
        "/next": "<script>location.href = '/last'</script>",
        "/last": f"<body><script>document.write('<p>{said('dalje')}')</script>",
    }
    workspace.job(url=site.url, render=True, headers={"X-Key": "skripta"}, timeout=120)
    assert found(workspace.crawl()) == ["dalje", "skripta"]
    assert not {"/private", "/pic"} & set(site.fetched())
    assert "robots.txt" in faults(workspace)[""]
    assert set(other_site.fetched()) == {"/beacon"}
    assert not any("X-Key" in hit.headers for hit in other_site.hits)
