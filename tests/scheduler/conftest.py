import json
import re
import urllib.request
from base64 import b64encode
from contextlib import ExitStack, closing
from urllib.parse import urlencode

import pytest

from tests.support.waiting import eventually
from tests.support.workspace import Workspace
from wmspider.store.crawling import runs

CREDENTIALS = {"SCRAPYD_USERNAME": "ana", "SCRAPYD_PASSWORD": "s3cret-word"}


def call(url, form=None, credentials=None):
    headers = {"Authorization": f"Basic {b64encode(credentials.encode()).decode()}"} if credentials else {}
    request = urllib.request.Request(url, form and urlencode(form, doseq=True).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as response:
        return json.load(response)


def start(workspace, *arguments, port=0, prelude=""):
    """Start a wmspider command that listens, and wait until it does. `prelude` can shorten its waits."""
    path = workspace.path / f"log-{len(list(workspace.path.glob('log-*')))}.txt"
    code = f"{prelude}\nfrom wmspider.cli import main\nmain()"
    process = workspace.start("python", "-c", code, *arguments, "--port", port, log=path.name)
    process.log = lambda: path.read_text(encoding="utf-8")

    def address():
        assert process.poll() is None, process.log()
        return re.search(r"is at (http://[\d.]+:\d+)", process.log())

    process.url = eventually(address)[1]
    return process


def ended(store, job, count=1):
    """The job's runs that have ended, oldest first, once there are `count` of them."""

    def enough():
        found = [run for run in reversed(runs.history(store, job, 100)) if run.state != "running"]
        return found if len(found) >= count else None

    return eventually(enough, 120)


@pytest.fixture
def machine(tmp_path, mail):
    """Makes homes that share no file."""
    with ExitStack() as stack:

        def make(name, **env):
            made = stack.enter_context(closing(Workspace(tmp_path / name)))
            made.env |= CREDENTIALS | {"WMSPIDER_SMTP_URL": mail.url} | env
            return made

        yield make


@pytest.fixture
def home_store(workspace):
    with workspace.store() as store:
        yield store
