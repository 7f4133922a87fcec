"""The time of an action with the observation that follows it."""

from ..report import speed_up, table, within

OURS = ("aci", "aci+observe")
GOALS = {
    "playwright": {"small": (1.5, 2), "medium": (3.5, 5), "large": (7, 15)},
    "browser-use": {"small": (15, 30), "medium": (15, 30), "large": (15, 30)},
}
"""The speed-ups that we must reach and that we aim for."""
ACTIONS = (
    ("Type 200 characters", "type_text", "small"),
    ("Scroll", "scroll", "medium"),
    ("Navigate", "navigate", "small"),
    ("Navigate", "navigate", "medium"),
)


def steps(bench):
    """A step: click, settle, observe."""
    races = {
        page: bench.race([*OURS, "aci+guards", *GOALS, "floor"], "click", page) for page in ("small", "medium", "large")
    }
    ratios = [
        {
            "Ours": ours,
            "Against": peer,
            "Page": page,
            **speed_up(races[page][ours], races[page][peer], Must=must, Aim=aim),
        }
        for ours in OURS
        for peer in bench.among(*GOALS)
        for page, (must, aim) in GOALS[peer].items()
    ]
    times = [{"Page": page, **timings} for page, timings in races.items()]
    guards = [
        {"With guards, against without": page, **within(timings["aci+guards"], timings["aci"], 1.1)}
        for page, timings in races.items()
    ]
    return "\n\n".join(table(rows) for rows in (times, ratios, guards) if rows)


def actions(bench):
    """Other actions, each then observed."""
    rows = []
    for label, task, page in ACTIONS:
        timings = bench.race(["aci", "playwright", "floor"], task, page)
        ratio = speed_up(timings["aci"], timings["playwright"], Goal=2) if "playwright" in timings else {}
        rows.append({"Action": label, "Page": page, **timings, **ratio})
    return table(rows)


def baseline(bench):
    """This checkout against another, whose `src` folder `ACI_BASELINE` names."""
    steps = [("Click", "click", page) for page in ("small", "medium", "large")]
    rows = []
    for label, task, page in (*steps, *ACTIONS):
        timings = bench.race(["aci", "aci-baseline"], task, page)
        rows.append({"Action": label, "Page": page, **timings, **within(*timings.values(), 1.05)})
    return table(rows)
