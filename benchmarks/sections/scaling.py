"""What big pages cost."""

from ..report import table, verdict, within


def size(bench):
    """Characters in the default observation of the large page."""
    url = bench.site.url("large")
    lengths = {name: bench.worker(name).call("open", url=url) for name in bench.among("aci", "playwright")}
    cells = {name: f"{length:,}" for name, length in lengths.items()}
    return table([cells | {"Under": f"8,000 {verdict(lengths['aci'] < 8000)}"}])


def scale(bench):
    """Our time on a page ten times the large one."""
    rows = {"click": {"Task": "Step"}, "observe_page": {"Task": 'observe(scope="page")'}}
    for page in ("large", "huge"):
        bench.worker("aci").call("open", url=bench.site.url(page))
        # Loading takes seconds, so both tasks share one load.
        rows["click"][page] = bench.turn("aci", "click", count=bench.effort.rounds + 1)
        rows["observe_page"][page] = bench.turn("aci", "observe_page", count=(bench.effort.rounds + 1) // 2)
    return table([row | within(row["huge"], row["large"], 10) for row in rows.values()])
