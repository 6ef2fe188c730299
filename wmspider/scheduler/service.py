"""The two long-running processes: the scheduler with its control centre, and a bare node."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.scheduler import hosting
from wmspider.scheduler.launch import SHUTDOWN_GRACE
from wmspider.scheduler.loop import Scheduler
from wmspider.scheduler.scrapyd.client import LOCAL, Node, default_parallel
from wmspider.scheduler.scrapyd.embedded import Scrapyd
from wmspider.store import Store

_MAX_API_BODY = 100_000
_MAX_WEB_BODY = 101 * 2**20
_LOOPBACK = "127.0.0.1"


def serve(
    home: Home,
    *,
    host: str,
    port: int,
    wsgi_app: Any,
    nodes: Sequence[str] = (),
    parallel: int | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Run the jobs of `home` and host `wsgi_app` until SIGTERM or Ctrl-C. Call it in the main thread.

    `parallel` is the most runs at once on each node. `on_ready` gets the application's URL.
    """
    parallel = parallel or default_parallel()
    remote = {node.name: node for node in (Node(url) for url in nodes if url != LOCAL)}
    with Store.open(home) as store:
        if remote:
            _require_shared(store)
        max_body = getattr(wsgi_app, "config", {}).get("MAX_CONTENT_LENGTH") or _MAX_WEB_BODY
        web = hosting.listen(hosting.wsgi_resource(wsgi_app), host, port, max_body)
        scrapyd, local = _embed(home, parallel)
        crawlers = [*remote.values(), *([local] if LOCAL in nodes or not remote else [])]
        scheduler = Scheduler(home, store, local, crawlers, parallel)

        def start() -> None:
            scheduler.start()
            if on_ready:
                on_ready(hosting.url_of(host, web))

        async def stop() -> None:
            web.stopListening()
            scheduler.stop()
            await hosting.until(lambda: scheduler.has_stopped, SHUTDOWN_GRACE + 5)
            await _end_runs(scrapyd, 1)

        hosting.run_until_signalled(start, stop, lambda: scrapyd.signal_runs("KILL"))


def _embed(home: Home, parallel: int) -> tuple[Scrapyd, Node]:
    """A scrapyd on loopback. Its password is random, unless scrapyd's own variables give one."""
    user = os.environ.get("SCRAPYD_USERNAME") or "wmspider"
    password = os.environ.get("SCRAPYD_PASSWORD") or secrets.token_urlsafe(32)
    port = os.environ.get("SCRAPYD_HTTP_PORT") or "0"
    if not (port.isdecimal() and int(port) < 2**16):
        raise WmspiderError(f"SCRAPYD_HTTP_PORT must be a port number, not {port!r}")
    scrapyd = Scrapyd(home, user, password, parallel)
    listener = hosting.listen(scrapyd.resource, _LOOPBACK, int(port), _MAX_API_BODY, "SCRAPYD_HTTP_PORT")
    credentials = f"{quote(user, safe='')}:{quote(password, safe='')}"
    return scrapyd, Node(f"http://{credentials}@{_LOOPBACK}:{listener.getHost().port}", LOCAL)


def serve_node(
    home: Home, *, host: str, port: int, parallel: int | None, on_ready: Callable[[str], None]
) -> None:
    """Run a scrapyd for a scheduler elsewhere, until SIGTERM or Ctrl-C."""
    user, password = os.environ.get("SCRAPYD_USERNAME"), os.environ.get("SCRAPYD_PASSWORD")
    if not user or not password:
        raise WmspiderError(
            "whoever reaches a node can run code on it: set SCRAPYD_USERNAME and SCRAPYD_PASSWORD"
        )
    with Store.open(home) as store:
        _require_shared(store)
    scrapyd = Scrapyd(home, user, password, parallel or default_parallel())
    listener = hosting.listen(scrapyd.resource, host, port, _MAX_API_BODY)

    async def stop() -> None:
        listener.stopListening()
        await _end_runs(scrapyd, SHUTDOWN_GRACE)

    hosting.run_until_signalled(
        lambda: on_ready(hosting.url_of(host, listener)), stop, lambda: scrapyd.signal_runs("KILL")
    )


def _require_shared(store: Store) -> None:
    if store.is_sqlite:
        raise WmspiderError(
            "nodes and their scheduler share one PostgreSQL database: set WMSPIDER_DATABASE_URL "
            "(`wmspider move-store` copies an SQLite store there)"
        )


async def _end_runs(scrapyd: Scrapyd, grace: float) -> None:
    scrapyd.signal_runs("TERM")
    await hosting.until(scrapyd.close_if_idle, grace)
    scrapyd.signal_runs("KILL")
    await hosting.until(scrapyd.close_if_idle, 3)
