"""How quickly the graph editor follows an edit, and a drag among 500 boxes. It needs Chromium.

Usage: python benchmarks/web_graph_editor.py. The articles are made of the sentences of ../shared/serbian,
shuffled word by word after the first copy, so that no two are alike. Times are processor time,
and those of an edit are for the whole answer, not the quick one.
"""

import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support import stored  # noqa: E402
from tests.web.conftest import chromium, serving  # noqa: E402
from wmspider.fst.notation.grf_file import BLANK, DrawnBox, GrfFile  # noqa: E402
from wmspider.home import Home  # noqa: E402
from wmspider.store import Store  # noqa: E402
from wmspider.web import create_app  # noqa: E402
from wmspider.web.graphs import trial  # noqa: E402

ARTICLES, SENTENCES, STEPS = 1000, 20, 60
EDITS = ["<predsednik> <N:2>", "<vlada> <Srbija>", "<ministar> <A>", "<A> <zakon>", "<A> <N> <N:2>"]
LIMIT = 1.0  # seconds for the median edit, in 200 articles


def fill(store):
    conllu = (ROOT.parent / "shared/serbian/dev.conllu").read_text("utf-8")
    sentences, chance = [line.split() for line in re.findall("# text = (.*)", conllu)], random.Random(1)
    lines = [" ".join(words) for words in sentences]
    lines += [
        " ".join(chance.sample(words, len(words)))
        for words in chance.choices(sentences, k=ARTICLES * SENTENCES)
    ]
    visits = [
        stored.article(f"http://a.test/{at}", *lines[at * SENTENCES : (at + 1) * SENTENCES])
        for at in range(ARTICLES)
    ]
    stored.record(store, *visits)


def drawn(boxes):
    return GrfFile(BLANK.encode(), Path()).with_boxes(boxes)


def edit_times(home, store, articles):
    """Each edit adds a box beside the paper's `orlovi`. The first, which loads all, is left out."""
    sample, times = trial.Sample(None, "", articles, time.time(), str(store.url)), []
    for content in ["orlovi", *EDITS]:
        boxes = [DrawnBox("<E>", 0, 0, (2, 3)), DrawnBox("", 0, 0), DrawnBox(":orlovi", 0, 0, (1,))]
        drafts = {home.jobs / "graphs/main.grf": drawn([*boxes, DrawnBox(content, 0, 0, (1,))])}
        began = time.process_time()
        outcome = trial.try_graph(drafts, home.path, {"language": "sr"}, sample, "", is_quick=False)
        times.append(time.process_time() - began)
        assert outcome.lines is not None, outcome.faults
    return times[1:]


def drag_time(home, store):
    """The page's processor time for each step of a drag, and for the drop."""
    inner = [
        DrawnBox(f"reč+{at}", at % 25 * 90, at // 25 * 70, (at + 3, at + 27) if at < 475 else (1,))
        for at in range(500)
    ]
    (home.jobs / "large.grf").write_bytes(
        drawn([DrawnBox("<E>", -99, 0, (2,)), DrawnBox("", 2400, 0), *inner])
    )
    with serving(create_app(home, store, host="127.0.0.1", port=0)) as url, chromium() as browser:
        tab = browser.new_page(viewport={"width": 1400, "height": 900})
        tab.goto(f"{url}/graphs/edit?path=jobs/large.grf")
        tab.locator("#summary:not(:empty)").wait_for(timeout=120_000)
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent():
            tab.evaluate("new Promise(requestAnimationFrame)")
            return next(
                it["value"]
                for it in tools.send("Performance.getMetrics")["metrics"]
                if it["name"] == "TaskDuration"
            )

        place = tab.locator('[data-box="260"] .body').bounding_box()
        tab.mouse.move(place["x"] + 2, place["y"] + 2)
        tab.mouse.down()
        began = spent()
        tab.mouse.move(place["x"] + 300, place["y"] + 100, steps=STEPS)
        dragged = spent()
        tab.mouse.up()
        return (dragged - began) / STEPS, spent() - dragged


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve())
        shutil.copytree(ROOT / "jobs/graphs", home.jobs / "graphs")
        with Store.open(home) as store:
            fill(store)
            medians = {}
            for articles in (200, ARTICLES):
                times = edit_times(home, store, articles)
                medians[articles] = statistics.median(times)
                print(
                    f"{articles} articles: an edit in {medians[articles]:.2f} s, at most {max(times):.2f} s"
                )
            step, drop = drag_time(home, store)
    print(f"500 boxes: {step * 1000:.1f} ms for a step of a drag, {drop * 1000:.0f} ms for the drop")
    return medians[200] > LIMIT


if __name__ == "__main__":
    sys.exit(main())
