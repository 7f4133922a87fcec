"""What each way of calling us adds, on pages that nothing was tuned on."""

from ..report import table

INTERFACES = {
    "`Computer`": "aci",
    "`AsyncComputer`": "aci-async",
    "A function agent": "aci-function",
    "The same, approved by a callback": "aci-asking",
    "The model loop": "aci-model",
    "`Gateway.computer()`": "aci-remote",
    "`aci mcp`": "aci-mcp",
    "`aci run`": "aci-run",
    "The `computer` tool": "aci-capability",
    "HTTP toolset route": "aci-toolset",
    "HTTP `/mouse`, `/screenshot`": "aci-mouse",
}


def interfaces(bench):
    """A step through each interface."""
    races = {page: bench.race(INTERFACES.values(), "click", page) for page in ("small", "index", "grid", "fields")}
    rows = [{"Interface": title} | {page: races[page][name] for page in races} for title, name in INTERFACES.items()]
    return table(rows)
