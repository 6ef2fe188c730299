"""A real scrapyd inside this process: the installed package, no eggs, and never without credentials."""

from __future__ import annotations

import hmac
from base64 import b64encode
from contextlib import suppress
from typing import Any

from scrapyd import interfaces, webservice
from scrapyd.config import Config
from scrapyd.environ import Environment
from scrapyd.jobstorage import MemoryJobStorage
from scrapyd.poller import QueuePoller
from scrapyd.scheduler import SpiderScheduler
from scrapyd.website import Root
from twisted.application.service import Application
from twisted.internet.error import ProcessExitedAlready
from twisted.web.resource import Resource

from wmspider.home import Home
from wmspider.scheduler.environment import SETTINGS, run_environment
from wmspider.scheduler.scrapyd.client import PROJECT, SPIDER
from wmspider.scheduler.scrapyd.launcher import Launcher


class Scrapyd:
    """Serve `resource` over HTTP, from the reactor's thread."""

    def __init__(self, home: Home, user: str, password: str, parallel: int) -> None:
        config = _config(parallel)
        application = Application("Scrapyd")  # type: ignore[no-untyped-call]
        poller = QueuePoller(config)
        scheduler = SpiderScheduler(config)
        scheduler.queues = poller.queues  # each would otherwise have its own queue in memory
        application.setComponent(interfaces.IEnvironment, Environment(config, run_environment(home)))
        application.setComponent(interfaces.IPoller, poller)
        application.setComponent(interfaces.ISpiderScheduler, scheduler)
        application.setComponent(interfaces.IJobStorage, MemoryJobStorage(config))
        application.setComponent(interfaces.IEggStorage, NoEggs(config))
        self._launcher = Launcher(config, application)
        self._launcher.setServiceParent(application)
        self._launcher.startService()
        self._queue = poller.queues[PROJECT]
        # To learn this, scrapyd would start a process and block the reactor until it ends.
        webservice.spider_list.cache[PROJECT][None] = [SPIDER]
        self.resource = _BasicAuth(Root(config, application), user, password)

    def close_if_idle(self) -> bool:
        """End the forker if no run is left. Returns whether no child is left."""
        self._launcher.close_forker()
        return not self._launcher.has_children

    def signal_runs(self, name: str) -> None:
        """Send a signal, such as "TERM", to every run, and drop those that have not started."""
        self._queue.clear()
        for process in self._launcher.processes.values():
            with suppress(ProcessExitedAlready):
                process.transport.signalProcess(name)


def _config(parallel: int) -> Any:
    config = Config({})  # reads no scrapyd.conf
    stock = {"cancel": "Cancel", "status": "Status", "daemonstatus": "DaemonStatus", "listjobs": "ListJobs"}
    stock |= {"listprojects": "ListProjects", "listspiders": "ListSpiders"}
    config.cp.read_dict(
        {
            "scrapyd": {
                "max_proc": parallel,
                "finished_to_keep": 100 + 2 * parallel,
                "eggstorage": f"{__name__}.NoEggs",
                "dbs_dir": ":memory:",
                "logs_dir": "",  # each run keeps its own log
            },
            "settings": {PROJECT: SETTINGS},
            "services": {
                "schedule.json": f"{__name__}.Schedule",
                "outcome.json": f"{__name__}.Outcome",
                **{f"{path}.json": f"scrapyd.webservice.{name}" for path, name in stock.items()},
            },
        }
    )
    return config


class NoEggs:
    def __init__(self, config: object) -> None:
        pass

    def list_projects(self) -> list[str]:
        return []

    def get(self, project: str, version: str | None = None) -> tuple[None, None]:
        return None, None


class Schedule(webservice.Schedule):  # type: ignore[misc]
    """Starts the process at once, where scrapyd waits for a timer."""

    def render_POST(self, request: object) -> Any:
        answer = super().render_POST(request)
        self.root.poller.poll()
        return answer


class Outcome(webservice.WsResource):  # type: ignore[misc]
    def render_GET(self, request: Any) -> dict[str, object]:
        for process in self.root.launcher.finished:
            if process.job.encode() in request.args.get(b"job", ()):
                return {"exit": process.status, "output": process.output.decode(errors="replace")}
        return {}


class _BasicAuth(Resource):
    """HTTP Basic authentication. Scrapyd's own lets the environment replace the credentials."""

    def __init__(self, root: Resource, user: str, password: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._root = root
        self._expected = b"Basic " + b64encode(f"{user}:{password}".encode())

    def getChildWithDefault(self, path: bytes, request: Any) -> Any:
        if hmac.compare_digest(request.getHeader(b"Authorization") or b"", self._expected):
            return self._root.getChildWithDefault(path, request)  # type: ignore[no-untyped-call]
        return self

    def render(self, request: Any) -> bytes:
        request.setResponseCode(401)
        request.setHeader(b"WWW-Authenticate", b'Basic realm="Scrapyd"')
        return b"Unauthorized\n"
