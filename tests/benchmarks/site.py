"""The pages, served on loopback: a small form, and two from Python's manual with their styles and scripts."""

import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DOCS = Path("/usr/share/doc/python3.11/html")
PAGES = Path(__file__).with_name("pages")
MANUAL = {"medium": ("json", 1), "large": ("stdtypes", 1), "huge": ("stdtypes", 10)}
"""The page of the manual, and how many times its body is repeated."""


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *args):
        pass

    def do_GET(self):
        if not (page := self.server.pages.get(self.path.partition("?")[0])):
            super().do_GET()
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, docs):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=docs))
        self.pages = {}
        self._docs = docs
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def url(self, name):
        path = f"/library/bench-{name}.html"
        if path not in self.pages:
            self.pages[path] = self._build(name)
        return f"http://127.0.0.1:{self.server_port}{path}"

    def _build(self, name):
        source, times = PAGES / f"{name}.html", 1
        if name in MANUAL:
            stem, times = MANUAL[name]
            source = self._docs / "library" / f"{stem}.html"
            if not source.exists():
                sys.exit(f"There is no {source}. Run `sudo apt-get install python3.11-doc`, or pass --docs FOLDER.")
        head, _, rest = source.read_bytes().partition(b"<body>")
        body, _, tail = rest.rpartition(b"</body>")
        return b"".join([head, b"<body>", (PAGES / "bar.html").read_bytes(), body * times, b"</body>", tail])

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
