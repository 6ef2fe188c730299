"""In real Chromium."""

import re
from dataclasses import replace

import pytest

from tests.support import stored
from tests.support.site import Reply, page
from tests.support.waiting import dead_url, eventually
from tests.web.conftest import PASSWORD, serving
from tests.web.graphs import grf
from wmspider.items import Copy
from wmspider.store.crawling import runs
from wmspider.store.findings import mentions

NAMELESS = """[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button")]
    .filter((each) => !(each.labels.length || each.ariaLabel || each.textContent.trim())).length"""
TOO_SMALL = """[...document.querySelectorAll("a:not(svg a, .skip), button, summary, select, textarea, input")]
    .map((each) => (each.matches("[type=checkbox], [type=radio], [type=file]") ? each.labels[0] : each))
    .filter((each) => each.checkVisibility())
    .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML.slice(0, 120))"""


def test_the_paper_s_five_steps(workspace, site, mail, tab, home):
    site.pages["/"] = page("Naslovna", links=["/vest", "/nema", "/spora"])
    site.pages["/vest"] = page("Uvod.", "Razgovarali su sa Borisom Tadićem u Briselu.", title="Susret")
    site.pages["/spora"] = Reply("", wait=280)  # keeps the run going until it is stopped
    workspace.env |= {"WMSPIDER_PASSWORD": PASSWORD, "WMSPIDER_SMTP_URL": mail.url}
    server = workspace.start("wmspider", "serve", "--port", "0")
    url = eventually(lambda: re.search(r"http://\S+", (workspace.path / "log.txt").read_text()), 120)[0]

    tab.goto(url)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="New job").click()
    tab.get_by_label("Site address").fill(site.url)
    tab.get_by_role("textbox", name="Phrases").fill("Boris Tadić")
    tab.get_by_label("E-mail").fill("desk@example.org")
    tab.get_by_role("button", name="Save without starting").click()
    tab.locator("h1 .state.paused").wait_for()
    assert site.hits == []

    tab.get_by_role("button", name="Start").click()
    tab.get_by_role("progressbar").wait_for()
    tab.get_by_text("HTTP 404 Not Found").first.wait_for()
    tab.get_by_text("Delivered").wait_for()
    assert len(mail.messages) == 1

    tab.get_by_role("link", name="See all").click()
    tab.wait_for_url("**/mentions?*")
    assert tab.locator(".kwic mark").all_inner_texts() == ["Borisom Tadićem"]
    tab.get_by_text("Export").click()
    with tab.expect_download() as export:
        tab.get_by_role("link", name="Spreadsheet (CSV)").click()
    assert "Borisom Tadićem" in export.value.path().read_text("utf-8")
    tab.keyboard.press("Escape")
    tab.get_by_role("link", name="saved copy").click()
    assert tab.locator("#match").inner_text() == "Razgovarali su sa Borisom Tadićem u Briselu."

    tab.get_by_role("link", name="Jobs").click()
    tab.get_by_role("button", name="Stop").click()
    tab.locator(".state.paused").wait_for()
    with workspace.store() as store:
        assert [run.state for run in runs.history(store, "boris-tadic")] == ["stopped"]
    server.terminate()
    assert server.wait(60) == 0


@pytest.mark.parametrize("path", ["", "?view=layout", "/layout"])
def test_a_saved_page_neither_runs_nor_loads_anything(served, db, site, browser, path):
    to = site.url
    lively = f"""<base href="{to}/"><meta http-equiv="refresh" content="0; url={to}/away">
        <link rel="stylesheet" href="{to}/a.css"><link rel="prefetch" href="{to}/b">
        <style>@import "{to}/c.css"; p {{ color: rgb(1, 2, 3); background: u\\72l({to}/d) }}</style>
        <script>document.write("RAN"); fetch("{to}/e")</script>
        <body onload="document.write('RAN')" background="{to}/f"><p>Juče je Tadić stigao.</p>
        <div style="background: url({to}/g)"><a href="{to}/h">veza</a></div><img src="{to}/i">
        <iframe src="{to}/j"></iframe><svg><image href="{to}/k"/></svg><video poster="{to}/l">"""
    visit = stored.read("http://a.test/", "Juče je Tadić stigao.")
    stored.record(db, replace(visit, copy=Copy(lively.encode(), "text/html", ".html", "utf-8")))
    with browser.new_context() as context:
        tab, asked = context.new_page(), []
        tab.on("request", lambda request: asked.append(request.url))
        tab.goto(f"{served}/mentions/1{path}", wait_until="networkidle")
        frame = tab.frames[-1]
        assert "Juče je Tadić stigao." in frame.inner_text("body")
        assert "RAN" not in frame.content()
        assert site.url not in str(frame.evaluate("[...document.links].map((link) => link.href)"))
    assert (site.hits, [url for url in asked if not url.startswith(served)]) == ([], [])


def test_matches_line_up_and_are_marked_by_keyboard_in_place(served, db, tab):
    stored.record(
        db, stored.read("http://a.test/", "Tadić.", "Veoma dug uvod, " * 20 + "Tadiću je " + "rekao " * 50)
    )
    tab.goto(f"{served}/mentions")
    assert len({mark.bounding_box()["x"] for mark in tab.locator(".kwic mark").all()}) == 1
    tab.locator("#dot-1").focus()
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Mark as unread").wait_for()
    assert (tab.inner_text("#totals"), tab.evaluate("document.activeElement.id")) == (
        "2 mentions · 1 unread",
        "dot-1",
    )
    assert mentions.by_id(db, [1])[0].is_read


def test_a_graph_is_uploaded_with_its_folder_and_nothing_else_is_sent(served, tab, tmp_path):
    folder = tmp_path / "Moji grafovi"
    (folder / "imena").mkdir(parents=True)
    (folder / "glavni.grf").write_text(grf(":imena:Ime"))
    (folder / "imena" / "Ime.grf").write_text(grf("Boris"))
    (folder / "korpus.txt").write_text("Boris")
    tab.goto(f"{served}/workbench")
    tab.get_by_text("Graph", exact=True).first.click()
    tab.locator("[name=graph-files]").set_input_files(folder / "glavni.grf")
    tab.get_by_label("Or their folder").set_input_files(folder)
    assert tab.get_by_label("Or their folder").evaluate("(input) => input.files.length") == 2
    tab.get_by_role("textbox", name="Text").fill("Došao je Boris.")
    tab.get_by_role("button", name="Try it").click()
    assert tab.locator(".kwic mark").inner_text() == "Boris"


def test_a_live_page_asks_for_the_password_once_the_login_has_ended(guarded, tab, workspace):
    workspace.job(url=dead_url())
    with serving(guarded.application) as url:
        tab.add_init_script("{ const wait = setTimeout; window.setTimeout = (f, ms) => wait(f, ms / 10); }")
        tab.goto(f"{url}/jobs/news")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.keyboard.press("Enter")
        tab.get_by_text("Has not run yet").wait_for()
        tab.context.clear_cookies()
        tab.get_by_label("Password").wait_for()


@pytest.mark.parametrize("width", [360, 1160])
def test_every_page_fits_the_screen_and_names_its_controls(served, db, tab, workspace, width):
    long = "najduža" * 12
    workspace.job(url=dead_url(f"/{long}"), query=long)
    stored.record(db, stored.read(f"http://a.test/{long}", f"{long} Tadić {long}", title=long))
    tab.context.add_cookies([{"name": "language", "value": "sr", "url": served}])
    tab.set_viewport_size({"width": width, "height": 700})
    paths = ["/", "/new", "/mentions", "/mentions/1", "/workbench?job=news"]
    for path in paths + [f"/jobs/news{part}" for part in ("", "/edit", "/text", "/delete")]:
        tab.goto(served + path)
        tab.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert tab.evaluate("document.documentElement.scrollWidth") == width, path
        assert tab.evaluate(NAMELESS) == 0, path


def test_slips_of_the_finger_lose_nothing(guarded, db, tab, workspace, home):
    workspace.job(url=dead_url())
    stored.record(db, stored.read("http://a.test/", "Tadić jedan.", "Tadić dva.", "Tadić tri."))

    def log_in():
        tab.get_by_label("Password").fill(PASSWORD)
        tab.keyboard.press("Enter")

    with serving(guarded.application) as url:
        tab.goto(f"{url}/mentions?unread=1")
        log_in()
        tab.locator("#dot-3").dblclick(delay=60)
        tab.get_by_role("button", name="Mark as unread").wait_for()
        assert (tab.locator(".line").count(), tab.inner_text("#totals")) == (3, "2 mentions of 3 · 2 unread")

        tab.context.clear_cookies(name="wmspider8080")
        tab.locator("#dot-2").click()
        log_in()
        tab.locator("#mention-2.unread").wait_for()
        assert [each.is_read for each in mentions.by_id(db, [1, 2, 3])] == [False, False, True]

        tab.goto(f"{url}/new")
        tab.get_by_label("Site address").fill(dead_url())
        tab.get_by_role("textbox", name="Phrases").fill("Ivica Dačić")
        tab.get_by_role("button", name="Save and start").dblclick(delay=60)
        tab.get_by_text("ivica-dacic is saved").wait_for()
        assert sorted(home.job_files()) == ["ivica-dacic", "news"]

        tab.get_by_role("button", name="Pause").click()
        tab.get_by_role("button", name="Start").dispatch_event("click", {"detail": 2})
        tab.reload()
        assert workspace.load("ivica-dacic").paused

        home.job_file("ivica-dacic").unlink()
        tab.get_by_text("It may have been deleted").wait_for()


def test_the_workbench_survives_back_and_a_change_of_colours_and_language(served, tab, tmp_path):
    tab.goto(f"{served}/workbench")
    tab.get_by_role("textbox", name="Phrases").fill("Tadić")
    tab.get_by_role("textbox", name="Text").fill("Sa Tadićem.")
    tab.get_by_role("button", name="Try it").click()
    tab.locator(".kwic mark").wait_for()
    tab.get_by_role("button", name="Make a job of it").click()
    tab.get_by_label("Site address").fill("a.test")
    tab.get_by_role("button", name="Srpski").click()
    tab.get_by_role("heading", name="Novi posao").wait_for()
    assert (tab.input_value("#url"), tab.input_value("#phrases")) == ("a.test", "Tadić")
    tab.go_back()
    tab.go_back()
    assert tab.locator(".kwic mark").inner_text() == "Tadićem"

    tab.fill("#text", "O Tadiću.")
    tab.locator("[name=theme][value=dark]").click()
    tab.locator("html[data-theme=dark]").wait_for()
    tab.get_by_role("button", name="English").click()
    tab.locator(".kwic mark", has_text="Tadiću").wait_for()

    (tmp_path / "a.doc").touch()
    tab.locator("[name=graph-files]").set_input_files(tmp_path / "a.doc")
    tab.get_by_role("button", name="Try it").click()
    tab.get_by_role("alert").get_by_role("link", name="Graph").click()
    assert tab.locator("#graph-error").is_visible()


def test_the_first_page_is_in_the_browser_s_time_zone(served, db, browser):
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao."))
    with browser.new_context(timezone_id="Asia/Tokyo", locale="en") as context:
        tab = context.new_page()
        tab.goto(f"{served}/mentions", wait_until="commit")
        tab.locator("time", has_text="17:00").wait_for()


def test_on_a_phone_mentions_start_on_the_first_screen_and_targets_fit_a_finger(
    served, db, tab, workspace, home
):
    (home.jobs / "a.grf").write_text(grf("Boris"))
    workspace.job(url=dead_url(), query=None, graph="a.grf", alarm={"location": "saved"})
    stored.record(db, stored.read("http://a.test/", *(f"Tadić broj {n}." for n in range(60))))
    tab.context.add_cookies([{"name": "language", "value": "sr", "url": served}])
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{served}/mentions?job=news")
    assert tab.locator(".kwic").first.bounding_box()["y"] < 520
    tab.locator(".unfold").click()
    assert tab.locator("[name=since]").is_visible()
    paths = ["/", "/mentions?unread=1", "/mentions/1", "/workbench", "/why", "/graphs"]
    paths += ["/graphs/edit?path=jobs/a.grf", "/reports", "/reports/agency"]
    workspace.topic("banka")
    for path in paths + [f"/jobs/news{part}" for part in ("", "/edit", "/text", "/delete", "/pages")]:
        tab.goto(served + path)
        tab.evaluate(
            "for (each of document.querySelectorAll('details, .unfold input')) each.open = each.checked = 1"
        )
        assert tab.evaluate(TOO_SMALL) == [], path
