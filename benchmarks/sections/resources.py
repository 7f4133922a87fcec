"""Processor time and memory, of Python, of Playwright's driver and of the browser."""

import time

from ..report import table, verdict

IDLE_PERCENT = 2
"""The system counts in ticks of 10 ms, so a short watch can't tell less than this from none."""
FLAT_GROWTH = 0.1
STEPS_A_PAGE = 50


def cpu_seconds(process):
    times = process.cpu_times()
    return times.user + times.system


def megabytes(process):
    return process.memory_full_info().uss / 1e6


def idle(bench):
    """Idle CPU with a page open, in percent of one core."""
    workers = {name: bench.worker(name) for name in bench.among("aci", "playwright")}
    for name, worker in workers.items():
        worker.call("open", url=bench.site.url("small"))
        bench.turn(name, "click")
    time.sleep(bench.effort.idle_seconds / 2)  # the browser is still collecting the page before
    before = {name: worker.total(cpu_seconds) for name, worker in workers.items()}
    time.sleep(bench.effort.idle_seconds)
    rows = []
    for name, worker in workers.items():
        spent = {part: max(0, total - before[name][part]) for part, total in worker.total(cpu_seconds).items()}
        percents = {part: round(100 * seconds / bench.effort.idle_seconds, 1) for part, seconds in spent.items()}
        goal = {"At most": f"{IDLE_PERCENT}% {verdict(sum(percents.values()) <= IDLE_PERCENT)}"}
        rows.append({"Contender": name, **percents, **(goal if name == "aci" else {})})
    return table(rows)


def long_life(bench):
    """Private memory in MB over one computer's long run of clicks and page loads."""
    worker, steps = bench.worker("aci"), bench.effort.soak_steps // 2
    readings, rows, done = [], [], 0
    for mark in sorted({-(-steps * tenth // 10) for tenth in range(1, 11)}):
        while done < mark:
            if done % STEPS_A_PAGE == 0:
                worker.call("open", url=f"{bench.site.url('small')}?{done}")
            count = min(mark - done, STEPS_A_PAGE - done % STEPS_A_PAGE)
            timing = bench.turn("aci", "click", count=count)
            done += count
        readings.append(worker.total(megabytes))
        rows.append({"Steps": done, **{part: f"{size:.1f}" for part, size in readings[-1].items()}, "Step": timing})
    # Heaps and caches fill during the first steps, so growth is counted from a later reading.
    warm = len(readings) // 5
    growth = {part: size / readings[warm][part] - 1 for part, size in readings[-1].items() if size}
    cells = {part: f"{share:+.1%} {verdict(share <= FLAT_GROWTH)}" for part, share in growth.items()}
    return table([*rows, {"Steps": f"Growth since {rows[warm]['Steps']}, at most {FLAT_GROWTH:.0%}", **cells}])
