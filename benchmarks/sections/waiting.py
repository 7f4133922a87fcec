"""What waiting costs: nothing for a page's own routine, and little once an app has said that it is done."""

import re
import time

import aci_sdk as aci
from tests.support.sites import Site
from tests.support.sockets import SocketServer

from ..bench import Timing
from ..report import table, verdict, within

COUNTER = "<button onclick='n.textContent++'>Count</button><p id=n>0</p><p id=o>-</p>"
ROUTINES = {
    "Nothing": "",
    "A clock": "setInterval(() => o.textContent = Date.now(), 250)",
    "A poll": "(function poll() { fetch('/price').then(() => setTimeout(poll, 250)) })()",
    "A long poll": "(function poll() { fetch('/longpoll').then(poll) })()",
    "A ticker over a WebSocket": "new WebSocket(SOCKET).onmessage = e => o.textContent = e.data",
}
SIGNS = {
    "`aria-busy`": ("o.ariaBusy = true", "o.ariaBusy = false"),
    "A class on the root": ("document.body.className = 'busy'", "document.body.className = ''"),
    "A progress bar": ("o.innerHTML = '<progress></progress>'", ""),
}
TRANSPORTS = {
    "fetch": "fetch('/query').then(done)",
    "WebSocket": "w.onmessage = e => e.data == 'result' && done(); w.send('query')",
}
_CLICKS = 20
_LONGEST_LAG = 100


def _routines(bench, site, socket):
    with aci.Computer() as computer:
        timings = dict.fromkeys(ROUTINES, Timing())
        for _ in range(bench.effort.rounds):
            for name, script in ROUTINES.items():
                page = computer.navigate(site.page(f"{COUNTER}<script>SOCKET = '{socket.url}'; {script}</script>"))
                for number in range(1, _CLICKS + 1):
                    began = time.perf_counter()
                    page = computer.click(page.find("button"))
                    took = (time.perf_counter() - began) * 1000
                    timings[name] += Timing((took,), not (f"text: {number}\n" in page.text and page.settled))
    base = timings["Nothing"]
    return [{"The page runs": name, "Click": timing, **within(timing, base, 1.05)} for name, timing in timings.items()]


def _signs(bench, site, socket):
    rows = []
    with aci.Computer() as computer:
        for sign, (up, down) in SIGNS.items():
            for transport, ask in TRANSPORTS.items():
                script = f"w = new WebSocket('{socket.url}'); done = () => {{ o.textContent = Date.now(); {down} }}"
                page = computer.navigate(
                    site.page(f'<button onclick="{up}; {ask}">Go</button><p id=o>-</p><script>{script}</script>')
                )
                lags = Timing()
                for _ in range(bench.effort.rounds):
                    began = time.time() * 1000
                    page = computer.click(page.find("button"))
                    now, done = time.time() * 1000, int(max(re.findall(r"\d{13}", page.text), default=0))
                    lags += Timing((now - done,), done < began)
                met = verdict(lags.median <= _LONGEST_LAG and not lags.stale)
                rows.append({"Sign": sign, "Over": transport, "From the sign to the return": lags, "At most 100": met})
    return rows


def waiting(bench):
    """Waiting for an app."""
    with Site("127.0.0.1") as site, SocketServer() as ticking, SocketServer() as answering:
        site.serve("/longpoll", delay=1.5)
        site.serve("/query", delay=0.5)
        ticking.replies["open"] = [entry for number in range(100) for entry in (f"price {number}", 0.25)]
        answering.replies["query"] = ["echo", 0.5, "result"]
        return f"{table(_routines(bench, site, ticking))}\n\n{table(_signs(bench, site, answering))}"
