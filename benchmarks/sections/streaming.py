"""Many readers of one run's stream."""

import asyncio
import shlex
import tempfile
import time
import zlib
from pathlib import Path

import httpx
import psutil

from ..contenders.base import OFFLINE
from ..report import table, verdict

EVENTS = 10_000
KINDS = {"steady": 140, "slow": 20, "stalled": 10, "dropped": 30}
STEPS_A_SCREENSHOT = 50
BYTES_A_CONNECTION = 100_000
MOST_GROWTH_MB = 100


async def read(http, run_id, kind, ended):
    """A checksum of every whole frame in the order that it came, and how many connections that took."""
    checksum, headers, connections = 0, {}, 0
    while True:
        connections, rest, size = connections + 1, b"", 0
        async with http.stream("GET", f"/api/aci/stream/{run_id}", headers=headers) as response:
            response.raise_for_status()
            await (ended.wait() if kind == "stalled" else asyncio.sleep(0))
            async for chunk in response.aiter_raw():
                whole, gap, rest = (rest + chunk).rpartition(b"\n\n")
                if whole := (whole + gap).replace(b": keep-alive\n\n", b""):
                    checksum, size = zlib.crc32(whole, checksum), size + len(whole)
                    id, data = whole[:-2].rpartition(b"\n\n")[2].split(b"\n")
                    headers = {"Last-Event-ID": id[4:].decode()}
                    if data.startswith(b'data: {"type":"done"'):
                        return checksum, connections
                if kind == "dropped" and size > BYTES_A_CONNECTION:
                    break
                await asyncio.sleep(0.5 if kind == "slow" and not ended.is_set() else 0)


def act(me):
    seen = 0
    with me:
        while seen < EVENTS:
            me.observe()
            for _ in range(STEPS_A_SCREENSHOT - 1):
                me.read()
            seen = me.run.events(seen)[-1].sequence
    return seen


async def follow(gateway, me):
    server, ended = psutil.Process(gateway.process.pid), asyncio.Event()
    sizes = [server.memory_info().rss]
    options = {"headers": gateway.http.headers, "timeout": None, "limits": httpx.Limits(max_connections=None)}
    async with httpx.AsyncClient(base_url=gateway.url, trust_env=False, **options) as http:
        reading = asyncio.gather(*(read(http, me.run.id, kind, ended) for kind, n in KINDS.items() for _ in range(n)))
        acting = asyncio.ensure_future(asyncio.to_thread(act, me))
        acting.add_done_callback(lambda _: ended.set())
        while not (await asyncio.wait([reading], timeout=0.05))[0]:
            sizes.append(server.memory_info().rss)
        return await acting, reading.result(), sizes


def readers(bench):
    """Readers of a live run's stream, some slow and some dropped, and the gateway's resident memory in MB."""
    import aci_sdk as aci
    from tests.support.gateway import Served

    env = {"ACI_BROWSER_ARGS": shlex.quote(OFFLINE)}
    with tempfile.TemporaryDirectory() as home, Served(Path(home), "--max-rate", 100_000, env=env) as gateway:
        with aci.Gateway(gateway.url, gateway.token).computer() as computer:
            computer.navigate(bench.site.url("small"))
            me, began = computer.as_agent("Read the page again and again"), time.monotonic()
            events, results, sizes = asyncio.run(follow(gateway, me))
            seconds = time.monotonic() - began
        whole = gateway.http.get(f"/api/aci/stream/{me.run.id}").content
    exact, growth = sum(checksum == zlib.crc32(whole) for checksum, _ in results), (max(sizes) - sizes[0]) / 1e6
    row = {
        "Events": f"{events:,}",
        "Frames": f"{whole.count(b'data: '):,} ({len(whole) / 1e6:.1f} MB)",
        "Connections": sum(connections for _, connections in results),
        "Readers with every frame once": f"{exact} of {len(results)} {verdict(exact == len(results))}",
        "Seconds": f"{seconds:.0f}",
        "Memory before": f"{sizes[0] / 1e6:.0f}",
        f"Peak growth, at most {MOST_GROWTH_MB}": f"{growth:.0f} {verdict(growth <= MOST_GROWTH_MB)}",
    }
    return table([row])
