"""The SOCKS5 proxy behind `strict_sites`. Unlike interception, it also sees WebSockets and prefetches."""

import asyncio
import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

_GRANTED, _REFUSED = b"\x05\x00\x00\x01" + bytes(6), b"\x05\x02\x00\x01" + bytes(6)


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(b"\x05\x00")
    kind = (await reader.readexactly(4))[3]
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    else:
        host = str(ipaddress.ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return host.strip("[]"), int.from_bytes(await reader.readexactly(2))


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
    sink.close()


class Tunnel:
    def __init__(self, permits: Callable[[str], Awaitable[bool]]) -> None:
        self._permits = permits
        self._open: dict[asyncio.StreamWriter, str] = {}

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        try:
            yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()
            for writer in self._open:
                writer.close()

    async def recheck(self) -> None:
        """The list has changed, and the browser keeps connections open."""
        for writer, url in list(self._open.items()):
            if not await self._permits(url):
                writer.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, EOFError, ValueError):
                host, port = await _destination(reader, writer)
                url = self._open[writer] = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
                if await self._permits(url):
                    far_reader, far_writer = await asyncio.open_connection(host, port)
                    writer.write(_GRANTED)
                    await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
                else:
                    writer.write(_REFUSED)
        finally:
            self._open.pop(writer, None)
            writer.close()
