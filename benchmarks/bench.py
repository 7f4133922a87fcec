"""One run of the benchmark: its site, its workers, and the rounds in which they take turns."""

import statistics
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .contenders import CONTENDERS
from .process import Worker
from .site import Site


@dataclass(frozen=True)
class Effort:
    rounds: int
    turn_seconds: float
    """A turn repeats its task for this long, and does it at least once."""
    idle_seconds: float
    soak_steps: int


FULL = Effort(rounds=5, turn_seconds=0.2, idle_seconds=3, soak_steps=10_000)
QUICK = Effort(rounds=2, turn_seconds=0.1, idle_seconds=1, soak_steps=1000)


@dataclass(frozen=True)
class Timing:
    samples: tuple[float, ...] = ()
    stale: int = 0
    """How many of the observations did not show their action's effect."""

    @property
    def median(self):
        return statistics.median(self.samples)

    def __add__(self, other):
        return Timing(self.samples + other.samples, self.stale + other.stale)

    def __str__(self):
        return f"{self.median:,.1f} ({len(self.samples)}{f', {self.stale} STALE' if self.stale else ''})"


class Bench(ExitStack):
    def __init__(self, browser, docs, effort, without):
        super().__init__()
        self.effort = effort
        self.stale = set()
        self.site = self.enter_context(Site(docs))
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="aci-bench-")))
        self._browser = browser
        self._without = without
        self._workers = {}

    def among(self, *names):
        return [name for name in names if name not in self._without]

    def spawn(self, name):
        """A new process for a contender, which the caller closes."""
        return Worker(name, self._browser, self.scratch)

    def worker(self, name):
        """The process that a contender keeps from section to section."""
        if name not in self._workers:
            self._workers[name] = self.enter_context(self.spawn(name))
        return self._workers[name]

    def turns(self, names):
        """The order rotates, so that nobody always follows the same contender. Slow ones sit out most rounds."""
        for number in range(self.effort.rounds):
            first = number % len(names)
            yield from (name for name in names[first:] + names[:first] if not CONTENDERS[name].slow or number % 3 == 0)

    def turn(self, name, task, **limits):
        """Have a contender repeat one of `tasks.TASKS` on the page that it has open."""
        reply = self.worker(name).call("repeat", task=task, **(limits or {"seconds": self.effort.turn_seconds}))
        if reply["stale"] and CONTENDERS[name].ours:
            self.stale.add(f"{name}: {task}")
        return Timing(tuple(reply["samples"]), reply["stale"])

    def race(self, names, task, page):
        """Each contender's `Timing` for a task on a page."""
        timings = dict.fromkeys(self.among(*names), Timing())
        for name in timings:
            self.worker(name).call("open", url=self.site.url(page))
            if not CONTENDERS[name].slow:
                self.worker(name).call("warm_up", task=task)
        for name in self.turns(list(timings)):
            timings[name] += self.turn(name, task)
        return timings
