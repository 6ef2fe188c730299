"""A scratch home in which to run the real commands."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from tests.support import forking
from wmspider.home import Home
from wmspider.job import load_job
from wmspider.store import Store


@dataclass
class Result:
    code: int
    out: str
    err: str
    items: list

    @property
    def log(self):
        return self.out + self.err

    def mentions(self, field="sentence"):
        return sorted(mention[field] for item in self.items for mention in item["mentions"])


class Workspace:
    """Set WMSPIDER_SMTP_URL and the like in `env`.

    `scrapy`, `wmspider` and `python -c` are forked with their imports loaded. They start from nothing if
    `fresh` is set, or if `env` changes a variable that Python reads at start-up, such as PYTHONPATH.
    """

    def __init__(self, path):
        self.path = Path(path)
        (self.path / "jobs").mkdir(parents=True, exist_ok=True)
        self.fresh = False
        self.env = forking.base_environment() | {
            "WMSPIDER_HOME": str(self.path),
            "SCRAPY_SETTINGS_MODULE": "wmspider.settings",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "no_proxy": "*",
        }
        self._processes = []

    @property
    def home(self):
        return Home.find(self.env)

    def store(self):
        return Store.open(self.home)

    def job(self, name="news", **fields):
        """Write a job file. A field given as None is left out."""
        return self._write(self.path / "jobs" / f"{name}.toml", {"delay": 0} | fields)

    def topic(self, name, **fields):
        return self._write(self.path / "jobs/topics" / f"{name}.toml", fields)

    def _write(self, path, fields):
        fields = {"query": "<<^Tadić>>"} | fields
        path.parent.mkdir(exist_ok=True)
        path.write_text(tomlkit.dumps({k: v for k, v in fields.items() if v is not None}), encoding="utf-8")
        return path

    def load(self, name="news"):
        return load_job(self.home, name)

    def run(self, *command, stdin=None, timeout=200):
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile("w+", encoding="utf-8") as out,
            tempfile.TemporaryFile("w+", encoding="utf-8") as err,
        ):
            given.write((stdin or "").encode())
            given.seek(0)
            process = self._spawn(command, stdin=given, stdout=out, stderr=err)
            code = process.wait(timeout)
            self._processes.remove(process)
            out.seek(0)
            err.seek(0)
            return Result(code, out.read(), err.read(), [])

    def crawl(self, name="news", *arguments):
        feed = self.path / "feed.jsonl"
        feed.unlink(missing_ok=True)
        result = self.run("scrapy", "crawl", "monitor", "-a", f"job={name}", "-O", feed, *arguments)
        result.items = [json.loads(line) for line in feed.read_bytes().splitlines()] if feed.exists() else []
        return result

    def start(self, *command, log="log.txt"):
        """Start a command in a process group of its own, which `close` kills."""
        with open(os.devnull) as nothing, open(self.path / log, "ab") as output:
            return self._spawn(command, stdin=nothing, stdout=output, stderr=output)

    def _spawn(self, command, **streams):
        command = [str(part) for part in command]
        if not self.fresh and forking.can_fork(command, self.env):
            process = forking.Forked(command, cwd=self.path, env=self.env, **streams)
        else:
            process = subprocess.Popen(
                command, cwd=self.path, env=self.env, start_new_session=True, **streams
            )
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
