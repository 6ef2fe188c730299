from contextlib import closing

import pytest

from tests.conftest import missing
from tests.sources import dovecot as server
from tests.support.stored import Clock
from wmspider.sources import Failed, Fetched, Ignored, Postponed, Unchanged, documents, folder
from wmspider.store import Store
from wmspider.store.crawling import runs
from wmspider.store.findings.sightings import Alerting
from wmspider.store.visits import Read, commit


class Reader:
    """Reads a job's source and commits what it gives, as a run does, but searches nothing."""

    def __init__(self, workspace, store):
        self.workspace, self.store = workspace, store

    def run(self, revision="r1", save=True):
        job = self.workspace.load()
        results = list(documents(job, self.store, revision, self.workspace.home))
        fetched = [each for each in results if isinstance(each, Fetched)]
        self.faults = {
            each.url.rpartition("/")[2]: each.reason for each in results if isinstance(each, Failed)
        }
        self.ignored = {
            each.url.rpartition("/")[2]: each.reason for each in results if isinstance(each, Ignored)
        }
        self.unchanged = sum(each.count for each in results if isinstance(each, Unchanged))
        self.postponed = sum(each.count for each in results if isinstance(each, Postponed))
        if save:
            run = runs.start(self.store, job.name)
            visits = [Read(each.url, "", [], b"", revision, etag=each.etag) for each in fetched]
            marks = {name: value for each in fetched for name, value in each.marks.items()}
            commit(self.store, run, visits, Alerting(), marks)
            runs.finish(self.store, run, "done", runs.Counts())
        self.store.clock.now += 60
        return fetched


@pytest.fixture
def reader(workspace, monkeypatch):
    monkeypatch.setattr(folder, "QUIET_SECONDS", 0)
    with Store.open(workspace.home, Clock()) as store:
        yield Reader(workspace, store)


@pytest.fixture(scope="session")
def dovecot():
    if not server.program():
        missing("Dovecot's IMAP server")
    with closing(server.Dovecot()) as running:
        yield running
