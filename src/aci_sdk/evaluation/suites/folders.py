"""Serving a folder of pages on loopback."""

from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

from aci_sdk.loopback import LoopbackServer, QuietHandler


class _Handler(QuietHandler, SimpleHTTPRequestHandler):
    pass


class FolderServer(LoopbackServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(partial(_Handler, directory=str(folder)))
