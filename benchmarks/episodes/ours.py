"""`aci.evaluate` at its defaults."""

import time

import aci_sdk as aci

from .script import Control, agent


class Screen:
    def __init__(self, computer):
        self._computer = computer
        self.click = computer.click

    def controls(self):
        return [Control(ref.role, ref.name, ref) for ref in self._computer.observe().refs]

    def type(self, handle, text):
        self._computer.type(text, into=handle)


def scripted(computer, goal):
    agent(Screen(computer), goal)


def play(task, seeds, concurrency=1):
    suite = aci.suites.miniwob(task)
    aci.evaluate(scripted, suite, progress=False)
    started = time.perf_counter()
    episodes = aci.evaluate(scripted, suite, repeats=seeds, concurrency=concurrency, progress=False).to_frame()
    return time.perf_counter() - started, [(task, row.seed, row.goal, row.score) for row in episodes.itertuples()]
