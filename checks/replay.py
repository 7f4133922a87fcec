"""Replay one recording on seeded redesigns of the shop: `python -m checks.replay FIRST_SEED COUNT`."""

import random
import sys
import tempfile
from typing import NamedTuple

import aci_sdk as aci
from aci_sdk.demo.pages import DELIVERY
from tests.support.probes import eventually, in_page
from tests.workflows.redesigns import ChangingShop

RECORDED = {"item": "Brook Kettle", "quantity": 2, "name": "Buyer One", "address": "5 Test Road", "delivery": "Evening"}


class Verdict(NamedTuple):
    solvable: bool
    solved: bool
    wrong: list
    error: str | None


def record_purchase(computer, shop):
    with computer.record("Buy Brook Kettle") as run:
        page = computer.navigate(shop.url)
        computer.type("Brook Kettle", into=page.find("searchbox"))
        page = computer.click(computer.click(page.find("button", "Go")).find("link", "Brook Kettle"))
        computer.type("2", into=page.find("spinbutton"))
        page = computer.click(computer.click(page.find("button", "Add to cart")).find("link", "Checkout"))
        computer.type("Buyer One", into=page.find("textbox", "Name"))
        computer.type("5 Test Road", into=page.find("textbox", "Address"))
        computer.select(page.find("combobox", "Delivery"), "Evening")
        computer.read(computer.click(page.find("button", "Place order")).find("status"))
    return run.to_workflow(inputs=RECORDED)


def _oracle(computer, shop, plan):
    """Follow the plan by the hidden ids."""
    computer.navigate(shop.url)
    for id, value in plan.items():
        control = f"document.querySelector('[data-oracle=\"{id}\"]')"
        if not in_page(computer, f"!!{control}"):
            return
        url = in_page(computer, "location.href")
        in_page(
            computer,
            f"void setTimeout(() => {control}.click())" if value is None else f"{control}.value = {str(value)!r}",
        )
        if value is None:
            eventually(lambda url=url: computer.observe("accessibility").url != url)


def judge(computer, shop, workflow, seed):
    chance = random.Random(f"inputs {seed}")
    product = chance.choice(shop.products)
    given = {
        "item": product.name,
        "quantity": chance.randint(1, 3),
        "name": f"Buyer {seed}",
        "address": f"{seed} Other Lane",
        "delivery": chance.choice(DELIVERY),
    }
    plan = {
        "search": product.name,
        "go": None,
        f"/products/{product.id}": None,
        "quantity": given["quantity"],
        "add": None,
        "checkout": None,
    }
    plan |= {key: given[key] for key in ("name", "address", "delivery")} | {"order": None}

    def ordered():
        orders = [([item.name for item in o.items], o.name, o.address, o.delivery) for o in shop.orders]
        return orders == [([product.name] * given["quantity"], given["name"], given["address"], given["delivery"])]

    shop.redesign(seed)
    _oracle(computer, shop, plan)
    solvable = ordered()
    shop.redesign(seed)
    computer.navigate(shop.url)
    in_page(computer, "sessionStorage.clear()")
    run = computer.replay(workflow, given, ask="irreversible", approve=lambda question: True, patience=0.3).wait()
    operated = list(dict.fromkeys(in_page(computer, "sessionStorage.operated ?? ''").split(",")[:-1]))
    wrong = [id for id in operated if id not in plan]
    return Verdict(
        solvable, run.state == "completed" and ordered() and given["address"] in run.answer, wrong, run.error
    )


def main(first, count):
    with tempfile.TemporaryDirectory() as home, aci.Computer(home=home) as computer, ChangingShop() as shop:
        workflow, verdicts = record_purchase(computer, shop), []
        for seed in range(first, first + count):
            verdicts.append(verdict := judge(computer, shop, workflow, seed))
            if verdict.wrong or verdict.solvable != verdict.solved:
                print(seed, verdict, flush=True)
    solvable, solved = sum(v.solvable for v in verdicts), sum(v.solvable and v.solved for v in verdicts)
    wrong = sum(bool(v.wrong) for v in verdicts)
    print(f"{count} redesigns, {solvable} solvable, {solved} replayed, {wrong} with a wrong element")
    return wrong > 0 or solved < 0.95 * solvable


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
