"""The soak: many computers, one after another, in a process that stays up."""

import gc
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

import aci_sdk as aci
from tests.support.gateway import Served

from ..report import table, verdict

STEPS_A_COMPUTER = 50
AT_ONCE = 4
FLAT_GROWTH = 0.1


def _work(computer, url, steps):
    page = computer.navigate(url)
    button, field = page.find("button", "Count"), page.find("textbox", "Message")
    for number in range(1, steps):
        page = computer.click(button) if number % 3 else computer.type(f"{number} words", into=field)
    assert f"Clicked {sum(number % 3 > 0 for number in range(1, steps))} times" in page.text


def _live_and_die(start, url, number):
    """Half of the steps are direct, and half are in a run that asks. One computer in four is dropped, not closed."""
    computer, half = start(), STEPS_A_COMPUTER // 2
    _work(computer, f"{url}?{number}", half)
    computer.run("Count", lambda me, _: _work(me, url, half), approve=lambda _: True).result()
    if number % 4:
        computer.close()


def _reading():
    gc.collect()
    time.sleep(2)  # for dropped computers to close, and their renderers to exit
    python = psutil.Process()
    family = [python, *python.children(recursive=True)]
    found = dict.fromkeys(("Python, MB", "Gateway, MB", "Drivers, MB", "Browsers, MB", "Processes", "Open files"), 0)
    for process in family:
        with suppress(psutil.NoSuchProcess):
            words = process.cmdline()
            part = "Gateway" if "serve" in words else "Drivers" if "run-driver" in words else "Browsers"
            found[f"{'Python' if process is python else part}, MB"] += process.memory_full_info().uss / 1e6
            found["Open files"] += process.num_fds()
            found["Processes"] += 1
    return found | {"Python's threads": threading.active_count(), "Python's objects": len(gc.get_objects())}


def soak(bench):
    """Private memory, processes and open files over many computers, a quarter of them on a gateway."""
    url, tenth = bench.site.url("small"), -(-bench.effort.soak_steps // STEPS_A_COMPUTER // 10)
    readings = []
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        served = stack.enter_context(Served(home / "gateway", "--max-computers", 100))
        gateway = aci.Gateway(served.url, token=served.token)

        def one(number):
            remote = number % 4 == number // 4 % 4
            _live_and_die(gateway.computer if remote else lambda: aci.Computer(home=home), url, number)

        pool = stack.enter_context(ThreadPoolExecutor(AT_ONCE))
        for first in range(0, 10 * tenth, tenth):
            list(pool.map(one, range(first, first + tenth)))
            readings.append(_reading())
    rows = [
        {"Computers": tenth * count, "Steps": f"{tenth * count * STEPS_A_COMPUTER:,}"}
        | {name: f"{value:,.0f}" for name, value in reading.items()}
        for count, reading in enumerate(readings, 1)
    ]
    # Heaps and caches fill at first, and garbage collectors make single readings jump.
    early, late = readings[2:5], readings[-3:]
    growth = {
        name: statistics.median(r[name] for r in late) / statistics.median(r[name] for r in early) - 1
        for name in readings[0]
    }
    cells = {name: f"{share:+.1%} {verdict(share <= FLAT_GROWTH)}" for name, share in growth.items()}
    return table([*rows, {"Computers": f"Growth, at most {FLAT_GROWTH:.0%}", **cells}])
