import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import wmspider
from tests.crawl.support import found, last_run, said
from tests.support.site import page
from wmspider.job import JobError
from wmspider.run import artifacts
from wmspider.run.preflight import prepare


def test_every_feed_format_is_readable_and_the_log_is_short(workspace, site):
    site.pages["/"] = page(f"=1+1 {said('račun')}", said("drugo"), title="@Vesti")
    workspace.job(url=site.url)
    feeds = [part for kind in ("json", "csv", "xml") for part in ("-O", f"out.{kind}")]
    result = workspace.crawl("news", *feeds)
    assert found(result) == ["drugo", "račun"]
    assert len(result.log.splitlines()) == 2 and "1 page, 0 failed, 2 new mentions" in result.log
    (item,) = result.items
    assert list(item) == ["job", "url", "title", "fetched_at", "mentions"]

    def text(name):
        return (workspace.path / name).read_text(encoding="utf-8")

    assert "Tadić" in text("out.json") and json.loads(text("out.json")) == [item]
    assert json.loads(text("var/runs/news/1.jsonl")) == item
    assert text("var/runs/news/1.log") == result.log
    assert [match.text for match in ElementTree.fromstring(text("out.xml")).iter("match")] == ["Tadić"] * 2
    assert "None" not in text("out.xml")

    site.pages["/"] = page(said("treće"))
    workspace.job(url=site.url, keep_runs=1)
    assert workspace.run("scrapy", "crawl", "monitor", "-a", "job=news", "-o", "out.csv").code == 0
    assert text("out.csv").startswith("\ufeffjob,") and text("out.csv").count("\ufeff") == 1
    rows = list(csv.DictReader(text("out.csv").splitlines()))
    assert [row["match"] for row in rows] == ["Tadić"] * 3
    assert (rows[0]["title"], rows[0]["left"]) == ("'@Vesti", "'=1+1 ")
    assert sorted(file.name for file in artifacts.log_path(workspace.home, "news", 2).parent.iterdir()) == [
        "2.jsonl",
        "2.log",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-O", "earlier.json"], "name a job"),
        (["-a", "job=news", "-a", "levles=3"], "did you mean 'levels'"),
        (["-a", "job=news", "-O", "jobs/news.toml/out.csv"], "feed cannot be written"),
        (["-a", "job=news", "-o", "earlier.json"], "would damage it"),
    ],
)
def test_a_refusal_is_one_line_and_comes_before_any_request(workspace, site, arguments, cause):
    workspace.job(url=site.url)
    (workspace.path / "earlier.json").write_text("[]")
    result = workspace.run("scrapy", "crawl", "monitor", *arguments)
    assert result.code == 1 and cause in result.err and len(result.log.splitlines()) == 1
    assert not site.hits and (workspace.path / "earlier.json").read_text() == "[]"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_feed_that_fills_the_disk_fails_the_run(workspace, site):
    site.pages["/"] = page(said("izvoz"))
    workspace.job(url=site.url)
    result = workspace.crawl("news", "-O", "/dev/full:jsonl")
    assert result.code == 1 and "No space left" in result.err and "Traceback" not in result.log
    assert "izvoz" in (workspace.path / "var/runs/news/1.jsonl").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"proxy": "socks5://127.0.0.1:1080"}, "SOCKS"),
        ({"headers": {"X-Key": "${WMSPIDER_TEST_UNSET}"}}, "WMSPIDER_TEST_UNSET"),
        ({"render": True}, "Chromium"),
        ({"alarm": {"email": "desk@example.org"}}, "WMSPIDER_SMTP_URL"),
    ],
)
def test_a_job_that_cannot_run_is_refused_by_name(workspace, monkeypatch, fields, cause):
    monkeypatch.setenv("WMSPIDER_CHROMIUM", "no-such-program")
    monkeypatch.delenv("WMSPIDER_SMTP_URL", raising=False)
    workspace.job(url="http://127.0.0.1/", **fields)
    with pytest.raises(JobError, match=cause):
        prepare(workspace.load(), workspace.home)


def test_it_runs_from_a_zip_as_scrapyd_starts_it(workspace, site, mail, tmp_path, postgres_url):
    package = Path(wmspider.__file__).parent
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for file in package.rglob("*"):
            if "__pycache__" not in file.parts:
                egg.write(file, file.relative_to(package.parent))
    site.pages["/"] = page(said("jaje"))
    workspace.job(url=site.url, alarm={"email": "desk@example.org", "location": "saved"})
    settings = {"HOME": workspace.env.pop("WMSPIDER_HOME"), "SMTP_URL": mail.url, "CHANNELS": "email"}
    options = [f"-sWMSPIDER_{name}={value}" for name, value in settings.items()]
    options += [f"-sLOG_FILE={tmp_path}/log", "-ajob=news", "-a_job=abc", "-a_version=1"]
    workspace.env["WMSPIDER_DATABASE_URL"] = postgres_url
    runner = "import wmspider, scrapy.cmdline; assert '.egg' in wmspider.__file__; scrapy.cmdline.execute()"
    done = subprocess.run(
        [sys.executable, "-c", runner, "crawl", "monitor", *options],
        cwd=tmp_path,
        env=workspace.env | {"PYTHONPATH": str(tmp_path / "project.egg")},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "1 alert sent" in (tmp_path / "log").read_text() and "jaje" in mail.text()
    assert last_run(workspace).ticket == "abc" and not (workspace.path / "saved").exists()


def test_a_plain_run_loads_nothing_heavy(workspace, site):
    site.pages["/"] = page("Ništa novo.")
    workspace.job(url=site.url)
    code = (
        "import atexit, sys, scrapy.cmdline as c; atexit.register(lambda: print(*sys.modules)); c.execute()"
    )
    loaded = set(workspace.run(sys.executable, "-c", code, "crawl", "monitor", "-a", "job=news").out.split())
    heavy = "aiohttp apprise flask ftfy jinja2 playwright rich tldextract"
    assert "wmspider.run.recording" in loaded and not loaded & set(heavy.split())


def test_the_parts_that_commands_use_load_no_scrapy():
    code = "import sys; import wmspider.run.opening, wmspider.net.fetch; exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
