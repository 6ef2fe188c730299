"""Assembles the application."""

from __future__ import annotations

from flask import Flask

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.store import Store


def create_app(home: Home, store: Store, *, host: str, port: int) -> Flask:
    if host not in ("127.0.0.1", "localhost", "::1") and not home.password:
        raise WmspiderError(f"to listen on {host}, set WMSPIDER_PASSWORD")
    app = Flask(__name__)

    @app.get("/health")
    def health() -> tuple[dict[str, object], int]:
        from wmspider.scheduler.overview import health

        report = health(home, store)
        return report, 200 if report["ok"] else 503

    return app
