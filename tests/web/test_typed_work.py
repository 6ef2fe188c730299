"""In real Chromium: what is typed outlives the login, Back and a change of language."""

import pytest
from playwright.sync_api import expect

from tests.support.clips import clipped
from tests.support.stored import record
from tests.support.waiting import dead_url
from tests.web.conftest import PASSWORD, serving
from tests.web.graphs import grf
from wmspider.store.clips import reading
from wmspider.store.clips.writing import Policy


@pytest.fixture
def url(guarded, tab):
    """Of a server to which `tab` is logged in."""
    expect.set_options(timeout=90_000)
    with serving(guarded.application) as address:
        tab.goto(f"{address}/login?next=/account")
        log_in(tab.locator("main"))
        tab.wait_for_url("**/account")
        yield address


def log_in(place, password=PASSWORD):
    place.get_by_label("Password").fill(password)
    place.get_by_label("Password").press("Enter")


def end_login(tab):
    tab.context.clear_cookies(name="wmspider8080")
    return tab.locator("#login-again")


def test_a_form_and_its_file_are_sent_after_a_new_login(url, tab, workspace, tmp_path):
    (tmp_path / "moj.grf").write_text(grf("Boris"))
    tab.goto(f"{url}/new")
    tab.get_by_label("Site address").fill(dead_url())
    tab.get_by_label("Job name").fill("news")
    tab.get_by_text("Graph", exact=True).first.click()
    tab.locator("[name=graph-files]").set_input_files(tmp_path / "moj.grf")
    dialog = end_login(tab)
    tab.get_by_role("button", name="Save and start").click()
    dialog.get_by_role("button", name="Cancel").click()
    tab.get_by_role("button", name="Save without starting").click()
    log_in(dialog, "wrong")
    dialog.get_by_text("That is not the password.").wait_for()
    log_in(dialog)
    tab.get_by_text("news is saved").wait_for()
    job = workspace.load("news")
    assert (job.graph.name, job.paused) == ("moj.grf", True)


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_drawing_is_saved_after_a_new_login(url, tab, home, resident_in_process, is_elsewhere):
    path = home.jobs / "a.grf"
    path.write_text(grf("Boris"))
    tab.goto(f"{url}/graphs/edit?path=jobs/a.grf", wait_until="networkidle")
    tab.locator("#canvas [data-box='2'] .body").dblclick(force=True)
    tab.get_by_label("Alternatives").wait_for()
    dialog = end_login(tab)
    if is_elsewhere:
        other = tab.context.new_page()
        other.goto(f"{url}/login?next=/account")
        log_in(other.locator("main"))
        other.wait_for_url("**/account")
    tab.get_by_label("Alternatives").fill("Ivica")
    tab.keyboard.press("Enter")
    if not is_elsewhere:
        log_in(dialog)
    tab.locator("#save").click()
    expect(tab.locator("#save")).to_have_text("Saved")
    assert "Ivica" in path.read_text()


def test_a_review_goes_on_after_a_new_login(url, tab, workspace, db):
    workspace.topic("banka", review=True)
    held = [Policy("banka", review=True)]
    record(db, *(clipped(f"http://a.test/{n}", f"Tadić {n}.", topics=held) for n in range(4)))
    tab.goto(f"{url}/clips", wait_until="networkidle")
    tab.keyboard.press("t")
    tab.keyboard.type("hitno")
    dialog = end_login(tab)
    tab.locator("form:has([list=tags]) .primary").dispatch_event("click")
    log_in(dialog)
    tab.locator("#clip-4 >> text=#hitno").wait_for()
    end_login(tab)
    tab.locator("#clip-1 .headline").dispatch_event("click")
    log_in(dialog)
    tab.locator("#reading[data-id='1']").wait_for()
    tab.keyboard.press("a")
    tab.locator("#clip-1.approved").wait_for()
    assert [(clip.state, clip.tags) for clip in reading.by_id(db, [1, 4])] == [
        ("approved", ()),
        ("held", ("hitno",)),
    ]


def test_an_explanation_and_the_next_question_survive_back_and_a_change_of_language(served, tab):
    tab.goto(f"{served}/why")
    tab.get_by_role("textbox", name="Phrases").fill("Tadić")
    tab.get_by_role("textbox", name="Text").fill("Sa Tadićem.")
    tab.get_by_role("button", name="Explain").click()
    tab.locator("#answer").wait_for()
    tab.goto(f"{served}/graphs")
    tab.go_back()
    assert "Holds" in tab.inner_text("#answer")
    tab.get_by_text("Expression", exact=True).click()
    tab.get_by_role("textbox", name="Expression").fill("<Dačić>")
    tab.get_by_role("button", name="Srpski").click()
    tab.locator("html[lang=sr-Latn]").wait_for()
    expect(tab.locator("textarea[name=query]:visible")).to_have_value("<Dačić>", timeout=90_000)


def test_a_report_is_of_the_topic_that_was_chosen(served, tab, workspace):
    workspace.topic("agrar")
    workspace.topic("banka")
    tab.goto(f"{served}/reports")
    tab.get_by_label("Topic").select_option("banka")
    tab.wait_for_url("**topic=banka")
    assert tab.input_value("#make [name=topic]") == "banka"
