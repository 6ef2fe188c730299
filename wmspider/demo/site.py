"""A demo outlet's site. Like a real one, it repeats a headline on every page, beside a changing counter."""

from __future__ import annotations

import itertools
import threading
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from jinja2 import Environment, PackageLoader

from wmspider.demo.articles import SECTIONS, Article, Outlet

_LISTED = 12


class NewsSite:
    def __init__(self, outlet: Outlet) -> None:
        self.name = outlet.name
        self._articles: dict[str, tuple[Article, datetime]] = {}  # by slug; replaced, never changed
        self._withdrawn: set[str] = set()
        for article in outlet.opening:
            self.publish(article, minutes_ago=120 - outlet.lag)
        self._views = itertools.count(1)
        self._page = Environment(loader=PackageLoader(__package__), autoescape=True).get_template("page.html")
        render, withdrawn = self._render, self._withdrawn

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                page = render(self.path.strip("/"))
                body = (page or "").encode()
                if self.path.rpartition("/")[2] in withdrawn:
                    self.send_response(301)
                    self.send_header("Location", "/")
                else:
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

    def publish(self, article: Article, minutes_ago: int = 0) -> None:
        """Add the article, or put it in the place of the one with its slug."""
        now = datetime.now().astimezone().replace(second=0, microsecond=0)
        _, published = self._articles.get(article.slug, (None, now - timedelta(minutes=minutes_ago)))
        self._articles = self._articles | {article.slug: (article, published)}

    def withdraw(self, article: Article) -> None:
        """Its address then leads to the front page."""
        self._articles = {slug: each for slug, each in self._articles.items() if slug != article.slug}
        self._withdrawn.add(article.slug)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _render(self, path: str) -> str | None:
        section, _, slug = path.partition("/")
        every = [article for article, _ in self._articles.values()]
        listed = [each for each in reversed(every) if section in ("", each.section)]
        article, published = self._articles.get(slug, (None, None))
        if not listed or (slug and not article):
            return None
        return self._page.render(
            outlet=self.name,
            sections={each.section: SECTIONS[each.section] for each in every},
            published=published,
            heading=article.title if article else SECTIONS.get(section, "Najnovije"),
            article=article,
            listed=listed[:_LISTED],
            top=every[0],
            views=next(self._views),
        )
