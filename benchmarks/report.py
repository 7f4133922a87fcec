"""Markdown tables, and verdicts on goals."""


def table(rows):
    """Each row maps a column's heading to its cell."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([str(row.get(column, "")) for column in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def verdict(met):
    return "met" if met else "UNMET"


def speed_up(ours, peer, **goals):
    """The cells that say how many times faster than a peer we are. A stale observation meets no goal."""
    ratio = peer.median / ours.median
    verdicts = {name: f"{goal}x {verdict(ratio >= goal and not ours.stale)}" for name, goal in goals.items()}
    return {"Times faster": f"{ratio:.2f}x", **verdicts}


def within(ours, base, limit):
    """The cells that say whether we take at most `limit` times as long as `base`."""
    if base is None:
        return {}
    ratio = ours.median / base.median
    return {"Ratio": f"{ratio:.2f}x", "At most": f"{limit}x {verdict(ratio <= limit and not ours.stale)}"}
