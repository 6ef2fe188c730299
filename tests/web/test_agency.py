"""An agency's first day, and its set-up screens, in real Chromium."""

import re

import pytest

from tests.support import stored
from tests.support.reports import pdf_text
from tests.support.waiting import dead_url, eventually
from tests.web.test_browser import NAMELESS, TOO_SMALL
from tests.web.test_outlets import TEXT, article, chosen, feed, portal

PASSWORD = "duga-lozinka-č-7"


def test_from_an_empty_home_to_a_client_reading_a_clip_and_its_report(workspace, site, mail, tab, home):
    portal(site)
    site.pages["/"] += '<h2><a href="/vesti/1">Otvorena poslovnica u Kragujevcu</a></h2>'
    site.pages["/rss"] = feed(*(f"{site.url}/vesti/{n}" for n in (1, 2, 3)))
    site.pages["/vesti/2"] = article(
        "Turnir u malom fudbalu", "Ekipa Banke Morava je izgubila u finalu. " * 9
    )
    site.pages["/vesti/3"] = article("Vodostaj u porastu", "Reka Morava će rasti do kraja nedelje. " * 9)
    workspace.env |= {"WMSPIDER_SMTP_URL": mail.url}
    server = workspace.start("wmspider", "serve", "--port", "0")
    url = eventually(lambda: re.search(r"http://\S+", (workspace.path / "log.txt").read_text()), 120)[0]

    def follow(name):
        tab.get_by_role("link", name=name, exact=True).first.click()

    def press(name):
        tab.get_by_role("button", name=name, exact=True).first.click()

    tab.goto(url)
    follow("Add outlets")
    opml = f'<opml><body><outline text="Glasnik" xmlUrl="{site.url}/rss"/></body></opml>'.encode()
    tab.get_by_label("Or import OPML").set_input_files(
        {"name": "a.opml", "mimeType": "text/xml", "buffer": opml}
    )
    press("Find their feeds")
    tab.get_by_text("The file gave 1 address").wait_for()
    press("Find their feeds")
    tab.get_by_role("link", name="Otvorena poslovnica u Kragujevcu").wait_for()
    press("Add the ticked outlets")
    tab.locator(".state.idle").wait_for()
    assert tab.get_by_role("img", name="3 articles").is_visible()

    follow("Archive")
    tab.get_by_label("Boolean query").fill("Morava")
    tab.keyboard.press("Enter")
    assert tab.inner_text("#found") == "3 articles"
    press("Make a topic of it")
    tab.locator("#preview").get_by_text("3 articles").wait_for()
    tab.get_by_role("textbox", name="Boolean query").fill('"Banka Morava"')
    tab.locator("#preview").get_by_text("2 articles").wait_for()
    assert tab.locator("#forms mark").all_inner_texts() == ["Banke Morava", "Banka Morava"]
    tab.get_by_label("Topic name").fill("Banka")
    tab.get_by_label("E-mail").fill("pr@example.org")
    tab.get_by_label("Hold clips until someone approves them").check()
    tab.get_by_role("button", name="Save", exact=True).dblclick(delay=60)
    tab.get_by_text("New clips: 2.").wait_for()
    press("Send a test alert")
    tab.get_by_text("A test alert went to pr@example.org").wait_for()

    tab.locator("#held").get_by_role("link", name="2").click()
    for title, decision in (("Turnir u malom fudbalu", "Reject"), ("Otvorena poslovnica", "Approve")):
        tab.locator(".clip").get_by_text(title).click()
        tab.locator("#reading h2", has_text=title).wait_for()
        with tab.expect_response("**/clips/act"):
            tab.get_by_role("button", name=decision).click()

    tab.get_by_role("navigation").get_by_text("More").click()
    follow("Users")
    for name, role in (("vesna", "Admin"), ("morava", "Client")):
        tab.get_by_label("User name").fill(name)
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("radio", name=role).check()
        if role == "Client":
            tab.get_by_label("Banka").check()
        press("Add the user")
        tab.get_by_text(f"The user {name} is saved").wait_for()
    press("Log out")

    tab.get_by_label("User name").fill("morava")
    tab.get_by_label("Password").fill(PASSWORD)
    press("Log in")
    assert tab.locator("#reading .prose mark").all_inner_texts() == ["Banka Morava"]
    assert TEXT[2] in tab.inner_text("#reading") and "Turnir" not in tab.content()
    assert tab.get_by_role("navigation").get_by_role("link").all_inner_texts() == [
        "Clips",
        "Charts",
        "Reports",
    ]
    follow("Reports")
    with tab.expect_download() as download:
        press("PDF")
    report = pdf_text(download.value.path().read_bytes())
    assert "Otvorena poslovnica u Kragujevcu" in report and "Turnir" not in report
    assert (tab.goto(f"{url}/topics").status, len(mail.messages)) == (403, 1)
    server.terminate()
    assert server.wait(60) == 0


@pytest.mark.parametrize("width", [360, 1160])
def test_the_set_up_screens_fit_in_serbian(
    served, client, db, tab, workspace, site, resident_in_process, width
):
    long = "najduža" * 12
    portal(site)
    paths = ["/", "/outlets", "/outlets/add", chosen(client, f"{site.url}\n{dead_url(f'/{long}')}\n{long}")]
    workspace.job(long, url=dead_url(f"/{long}"), query=None)
    workspace.topic(long, query=long, alarm={"email": f"{long}@example.org".replace("ž", "z")[30:]})
    workspace.topic("pokvarena", colour=long)
    stored.record(db, stored.article(f"http://a.test/{long}", f"{long} Tadić {long}", title=long), job=long)
    paths += [f"/archive?q={long}", "/archive", "/topics"]
    paths += [f"/topics/{long}{part}" for part in ("", "/delete", "/edit")]
    tab.context.add_cookies([{"name": "language", "value": "sr", "url": served}])
    tab.set_viewport_size({"width": width, "height": 700})
    for path in paths:
        tab.goto(served + path)
        if path.endswith("/edit"):
            tab.locator("#forms").wait_for()
        tab.evaluate(
            "for (each of document.querySelectorAll('details, .opener input')) each.open = each.checked = 1"
        )
        assert (tab.evaluate("document.documentElement.scrollWidth"), tab.evaluate(NAMELESS)) == (width, 0), (
            path
        )
        assert width > 360 or tab.evaluate(TOO_SMALL) == [], path


def test_a_topic_s_form_survives_back_and_a_change_of_language(served, db, tab, resident_in_process):
    stored.record(db, stored.article("http://a.test/1", *TEXT))
    tab.goto(f"{served}/topic/new")
    tab.get_by_label("Topic name").fill("banka")
    tab.get_by_role("textbox", name="Boolean query").fill("kredit ili kamata")
    tab.locator("#preview").get_by_text("write OR").wait_for()
    tab.get_by_role("textbox", name="Boolean query").fill("kredit OR kamata")
    tab.get_by_label("Clip from the archive").select_option("all")
    tab.get_by_role("button", name="Srpski").click()
    tab.locator("#preview").get_by_text("1 članak").wait_for()
    tab.get_by_role("link", name="Teme").click()
    tab.go_back()
    assert [tab.input_value(f"#{each}") for each in ("name", "boolean", "period")] == [
        "banka",
        "kredit OR kamata",
        "all",
    ]
