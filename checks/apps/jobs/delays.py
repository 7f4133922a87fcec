"""A loopback proxy that holds up an app's requests and WebSocket messages, as a busy server would."""

import random
import re
import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

_REQUEST = re.compile(rb"[A-Z]+ (/\S*) HTTP/1\.1\r\n")
_NO_WORK = re.compile(rb"/(static|static-files|assets|avatars?)/|\.(css|js|ico|svg|png|json)\b|/health|/host-config")
_SOCKET_MESSAGE = (0x81, 0x82)


def _pass_on(source: socket.socket, target: socket.socket, proxy: "DelayingProxy | None") -> None:
    is_socket = False
    with suppress(OSError):
        while data := source.recv(65536):
            request = _REQUEST.match(data)
            if proxy and (data[0] in _SOCKET_MESSAGE if is_socket else request and not _NO_WORK.search(request[1])):
                time.sleep(proxy.chance.uniform(0, proxy.longest))
            is_socket |= bool(request) and b"upgrade: websocket" in data.lower()
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


class _Connection(socketserver.BaseRequestHandler):
    server: "DelayingProxy"

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.app_port)) as app:
            for end in (app, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=_pass_on, args=(self.request, app, self.server), daemon=True).start()
            _pass_on(app, self.request, None)


class DelayingProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, app_url: str, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.app_port = urlsplit(app_url).port or 80
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.chance = random.Random(seed)
        self.longest = 0.0
        """Each delay is up to this many seconds."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
