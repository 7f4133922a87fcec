"""What HTTP adds to a step."""

from ..report import table, within


def remote(bench):
    """A step through a gateway on loopback."""
    races = {page: bench.race(["aci", "aci-remote"], "click", page) for page in ("small", "medium", "large")}
    return table(
        [{"Page": page, **times, **within(times["aci-remote"], times["aci"], 1.5)} for page, times in races.items()]
    )
