"""Steps inside a run: chosen by a plain function, or by a model that takes no time."""

from queue import SimpleQueue

import aci_sdk as aci

from .base import Contender, Seen

MOST_STEPS = 100_000


class InARun(Contender):
    """Hands each call to the run's agent, and waits until that is ready for the next."""

    ask = "irreversible"

    def __init__(self):
        self.calls, self.pages = SimpleQueue(), SimpleQueue()
        self.computer = aci.Computer()
        self.computer.run("Count", **self.driver(), ask=self.ask, approve=lambda _: True, max_steps=MOST_STEPS)
        self.pages.get(timeout=60)

    def driver(self):
        def agent(computer, goal):
            page = computer.observe()
            while True:
                name, arguments = self.turn(page)
                page = getattr(computer, name)(*arguments.values())

        return {"agent": agent}

    def turn(self, page):
        self.pages.put(page)
        return self.calls.get()

    def step(self, name, **arguments):
        self.calls.put((name, arguments))
        self.page = self.pages.get(timeout=60)
        return Seen(self.page.text, self.page.picture.data)

    def navigate(self, url):
        return self.step("navigate", url=url)

    def find(self, role, name):
        return self.page.find(role, name).ref

    def click(self, target):
        return self.step("click", ref=target)

    def close(self):
        self.computer.close()


class ThroughTheLoop(InARun):
    def driver(self):
        return {"model": aci.ScriptedModel([self.turn] * MOST_STEPS)}


class Asking(InARun):
    ask = "risky"
