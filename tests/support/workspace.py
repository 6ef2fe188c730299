"""A scratch home in which to run the real commands."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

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
    """Set WMSPIDER_SMTP_URL and the like in `env`."""

    def __init__(self, path):
        self.path = Path(path)
        (self.path / "jobs").mkdir(parents=True, exist_ok=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("WMSPIDER_")}
        self.env |= {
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
        fields = {"query": "<<^Tadić>>", "delay": 0} | fields
        path = self.path / "jobs" / f"{name}.toml"
        path.write_text(tomlkit.dumps({k: v for k, v in fields.items() if v is not None}), encoding="utf-8")
        return path

    def load(self, name="news"):
        return load_job(self.home, name)

    def run(self, *command, stdin=None, timeout=200):
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.path,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
        return Result(done.returncode, done.stdout, done.stderr, [])

    def crawl(self, name="news", *arguments):
        feed = self.path / "feed.jsonl"
        feed.unlink(missing_ok=True)
        result = self.run("scrapy", "crawl", "monitor", "-a", f"job={name}", "-O", feed, *arguments)
        result.items = [json.loads(line) for line in feed.read_bytes().splitlines()] if feed.exists() else []
        return result

    def start(self, *command, log="log.txt"):
        """Start a command in a process group of its own, which `close` kills."""
        with open(self.path / log, "ab") as output:
            process = subprocess.Popen(
                [str(part) for part in command],
                cwd=self.path,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
