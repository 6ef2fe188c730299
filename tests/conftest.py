import os
import ssl
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import postgres
from tests.support.site import Site

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"


def missing(what):
    """Skip a test whose outside part is absent. CI provides every part, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The outside data beside the checkout, read in place."""
    if not SHARED.is_dir():
        missing("../shared")
    return SHARED


@pytest.fixture
def site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def mail():
    from tests.support.mail import MailServer

    with closing(MailServer()) as server:
        yield server


@pytest.fixture
def workspace(tmp_path):
    from tests.support.workspace import Workspace

    with closing(Workspace(tmp_path / "home")) as workspace:
        yield workspace


@pytest.fixture(scope="session")
def postgres_cluster():
    if not postgres.programs():
        missing("PostgreSQL's server programs")
    with closing(postgres.Cluster()) as cluster:
        yield cluster


@pytest.fixture
def postgres_url(request, postgres_cluster):
    url = postgres_cluster.new_database(migrated="store" in request.fixturenames)
    yield url
    postgres_cluster.drop(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def store(database_url):
    """An empty store on each database. Its time stands still until a test moves `store.clock.now`."""
    from tests.support.stored import Clock
    from wmspider.store import Store

    with Store(database_url, Clock()) as store:
        yield store


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context for 127.0.0.1, whose authority this process and its children trust."""
    import trustme

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return context
