"""A loopback web server that serves what a test gives it, and remembers what it was asked."""

import threading
import time
from contextlib import suppress
from http.server import ThreadingHTTPServer
from typing import NamedTuple

from aci_sdk.loopback import QuietHandler
from tests.support.sockets import play


class Hit(NamedTuple):
    method: str
    path: str
    body: str
    headers: dict


class Handler(QuietHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        if self.path != "/favicon.ico":
            self.server.hits.append(Hit(self.command, self.path, body, dict(self.headers)))
        content, status, headers, delay = self.server.routes.get(self.path.split("?")[0], self.server.default)
        content = content(body) if callable(content) else content
        content = content.encode() if isinstance(content, str) else content
        time.sleep(delay)
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        if isinstance(content, bytes):
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)
            return
        self.send_header("Connection", "close")
        self.end_headers()
        with suppress(OSError):
            play(content, lambda piece: self.wfile.write(piece.encode()))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"{host}:{self.server_port}"
        self.url = f"http://{self.host}"
        self.routes = {}
        self.default = (b"ok", 200, {}, 0)
        self.hits = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, content="", *, status=200, headers=None, delay=0):
        """`content` may be a function of the request's body, or a script of pieces and pauses to stream."""
        self.routes[path] = (content, status, headers or {}, delay)
        return self.url + path

    def page(self, html, path=None, **options):
        return self.serve(path or f"/page{len(self.routes)}", f"<!doctype html>{html}", **options)

    def count(self, path):
        return sum(hit.path.split("?")[0] == path for hit in self.hits)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
