"""What the model loop adds to a step."""

from ..report import table, within


def loop(bench):
    """The model loop: a click by an instant model, against one by a function agent."""
    rows = []
    for page in ("small", "medium"):
        timings = bench.race(["aci-function", "aci-model"], "click", page)
        rows.append({"Page": page, **timings, **within(timings["aci-model"], timings["aci-function"], 1.1)})
    return table(rows)
