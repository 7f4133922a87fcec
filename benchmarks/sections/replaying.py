"""What a replay's checks cost on a site that answers at once."""

import time
import warnings

import aci_sdk as aci

from ..bench import Timing
from ..report import table, within

_TURNS = 3


def _purchase(url):
    def agent(me, goal):
        page = me.navigate(url)
        me.type("Brook Kettle", into=page.find("searchbox"))
        page = me.click(me.click(page.find("button", "Go")).find("link", "Brook Kettle"))
        me.type("2", into=page.find("spinbutton"))
        page = me.click(me.click(page.find("button", "Add to cart")).find("link", "Checkout"))
        me.type("Buyer One", into=page.find("textbox", "Name"))
        me.type("5 Test Road", into=page.find("textbox", "Address"))
        me.select(page.find("combobox", "Delivery"), "Evening")
        return me.read(me.click(page.find("button", "Place order")).find("status"))

    return agent


def _price(url):
    def agent(me, goal):
        page = me.type("Brook Kettle\n", into=me.navigate(url).find("searchbox"))
        me.click(page.find("link", "Brook Kettle"))
        return me.read(text="$72.50")

    return agent


def _typing(url):
    def agent(me, goal):
        field = me.navigate(url).find("textbox", "Message")
        for number in range(20):
            me.type(f"{number} words", into=field)

    return agent


def _race(computer, agent, rounds, reset):
    options = {"ask": "irreversible", "approve": lambda question: True}
    with warnings.catch_warnings(action="ignore"):
        workflow = computer.run("Job", agent, **options).wait().to_workflow()
    starts = {
        "Run": lambda: computer.run("Job", agent, **options),
        "Replay": lambda: computer.replay(workflow, **options),
    }
    timings = dict.fromkeys(starts, Timing())
    for number in range(rounds * _TURNS):
        for name in sorted(starts, reverse=number % 2):
            reset()
            began = time.perf_counter()
            starts[name]().result()
            timings[name] += Timing(((time.perf_counter() - began) * 1000,))
    return {"Steps": len(workflow.spec.steps), **timings, **within(timings["Replay"], timings["Run"], 1.1)}


def replay(bench):
    """A replay beside the run that it repeats."""
    with aci.demo.shop() as shop, aci.Computer() as computer:
        jobs = {
            "Buy a kettle": _purchase(shop.url),
            "Look up a price": _price(shop.url),
            "Type in one field": _typing(bench.site.url("small")),
        }
        return table(
            [{"Job": name, **_race(computer, agent, bench.effort.rounds, shop.reset)} for name, agent in jobs.items()]
        )
