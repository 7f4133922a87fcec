"""The time to get a browser, and to get another."""

import time

from ..bench import Timing
from ..report import table, within


def cold(bench):
    """Cold start: from a new process to its first observation."""
    timings = dict.fromkeys(bench.among("aci", "playwright"), Timing())
    url = bench.site.url("small")
    for name in bench.turns(list(timings)):
        started = time.perf_counter()
        with bench.spawn(name) as worker:
            worker.call("open", url=url)
            timings[name] += Timing(((time.perf_counter() - started) * 1000,))
    return table([timings | within(timings["aci"], timings.get("playwright"), 1.25)])


def second(bench):
    """A second `Computer()`, against a bare new context and page."""
    timings = bench.race(["aci", "playwright"], "another", "small")
    return table([timings | within(timings["aci"], timings.get("playwright"), 2)])
