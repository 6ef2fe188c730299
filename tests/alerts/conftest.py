import json
import threading
from collections import namedtuple
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.stored import Clock, read, record
from tests.support.waiting import dead_url
from wmspider.alerts import deliver, routes
from wmspider.alerts.timing import Limits
from wmspider.store import Store
from wmspider.store.delivery import outbox


class Desk:
    """A job with its home and store, whose mentions are stored without a crawl."""

    def __init__(self, workspace, store, smtp_url):
        self.workspace, self.store = workspace, store
        self.home = replace(workspace.home, smtp_url=smtp_url)
        self.url = dead_url()
        self.saved = workspace.path / "saved"
        self.alarm(email="desk@example.org")

    def alarm(self, timezone="Europe/Belgrade", **fields):
        self.workspace.job(url=self.url, timezone=timezone, alarm=fields)
        self.job = self.workspace.load()

    def record(self, *visits):
        record(self.store, *visits, routes=routes(self.job))

    def find(self, *words):
        """A page for each word, with one mention that holds it."""
        self.record(*(read(f"http://site.test/{word}", f"Boris Tadić je rekao {word}.") for word in words))

    def deliver(self, final=True, channels=None, **limits):
        """By default even a loaded machine pushes no delivery into the background."""
        limits = Limits(**{"background_after": 60} | limits)
        return deliver(self.store, self.home, self.job, final=final, channels=channels, limits=limits)

    def wait(self, seconds):
        self.store.clock.now += seconds

    def states(self):
        return sorted(
            (each.route.label, each.state, each.count) for each in outbox.listing(self.store, "news")
        )

    def saved_names(self):
        return sorted(path.name for path in self.saved.iterdir())


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def any_desk(workspace, store, mail):
    """On each database."""
    return Desk(workspace, store, mail.url)


@pytest.fixture
def desk(workspace, mail):
    with Store.open(workspace.home, Clock()) as store:
        yield Desk(workspace, store, mail.url)


Request = namedtuple("Request", "headers raw post")


class Hook:
    """A web hook or service that takes JSON. A refusal quotes the path, as some services do.

    `answer` may give a status and a body for a request's JSON; otherwise `status` goes with every answer.
    """

    def __init__(self):
        self.posts, self.requests, self.status, self.answer = [], [], 200, lambda post: None
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                post = json.loads(raw)
                hook.requests.append(Request(self.headers, raw, post))
                status, body = hook.answer(post) or (hook.status, self.path)
                if status == 200:
                    hook.posts.append(post)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.place = f"127.0.0.1:{self._server.server_port}"
        self.url = f"json://{self.place}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def hook():
    with closing(Hook()) as hook:
        yield hook
