"""The graph editor, in real Chromium."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.fst.support import chain, found, save
from tests.support.site import page
from wmspider.fst import Matcher
from wmspider.fst.notation.grf_file import BLANK, DrawnBox, GrfFile

MAIN = "jobs/graphs/main.grf"
TEAM = "<reprezentacija>+<fudbaler>+<ekipa>+<tim>"
NEWS = "Naš nacionalni tim je pobedio. Fudbaleri Radomira Antića slave, a navijači kliču orlovima."
NEWS += " Tim lekara ćuti."


@pytest.fixture(autouse=True)
def patient():
    expect.set_options(timeout=90_000)


class Sheet:
    def __init__(self, tab):
        self.tab, self.press = tab, tab.keyboard.press

    def box(self, text):
        """By its first line, or by its number in the file."""
        if isinstance(text, int):
            return self.tab.locator(f'#canvas [data-box="{text}"]')
        return self.tab.locator("#canvas .box").filter(
            has=self.tab.locator(f"text:not(.read):text-is('{text}')")
        )

    def click(self, text, **options):
        self.box(text).locator(".body").click(force=True, position={"x": 4, "y": 8}, **options)

    def keys(self, *keys):
        for key in keys:
            self.press(key)

    def write(self, text):
        self.tab.get_by_label("Alternatives").fill(text)
        self.press("Enter")

    def add(self, key, text):
        self.press(key)
        self.write(text)

    def name(self, text):
        self.tab.locator("dialog[open]").get_by_label("Name").fill(text)
        self.press("Enter")

    def drag(self, start, end):
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        self.tab.mouse.move(*end, steps=3)
        self.tab.mouse.up()

    def middle(self, text, part=".body"):
        place = self.box(text).locator(part).bounding_box()
        return place["x"] + place["width"] / 2, place["y"] + place["height"] / 2

    def join(self, source, target):
        self.drag(self.middle(source, ".port"), self.middle(target))

    def save(self):
        self.press("Control+s")
        expect(self.tab.locator("#save")).to_have_text("Saved")

    def shows(self, *matches):
        expect(self.tab.locator(".match:not(.lost) mark")).to_have_text(list(matches))


@pytest.fixture
def opened(served, tab, home):
    def open_(*texts, boxes=None):
        blank = GrfFile(BLANK.encode(), home.path / MAIN)
        links = [(number,) for number in range(2, len(texts) + 2)] + [(1,)]
        row = [DrawnBox(text, 40 + 150 * at, 200, links[at]) for at, text in enumerate(["<E>", *texts])]
        boxes = boxes or [row[0], DrawnBox("", 190 + 150 * len(texts), 200), *row[1:]]
        path = save(home.path, MAIN, blank.with_boxes(boxes).decode())
        tab.set_viewport_size({"width": 1300, "height": 900})
        tab.goto(f"{served}/graphs/edit?path={MAIN}")
        tab.locator("#canvas .box").first.wait_for()
        return Sheet(tab), path

    return open_


def boxes_in(path):
    return GrfFile(path.read_bytes(), path).boxes


def test_the_paper_s_orlovi_is_drawn_from_nothing_and_its_job_finds_mentions(
    served, tab, site, workspace, home
):
    site.pages["/"] = page(NEWS, title="Sport")
    sheet = Sheet(tab)
    tab.set_viewport_size({"width": 1300, "height": 900})
    tab.goto(served)
    tab.get_by_text("More", exact=True).click()
    tab.get_by_role("link", name="Graphs").click()
    tab.get_by_label("Name").fill("orlovi")
    tab.get_by_role("button", name="Draw it").click()
    tab.get_by_role("textbox", name="Text").fill(NEWS)
    sheet.box(0).wait_for()

    # The main graph, with the mouse.
    x, y = sheet.middle(0, ".port")
    for text, height in [("<<^orlov>>", 90), (":orloviPre", -90), (":orloviPost", 0)]:
        sheet.drag((x, y), (x + 300, y + height))
        sheet.write(text)
        sheet.join(text.lstrip(":"), 1)
    expect(tab.locator("#canvas .fault")).to_have_count(2)

    # One subgraph with the keys alone, and a mask from the dictionary.
    sheet.box("orloviPre").locator(".open").click()
    expect(tab.locator("#open-graphs .shown")).to_contain_text("orloviPre")
    sheet.add("n", "<naš>+<srpski>")
    sheet.add("n", TEAM)
    sheet.keys("e", "ArrowLeft", "a")
    sheet.write("<Antićev>")
    sheet.keys("ArrowUp", "n")
    tab.keyboard.type("<nacionalnog")
    expect(tab.get_by_role("option").first).to_contain_text("nacionalan")
    sheet.keys("Tab", "Enter", "j", "ArrowUp", "Enter", "PageUp")

    sheet.click("orloviPost")
    sheet.press("o")
    expect(tab.locator("#open-graphs .shown")).to_contain_text("orloviPost")
    sheet.add("n", TEAM)
    sheet.add("n", "<Srbija>")
    sheet.keys("e", "ArrowLeft")
    sheet.add("n", "<Radomir>+<E>")
    sheet.add("n", "<Antić>")
    sheet.press("e")
    expected = ["Naš nacionalni tim", "Fudbaleri Radomira Antića", "orlovima"]
    expect(tab.locator(".match:not(.lost)")).to_have_count(3)

    tab.locator(".match", has=tab.locator("mark", has_text="Fudbaleri")).click()
    expect(tab.locator("#canvas .lit .read:not(:empty)")).to_have_text(["Fudbaleri", "Radomira", "Antića"])
    expect(sheet.box("<Srbija>").locator(".count")).to_have_text("0×")

    tab.get_by_role("button", name="Make a job of it").click()
    tab.get_by_label("Site address").fill(site.url)
    tab.get_by_role("button", name="Save without starting").click()
    tab.locator("h1 .state.paused").wait_for()
    assert sorted(path.name for path in (home.jobs / "graphs").iterdir()) == [
        "orlovi.grf",
        "orloviPost.grf",
        "orloviPre.grf",
    ]
    assert workspace.crawl("orlovi").mentions("match") == sorted(expected)


def test_an_edit_shows_what_it_gained_and_lost_and_why(opened, tab):
    sheet, _ = opened("<predsednik>", "Tadić")
    tab.get_by_role("textbox", name="Text").fill("Kaže predsednik Tadić.\nKaže predsednik Vučić.")
    sheet.shows("predsednik Tadić")
    sheet.box("Tadić").dblclick()
    sheet.write("Vučić")
    expect(tab.locator(".match.gained mark")).to_have_text("predsednik Vučić")
    expect(tab.locator("#summary")).to_have_text("1 match 1 gained 1 lost")
    tab.locator(".match.lost").click()
    expect(tab.locator(".attempt .said")).to_have_text("predsednik Tadić")
    expect(tab.locator("#canvas .refused")).to_contain_text("Vučić")


def test_boxes_are_moved_copied_aligned_deleted_and_brought_back(opened, tab):
    sheet, path = opened("a", "b", "c")
    before = path.read_bytes()
    x, y = sheet.middle("b")
    sheet.drag((x, y), (x, y + 84))
    sheet.save()
    changed = [
        new
        for old, new in zip(before.split(b"\n"), path.read_bytes().split(b"\n"), strict=True)
        if old != new
    ]
    assert [line[:8] for line in changed] == [b'"b" 340 ']

    sheet.drag([each - 40 for each in sheet.middle("a")], [each + 20 for each in sheet.middle("b")])
    sheet.keys("4", "Control+c", "Control+v", "Alt+ArrowRight")
    sheet.click("c")
    sheet.press("Delete")
    tab.locator('[data-link="0 2"] path').first.click(force=True)
    sheet.press("Delete")
    sheet.save()
    start, _, a, b, b2, a2 = boxes_in(path)
    assert (start.links, a.links, b.links, a.y) == ((), (3,), (), b.y)
    assert (a2.content, a2.x, a2.links, a2.y > a.y, b2.content) == ("a", a.x + 10, (4,), True, "b")

    sheet.keys(*["Control+z"] * 6, "Control+y", "Control+z")
    sheet.save()
    assert path.read_bytes() == before


def test_marks_outputs_comments_and_a_subgraph_of_a_selection(opened, tab):
    sheet, path = opened("cena", "<NB>", "evra", "dnevno")
    sheet.click("<NB>")
    sheet.press("v")
    sheet.name("n")
    expect(sheet.box("$n(")).to_be_visible()
    sheet.keys("l", "0")
    sheet.click("dnevno")
    sheet.keys("Shift+R", "0")
    sheet.box("evra").dblclick()
    tab.get_by_role("textbox", name="Output").fill("EUR=$n$")
    sheet.keys("Enter", "Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft", "g")
    sheet.name("iznos")
    expect(sheet.box("iznos")).to_be_visible()
    sheet.add("c", "/Cene u evrima")
    before = sheet.box("iznos").get_attribute("transform")
    sheet.press("t")
    expect(sheet.box("iznos")).not_to_have_attribute("transform", before)
    sheet.save()
    matcher = Matcher.from_file(path, outputs="replace")
    assert [each.output for each in matcher.find("cena 250 evra, cena 9 evra dnevno")] == ["EUR=250"]
    assert found(matcher, "cena 250 evra") == ["250 evra"]
    assert len(boxes_in(path.with_name("iznos.grf"))) == 6

    tab.get_by_text("File", exact=True).click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export as SVG").click()
    picture = ElementTree.parse(download.value.path())
    assert {"cena", "iznos", "Cene u evrima"} < {each.text for each in picture.iter()}
    strokes = [each.get("stroke") for each in picture.iterfind(".//*[@data-link]/*")]
    assert [stroke[:3] for stroke in strokes] == ["rgb"] * 7


def test_a_link_goes_around_a_box_in_its_way(opened, tab):
    opened(boxes=[DrawnBox("<E>", 0, 0, (1, 2)), DrawnBox("", 400, 0), DrawnBox("a+b+c", 200, 0, (1,))])
    link, box = (
        tab.locator(each).last.bounding_box() for each in ('[data-link="0 1"] path', '[data-box="2"] .body')
    )
    assert link["y"] + link["height"] > box["y"] + box["height"]


def test_a_conflict_loses_neither_side(opened, tab, home):
    sheet, path = opened("a")
    sheet.box("a").dblclick()
    sheet.write("moj")
    save(home.path, MAIN, chain("tuđi"))
    sheet.press("Control+s")
    tab.get_by_role("button", name="Save mine").click()
    expect(tab.locator("#save")).to_have_text("Saved")
    assert boxes_in(path)[2].content == "moj"
    tab.get_by_text("File", exact=True).click()
    tab.get_by_role("button", name="Earlier versions").click()
    tab.locator("#ask-versions .detail button").click()
    expect(sheet.box("tuđi")).to_be_visible()


def test_500_boxes_are_all_in_view_and_a_drag_redraws_only_its_own(opened, tab):
    inner = [
        DrawnBox(f"reč+{at}/x", 100 + at % 25 * 90, at // 25 * 70 - 300, (at + 3 if at < 499 else 1,))
        for at in range(500)
    ]
    sheet, _ = opened(boxes=[DrawnBox("<E>", -50, 0, (2,)), DrawnBox("", 2500, 0), *inner])
    frame, drawn = (tab.locator(each).bounding_box() for each in ("#canvas", "#canvas > g"))
    for start, size in (("x", "width"), ("y", "height")):
        assert frame[start] < drawn[start] and drawn[start] + drawn[size] < frame[start] + frame[size]
    sheet.click(100)
    tab.evaluate("""() => {
        window.touched = new Set();
        const note = (changes) => changes.forEach((each) => touched.add(each.target.closest("g")));
        new MutationObserver(note).observe(canvas, { subtree: true, attributes: true, childList: true });
    }""")
    x, y = sheet.middle(100)
    sheet.drag((x, y), (x + 30, y + 30))
    assert sheet.middle(100) == pytest.approx((x + 30, y + 30), abs=1)
    assert 3 <= tab.evaluate("touched.size") <= 15
