"""The demo's news site. Like a real one, it repeats a headline on every page, beside a changing counter."""

from __future__ import annotations

import itertools
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from jinja2 import Environment, PackageLoader

from wmspider.demo import articles
from wmspider.demo.articles import SECTIONS, Article

_LISTED = 12


class NewsSite:
    def __init__(self) -> None:
        self._articles = list(articles.OPENING)
        self._later = articles.later()
        self._views = itertools.count(1)
        self._closed = threading.Event()
        self._page = Environment(loader=PackageLoader(__package__), autoescape=True).get_template("page.html")
        render = self._render

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                page = render(self.path.strip("/"))
                body = (page or "").encode()
                self.send_response(200 if page else 404)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()

    def publish(self) -> Article:
        self._articles.append(next(self._later))
        return self._articles[-1]

    def keep_publishing(self, every: float) -> None:
        def work() -> None:
            while not self._closed.wait(every):
                self.publish()

        threading.Thread(target=work, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _render(self, path: str) -> str | None:
        section, _, slug = path.partition("/")
        listed = [each for each in reversed(self._articles) if section in ("", each.section)]
        article = next((each for each in listed if each.slug == slug), None)
        if not listed or (slug and not article):
            return None
        return self._page.render(
            sections=SECTIONS,
            heading=article.title if article else SECTIONS.get(section, "Najnovije"),
            article=article,
            listed=listed[:_LISTED],
            top=self._articles[0],
            views=next(self._views),
        )
