"""The control centre against servers that speak TLS, and against one that does not."""

from contextlib import closing
from dataclasses import replace

import pytest
from aiosmtpd.smtp import AuthResult

from tests.support.mail import MailServer
from tests.support.site import Site, page
from tests.support.waiting import dead_url
from tests.web.conftest import REAL_CALL, client_of
from wmspider.web import bounded


def test_a_trial_reads_a_page_over_https_if_its_certificate_is_trusted(client, tls, monkeypatch):
    monkeypatch.setattr(bounded, "call", REAL_CALL)
    with closing(Site(tls=tls)) as site:
        site.pages["/"] = page("Rekao je Tadić.")
        typed = {"kind": "query", "query": "Tadić", "language": "", "target": "address"}
        typed["address"] = f"127.0.0.1:{site.port}"
        assert "<mark>Tadić</mark>" in client.submit("/workbench", **typed).text
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "certificate" in client.errors(client.submit("/workbench", **typed))["address"]
    assert len(site.hits) == 1


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_a_test_alert_goes_through_a_mail_server_with_tls_and_a_login(
    home, db, workspace, tls, scheme, option
):
    def authenticate(server, session, envelope, mechanism, data):
        is_encrypted = server.transport.get_extra_info("ssl_object") is not None
        return AuthResult(success=is_encrypted and data == (b"desk", b"tajna-77"), handled=False)

    def told(password):
        url = f"{scheme}://desk:{password}@127.0.0.1:{server.port}"
        client = client_of(replace(home, smtp_url=url), db)
        return client.get(client.send("/jobs/news/test-alert").location).text

    workspace.job(url=dead_url(), alarm={"email": "klijent@example.org"})
    login = {
        "authenticator": authenticate,
        "auth_require_tls": scheme == "smtp",
        "auth_required": scheme == "smtp",
    }
    with closing(MailServer(**{option: tls}, **login)) as server:
        refused = told("pogresna-66")
        assert ("535" in refused, "pogresna-66" in refused, server.messages) == (True, False, [])
        assert "A test alert went to klijent@example.org" in told("tajna-77")
    assert server.recipients == [["klijent@example.org"]]


def test_a_run_says_that_a_site_has_no_https(client, workspace, site):
    client.submit("/new", name="news", url=f"127.0.0.1:{site.port}", phrases="Tadić", retries="0")
    workspace.crawl("news")
    assert "write its address with http://" in client.page("/").find_class("trouble")[0].text
