"""Loopback servers that push: a WebSocket, and responses that come in pieces."""

import threading
import time
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


def play(script, send):
    """A number in the script is a pause, and anything else is sent."""
    for entry in script:
        time.sleep(entry) if isinstance(entry, int | float) else send(entry)


class SocketServer:
    """Answers a message with the script that `replies` has for it. The one for "open" is played on connecting."""

    def __init__(self):
        self.replies, self.heard, self._connections = {}, [], []
        self._server = serve(self._handle, "127.0.0.1", 0)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/live"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def push(self, message):
        self._connections[-1].send(message)

    def _handle(self, connection):
        self._connections.append(connection)

        def answer(message):
            with suppress(ConnectionClosed):
                play(self.replies.get(message, ()), connection.send)

        threading.Thread(target=answer, args=("open",), daemon=True).start()
        with suppress(ConnectionClosed):
            for message in connection:
                self.heard.append(message)
                threading.Thread(target=answer, args=(message,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.socket.close()
