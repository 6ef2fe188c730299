import json
import os
import signal
import site as python_site
import subprocess
import sys
import threading
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from tests.scheduler.conftest import CREDENTIALS, call, ended, start
from tests.support.news import WIRE
from tests.support.site import Reply, Site, page
from tests.support.waiting import dead_url, eventually, free_port
from wmspider.run import artifacts
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox

CHECKOUT = Path(__file__).resolve().parents[2]
ALARM = {"email": "desk@example.org", "location": "saved", "templates": "templates"}
GRAPH = "0000000001\n-1 tadic\n: 1 1 \nt \nf \n%<E>\n%Tadić\nf\n"


def write_job(workspace, name="news", **fields):
    (workspace.path / "jobs/tadic.fst2").write_text(GRAPH, encoding="utf-8")
    (workspace.path / "jobs/templates").mkdir(exist_ok=True)
    (workspace.path / "jobs/templates/subject.txt").write_text("Pregled štampe", encoding="utf-8")
    workspace.job(name, query=None, graph="tadic.fst2", alarm=ALARM, **fields)


def test_when_a_node_is_killed_in_mid_crawl_every_mention_arrives_once(machine, postgres_url, site, mail):
    sentences = [f"Tadić je rekao reč broj {n}." for n in range(13)]
    gate = threading.Event()
    site.pages["/"] = page(links=[f"/{n}" for n in range(12)])
    for n in range(12):
        body = page(sentences[n])
        site.pages[f"/{n}"] = body if n < 3 else lambda _, body=body: gate.wait(200) and Reply(body)
    centre, *homes = (
        machine(name, WMSPIDER_DATABASE_URL=postgres_url) for name in ("centre", "east", "west")
    )
    nodes = {node.url: node for node in (start(home, "node") for home in homes)}
    with closing(Site("127.0.0.2")) as other, centre.store() as store:
        other.pages["/"] = page(sentences[12])
        write_job(centre, url=site.url, timeout=200)
        write_job(centre, "other", url=other.url)
        centre.env["WMSPIDER_NODES"] = ",".join(nodes)
        server = start(centre, "serve")
        standby = start(centre, "serve")

        ended(store, "other")
        eventually(lambda: sum(sentence in mail.text() for sentence in sentences) > 1)
        doomed = schedule.entry(store, "news").node
        assert doomed != schedule.entry(store, "other").node
        os.killpg(nodes[doomed].pid, signal.SIGKILL)
        gate.set()

        first, second = ended(store, "news", 2)
        assert (first.state, second.state) == ("died", "done")
        assert doomed in runs.get(store, first.id).note
        assert schedule.entry(store, "news").node != doomed
        eventually(lambda: not outbox.backlog(store))
        assert [mail.text().count(sentence) for sentence in sentences] == [1] * 13
        assert {message["Subject"] for message in mail.messages} == {"Pregled štampe"}
        assert len(runs.history(store, None)) == 3

        saved = "".join(path.read_text(encoding="utf-8") for path in (centre.path / "saved").rglob("*.html"))
        assert all(sentence in saved for sentence in sentences)
        assert not any((home.path / "saved").exists() for home in homes)
        feed = artifacts.feed_path(centre.home, "news", second.id)
        eventually(
            lambda: feed.exists() and sentences[11] in str([*map(json.loads, feed.read_bytes().splitlines())])
        )
        eventually(artifacts.log_path(centre.home, "news", second.id).exists)
        eventually(lambda: call(f"{standby.url}/health")["nodes"] == {url: url != doomed for url in nodes})
        assert CREDENTIALS["SCRAPYD_PASSWORD"] not in server.log()


def test_a_node_clips_for_the_schedulers_topics_which_sends_and_saves_them(machine, postgres_url, site, mail):
    site.pages["/"] = page(links=["/vest"])
    site.pages["/vest"] = page(*WIRE, title="Krediti")
    centre, east = (machine(name, WMSPIDER_DATABASE_URL=postgres_url) for name in ("centre", "east"))
    centre.job(url=site.url, query=None)
    centre.topic("banka", query="Morava", alarm={"email": "banka@example.org", "location": "saved"})
    centre.topic("krediti", query="(", alarm={"email": "krediti@example.org"})
    start(centre, "serve", "--node", start(east, "node").url)
    with centre.store() as store:
        ended(store, "news")
        eventually(lambda: mail.messages and list((centre.path / "saved").glob("*.html")))
        centre.topic("krediti", query="kredite", alarm={"email": "krediti@example.org"})
        schedule.request_run(store, "news")
        eventually(lambda: mail.messages[1:] and not outbox.backlog(store))
    assert mail.recipients == [["banka@example.org"], ["krediti@example.org"]]
    assert (mail.text().count(WIRE[0]), (east.path / "saved").exists()) == (2, False)


def test_a_run_moves_without_failing_when_its_node_shuts_down(machine, postgres_url, site):
    gate = threading.Event()
    site.pages["/"] = lambda _: gate.wait(200) and Reply(page("Tadić kasni."))
    centre, east = (machine(name, WMSPIDER_DATABASE_URL=postgres_url) for name in ("centre", "east"))
    node = start(east, "node")
    (centre.path / "pošta").mkdir()
    (centre.path / "pošta/pismo.txt").write_text("Tadić piše.", encoding="utf-8")
    centre.job("фасцикла", folder="../pošta")
    centre.job("моје вести", url=site.url, timeout=200)
    locked = node.url.replace("//", "//ana:wrong@").replace("127.0.0.1", "localhost")
    server = start(centre, "serve", "--node", node.url, "--node", locked)
    with centre.store() as store:
        assert ended(store, "фасцикла")[0].counts.mentions == 1
        assert schedule.entry(store, "фасцикла").node == "local"
        eventually(site.fetched)
        node.terminate()
        assert node.wait(60) == 0
        gate.set()
        assert "refuses the user name or the password" in server.log()

        start(east, "node", port=node.url.rpartition(":")[2])
        assert [run.state for run in ended(store, "моје вести", 2)] == ["stopped", "done"]


def test_a_node_needs_credentials_and_a_shared_database(workspace, machine):
    assert "SCRAPYD_PASSWORD" in workspace.run("wmspider", "node", "--port", 0).err
    assert "PostgreSQL" in machine("node").run("wmspider", "node", "--port", 0).err
    assert "PostgreSQL" in workspace.run("wmspider", "serve", "--node", dead_url()).err


def test_the_egg_holds_what_the_wheel_holds(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    subprocess.run([sys.executable, CHECKOUT / "setup.py", "bdist_egg", "-d", tmp_path], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.egg"))) as egg:
        packed = {name for name in egg.namelist() if name.startswith("wmspider/")}
    assert packed == {file.distribution_path for file in WheelBuilder(str(CHECKOUT)).recurse_included_files()}


def test_a_stock_scrapyd_runs_the_deployed_egg_alone_and_as_a_node(machine, postgres_url, site, mail):
    port = free_port()
    api, credentials = f"http://127.0.0.1:{port}", ":".join(CREDENTIALS.values())
    stock = machine("stock", SCRAPYD_HTTP_PORT=str(port), WMSPIDER_DATABASE_URL=postgres_url)
    # The libraries, but not the checkout: an editable install is found only through a real site folder.
    stock.env["PYTHONPATH"] = os.pathsep.join(python_site.getsitepackages())
    del stock.env["SCRAPY_SETTINGS_MODULE"]
    (stock.path / "scrapyd.conf").write_text("[scrapyd]\npoll_interval = 0.2\n")
    stock.start(sys._base_executable, "-m", "scrapyd")

    def answers():
        with suppress(OSError):
            return call(f"{api}/daemonstatus.json", credentials=credentials)

    eventually(answers)
    centre = machine("centre", WMSPIDER_DATABASE_URL=postgres_url)
    target = f"[deploy:test]\nurl = {api}/\nusername = ana\npassword = {CREDENTIALS['SCRAPYD_PASSWORD']}\n"
    (centre.path / "scrapy.cfg").write_text(target)
    deployment = subprocess.run(
        ["scrapyd-deploy", "test"],
        cwd=CHECKOUT,
        env=centre.env | {"XDG_CONFIG_HOME": str(centre.path)},
        capture_output=True,
        text=True,
    )
    assert '"spiders": 1' in deployment.stdout, deployment.stdout + deployment.stderr

    site.pages["/"] = page("Tadić je stigao.")
    stock.job("blic", url=site.url, alarm={"email": "desk@example.org"})
    form = {"project": "wmspider", "spider": "monitor", "job": "blic"}
    assert call(f"{api}/schedule.json", form, credentials)["status"] == "ok"
    eventually(lambda: "Tadić je stigao." in mail.text())
    assert mail.messages[0].get_body(("html",))

    write_job(centre, url=site.url)
    start(centre, "serve", "--node", api)
    eventually(lambda: len(mail.messages) == 2)
    assert mail.messages[1]["Subject"] == "Pregled štampe"
    with centre.store() as store:
        (run,) = ended(store, "news")
    eventually(lambda: (log := artifacts.log_path(centre.home, "news", run.id)).exists() and log.read_bytes())
