"""Witnesses of what really happened, so that no check takes a provider's word."""

import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from string import Template
from urllib.parse import unquote

from aci_sdk.errors import ActionFailed


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise ActionFailed(otherwise)


class Witness:
    """What a page or a program has reported."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._reports: list[str] = []
        self._arrived = threading.Condition()

    def hear(self, report: str) -> None:
        with self._arrived:
            self._reports.append(report)
            self._arrived.notify_all()

    def saw(self, report: str) -> None:
        """Wait for a report, and use it up."""
        with self._arrived:
            came = self._arrived.wait_for(lambda: report in self._reports, self._patience)
            expect(came, f"The provider gave no error, but {report!r} never happened. Last seen: {self._reports[-4:]}")
            self._reports.remove(report)


class _Handler(BaseHTTPRequestHandler):
    server: "Site"

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Requests stay out of the table."""

    def do_GET(self) -> None:
        site, (path, _, query) = self.server, self.path.partition("?")
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        if path == "/file":
            self.send_header("Content-Disposition", "attachment; filename=conformance.txt")
        self.end_headers()
        if path == "/report":
            site.witness.hear(unquote(query).removeprefix(f"{site.token} "))
        else:
            self.wfile.write((query if path == "/file" else site.page).encode())


class Site(ThreadingHTTPServer):
    """A page on loopback that reports its events. Its token and colour are new each time, so neither can be guessed."""

    def __init__(self, patience: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.witness = Witness(patience)
        self.token = secrets.token_hex(4)
        self.colour = tuple(40 + secrets.randbelow(160) for _ in "rgb")
        template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
        self.page = template.substitute(token=self.token, colour=",".join(map(str, self.colour)))
        threading.Thread(target=self.serve_forever, args=(0.01,), name="aci-conformance", daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
