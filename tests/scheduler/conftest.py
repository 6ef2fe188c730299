import json
import re
import urllib.request
from base64 import b64encode
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlencode

import pytest
from sqlalchemy import update

from tests.support.waiting import eventually
from tests.support.workspace import Workspace
from wmspider.scheduler.loop import Scheduler
from wmspider.scheduler.scrapyd.client import LOCAL, Outcome
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.tables.crawling import runs as runs_table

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


@dataclass
class PretendedNode:
    """Starts no process. A test says what becomes of each ticket."""

    name: str = LOCAL
    is_up: bool = True
    fault: str | None = None
    error: Exception | None = None
    states: dict = field(default_factory=dict)

    def schedule(self, ticket, arguments, settings):
        self.states[ticket] = "running"
        self.state(ticket)

    def state(self, ticket):
        if self.error:
            raise self.error
        return self.states.get(ticket)

    def kill(self, ticket):
        self.states[ticket] = "finished"

    def outcome(self, ticket):
        return Outcome(-9, "")

    def probe(self):
        self.is_up = self.error is None


def begin(store, name="news", ago=0):
    """The launched run starts, in a process on another machine."""
    ticket = eventually(lambda: schedule.entry(store, name).ticket)
    run = runs.start(store, name)
    change = update(runs_table).values(host="far", ticket=ticket, started_at=run.started_at - ago)
    with store.write() as connection:
        connection.execute(change.where(runs_table.c.id == run.id))
    return runs.get(store, run.id)


@contextmanager
def scheduling(workspace, store, node, parallel=4):
    """A scheduler in this process."""
    scheduler = Scheduler(workspace.home, store, node, [node], parallel)
    scheduler.start()
    try:
        yield
    finally:
        node.states = dict.fromkeys(node.states, "finished")
        scheduler.stop()
        eventually(lambda: scheduler.has_stopped)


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
