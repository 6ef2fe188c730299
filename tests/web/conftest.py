import pickle
import shutil
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

import lxml.html
import pytest
from flask.testing import FlaskClient
from jinja2 import MemcachedBytecodeCache
from werkzeug.serving import make_server

from tests.conftest import missing
from tests.support.stored import Clock
from wmspider.home import Home
from wmspider.run import preflight
from wmspider.store import Store
from wmspider.store.accounts import credentials, users
from wmspider.store.accounts.roles import Role
from wmspider.web import bounded, create_app
from wmspider.web.auth.throttle import Throttle
from wmspider.web.context import Centre

PASSWORD = "lozinka-č-7"
REAL_CALL = bounded.call


class Client(FlaskClient):
    """Fills in and sends forms as a browser would."""

    def post(self, *arguments, **options):
        """A form that comes back is shown at an address of its own."""
        reply = super().post(*arguments, **options)
        return self.get(reply.location) if "draft=" in (reply.location or "") else reply

    def page(self, path, **options):
        reply = self.get(path, **options)
        assert reply.status_code == 200, reply.text
        return lxml.html.fromstring(reply.text)

    def token(self):
        return self.page("/login", follow_redirects=True).xpath("//input[@name='csrf']/@value")[0]

    def send(self, path, **data):
        return self.post(path, data={"csrf": self.token(), **data})

    def submit(self, path, shown=None, *, to=None, **changes):
        """Send the main form of the page at `path`, or of a reply already `shown`. None unticks a box."""
        page = lxml.html.fromstring(shown.text) if shown else self.page(path)
        (form,) = page.xpath("//main//form")[-1:]
        # A browser drops a textarea's first line break, and sends the others as CRLF.
        data = {name: value.removeprefix("\n").replace("\n", "\r\n") for name, value in form.form_values()}
        data |= {name: "" if value is None else value for name, value in changes.items()}
        return self.post(urljoin(path, to or form.get("action", "")).partition("#")[0], data=data)

    def errors(self, reply):
        page = lxml.html.fromstring(reply.text)
        return {
            each.get("id").removesuffix("-error"): each.text for each in page.xpath("//p[@class='error']")
        }

    def log_in(self, password=PASSWORD, name=""):
        return self.send("/login", password=password, name=name)


@pytest.fixture(autouse=True)
def same_process(monkeypatch):
    """Spares each test the start of a process. The walk-through in a browser starts real ones."""

    def call(seconds, function, *arguments):
        return pickle.loads(pickle.dumps(function(*pickle.loads(pickle.dumps(arguments)))))

    monkeypatch.setattr(bounded, "call", call)


@pytest.fixture
def resident_in_process(monkeypatch):
    monkeypatch.setattr(bounded.Resident, "call", lambda _self, *arguments: bounded.call(*arguments))


@pytest.fixture(scope="session")
def lemma_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def home(workspace, lemma_cache):
    workspace.home.var.mkdir()
    (workspace.home.var / "cache").symlink_to(lemma_cache)
    return workspace.home


@pytest.fixture(scope="session")
def applications(tmp_path_factory):
    """Made once, as compiling the routes takes longer than most tests: with no password, and with one."""
    home = Home(tmp_path_factory.mktemp("empty"))
    with Store.open(home) as store:
        plain = client_of(home, store).application
        guarded = client_of(replace(home, password=PASSWORD), store, "0.0.0.0").application
    return plain, guarded, Path(store.name)


@pytest.fixture
def db(home, applications):
    shutil.copy(applications[2], home.var)
    with Store.open(home, Clock()) as store:
        yield store


class _Compiled(dict):
    """Templates are compiled once for all the tests' applications."""

    set = dict.__setitem__


_TEMPLATES = MemcachedBytecodeCache(_Compiled())


def client_of(home, store, host="127.0.0.1"):
    app = create_app(home, store, host=host, port=8080)
    app.jinja_env.bytecode_cache = _TEMPLATES
    app.testing, app.test_client_class = True, Client
    return app.test_client()


def _client(app, home, store):
    app.extensions |= {"wmspider": Centre(home, store), "throttle": Throttle()}
    return app.test_client()


@pytest.fixture
def client(applications, home, db):
    return _client(applications[0], home, db)


@pytest.fixture
def guarded(applications, home, db):
    """A client of a control centre that has a password."""
    return _client(applications[1], replace(home, password=PASSWORD), db)


@pytest.fixture
def as_user(client, db):
    """Adds a user, by default named after the role, and gives a client that is logged in as its `.user`.

    From then on `client` is a stranger. `.bearer` has the headers with which a program is that user.
    """

    def logged_in(role, topics=(), name=None, password=None):
        theirs = client.application.test_client()
        theirs.user = users.add(db, name or role, Role(role), topics, password)
        theirs.bearer = {
            "Authorization": "Bearer " + credentials.issue(db, theirs.user, credentials.Kind.TOKEN)
        }
        with theirs.session_transaction() as session:
            session["secret"] = credentials.issue(db, theirs.user, credentials.Kind.SESSION)
        return theirs

    return logged_in


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture
def served(client):
    with serving(client.application) as url:
        yield url


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    switches = "disable-background-networking disable-component-update disable-sync disable-quic no-first-run"
    switches += " disable-gpu disable-software-rasterizer"  # an emulated one takes a sixth of the time
    arguments = [f"--{switch}" for switch in switches.split()]
    arguments.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright, ExitStack() as stack:
        browser = playwright.chromium.launch(executable_path=preflight.browser(), args=arguments)
        stack.callback(browser.close)
        yield browser


@pytest.fixture(scope="module")
def browser():
    if not preflight.browser():
        missing("Chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """A page in which a script's error or a breach of the content security policy fails the test."""
    context = browser.new_context(locale="en-GB", timezone_id="Europe/Belgrade")
    context.add_cookies([{"name": "zone", "value": "Europe%2FBelgrade", "url": "http://127.0.0.1"}])
    context.set_default_timeout(90_000)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert faults == []
