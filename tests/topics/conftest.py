import dataclasses
from contextlib import closing

import pytest

from tests.support.stored import article
from wmspider.alerts.topics import TopicDispatcher
from wmspider.run.topics.clipping import Clipping
from wmspider.store import visits
from wmspider.store.archive.writing import Archiving
from wmspider.store.clips import reading
from wmspider.store.crawling import runs
from wmspider.store.findings.sightings import Alerting

PROSE = "Radovi su trajali pune četiri godine, a koštali su znatno više nego što je bilo najavljeno."


def news(number, text="Tadić je otvorio most.", *more, **fields):
    """An article that is no reprint of another."""
    own = " ".join(f"reč{number}x{n}" for n in range(30))
    return article(url(number), f"{text} {own}.", *more, **{"title": f"Vest {number}"} | fields)


def url(number):
    return f"http://news.example/vest-{number}/"


class Agency:
    """A home whose runs are made in this process, from ready-made visits."""

    def __init__(self, workspace, mail):
        workspace.env["WMSPIDER_SMTP_URL"] = mail.url
        self.workspace, self.mail, self.store, self.faults = workspace, mail, workspace.store(), []
        self.home = workspace.home
        workspace.job(url="http://news.example/", query=None)

    def topic(self, name, alarm=None, **fields):
        return self.workspace.topic(name, alarm={"email": f"{name}@example.org"} | (alarm or {}), **fields)

    def run(self, *pages, job="news", meanwhile=lambda: None, deliver=True, **options):
        loaded = self.workspace.load(job)
        clipping = Clipping(self.store, self.home, loaded, lambda: False, **options)
        run = runs.start(self.store, job)
        clipping.start()
        meanwhile()
        for page in pages:
            visit = _searched(clipping.searcher, page)
            visits.commit(self.store, run, [visit], Alerting(), {}, Archiving.of(loaded))
        clipping.finish(run, lambda *fault: self.faults.append(fault))
        runs.finish(self.store, run, "done", runs.Counts())
        if deliver:
            self.deliver()

    def deliver(self):
        dispatcher = TopicDispatcher(self.store, self.home)
        return dispatcher.dispatch(ending_run=0).errors + dispatcher.finish().errors

    def clips(self, topic):
        found = reading.every(self.store, reading.Filter([topic], reading.ALL.states))
        return sorted(found, key=lambda clip: clip.id)

    def clipped(self, topic):
        return sorted(int(clip.url.strip("/").rpartition("-")[2]) for clip in self.clips(topic))

    def mails(self, name):
        return [each for each in self.mail.messages if each["To"] == f"{name}@example.org"]

    def mailed(self, name):
        """The number of each article, as often as it was sent to NAME@example.org."""
        text = "".join(each.get_body(("plain",)).get_content() for each in self.mails(name))
        return [number for number in range(100) for _ in range(text.count(url(number)))]

    def close(self):
        self.store.close()


def _searched(searcher, page):
    topics = searcher and searcher.unsearched()
    if searcher and page.article.is_article:
        search = searcher.normalize(page.url, page.article, page.blocks)
        for step in (searcher.tokenize, searcher.lookup, searcher.locate):
            step(search)
        topics = search.searched
    return dataclasses.replace(page, mentions=(), topics=topics)


@pytest.fixture
def agency(workspace, mail):
    with closing(Agency(workspace, mail)) as agency:
        yield agency


@pytest.fixture
def on_each_database(workspace, mail, database_url):
    workspace.env["WMSPIDER_DATABASE_URL"] = database_url
    with closing(Agency(workspace, mail)) as agency:
        yield agency
