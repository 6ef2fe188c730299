"""The built wheel alone, away from the checkout, is enough."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.site import page
from wmspider.compiled import IS_COMPILED, SWITCH

ROOT = Path(__file__).resolve().parents[2]


def test_the_wheel_runs_the_demo_and_a_new_home(workspace, site, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    # The wheel takes the checkout's compiled engine. Without one, a build would take a minute.
    environment = os.environ | ({} if IS_COMPILED else {SWITCH: "1"})
    subprocess.run(build, cwd=ROOT, env=environment, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    workspace.env["PYTHONPATH"] = str(tmp_path / "installed")
    del workspace.env["WMSPIDER_HOME"], workspace.env["SCRAPY_SETTINGS_MODULE"]
    where = workspace.run("python", "-c", "import wmspider; print(wmspider.__file__)")
    assert where.out.startswith(str(tmp_path / "installed"))
    assert ("(compiled engine)" in workspace.run("wmspider", "--version").out) == IS_COMPILED

    demo = workspace.run("wmspider", "demo")
    assert demo.code == 0, demo.log
    assert demo.out.count("[Tadić]: Razgovori") == 1
    assert "[Борису Тадићу]" in demo.out
    assert "Dušan" not in demo.out
    assert demo.out.partition("The second run")[2].count("[") == 1
    sample = (ROOT / "README.md").read_text("utf-8").partition("```text\n")[2].partition("```")[0]
    shown = re.sub(r"\d+", "N", demo.out).splitlines()
    assert [line for line in re.sub(r"\d+", "N", sample).splitlines() if line not in shown] == ["…"]
    assert "Oglas" not in demo.out
    mail = "".join(file.read_text("utf-8") for file in (workspace.path / "wmspider-demo/mail").glob("*.html"))
    assert "Борису Тадићу" in mail

    assert workspace.run("wmspider", "init").code == 0
    assert workspace.run("wmspider", "check").out == "example: ok, paused\n"
    site.pages["/"] = page("Pismo Borisu Tadiću.")
    assert workspace.crawl("example", "-a", f"url={site.url}/").mentions("match") == ["Borisu Tadiću"]
