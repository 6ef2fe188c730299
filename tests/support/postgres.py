"""A private PostgreSQL cluster on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support.waiting import free_port


def programs():
    """The folder of the server's programs, or None."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return Path(found).parent if found else None


class Cluster:
    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="wmspider-pg-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port, self._has_template = free_port(), False
        self._run("initdb", "-U", "wmspider", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -F"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self._folder / "log")

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def new_database(self, encoding="UTF8", *, name=None, migrated=False):
        """An empty database's URL. With `migrated` it has the store's tables, copied from a template."""
        from wmspider.store import Store

        if migrated and not self._has_template:
            Store(self.new_database(name="migrated")).close()
            self._has_template = True
        name, template = name or f"test_{uuid.uuid4().hex}", "migrated" if migrated else "template0"
        self._execute(f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE {template}")
        return self._url(name)

    def drop(self, url):
        """Files that are removed before they have reached the disk cost next to nothing."""
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://wmspider@127.0.0.1:{self._port}/{name}"

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def stopped(self):
        self._run("pg_ctl", "stop", "-m", "fast")
        try:
            yield
        finally:
            self._run("pg_ctl", "restart", "-w", "-l", self._folder / "log")

    def close(self):
        self._run("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(self._folder)
