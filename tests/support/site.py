"""A loopback web site whose pages a test sets and whose requests it reads back."""

import hashlib
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def page(*paragraphs, links=(), title="Vesti"):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    menu = "".join(f'<li><a href="{link}">dalje</a>' for link in links)
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title><body>{text}<ul>{menu}</ul>'


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    wait: float = 0.0


@dataclass
class Hit:
    method: str
    path: str
    headers: object
    body: bytes
    at: float
    status: int | None = None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.hit = Hit(self.command, self.path, self.headers, sent, time.monotonic())
        site.hits.append(self.hit)
        reply = site.pages.get(self.path) or site.fallback
        if callable(reply):
            reply = reply(self)
        if reply is not None:
            self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_OPTIONS = do_GET

    def _send(self, reply):
        time.sleep(reply.wait)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8", "ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        headers |= reply.headers
        fresh = reply.status == 200 and self.headers.get("If-None-Match", False) == headers["ETag"]
        self.hit.status, body = (304, b"") if fresh else (reply.status, body)
        self.send_response(self.hit.status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # killed crawlers reset their connections


class Site:
    """`pages` maps a path to HTML, a `Reply`, or a function of the request handler that returns one.

    A function that returns None has written the response itself. A header set to None is left out.
    """

    def __init__(self, host="127.0.0.1", tls=None):
        self.pages, self.hits, self.fallback = {}, [], Reply(status=404)
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def fetched(self):
        """How often each path was asked for, robots.txt aside."""
        return Counter(hit.path for hit in self.hits if hit.path != "/robots.txt")

    def close(self):
        self._server.shutdown()
        self._server.server_close()
