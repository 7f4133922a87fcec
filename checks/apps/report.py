"""The table of scores, and the list of misses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Result:
    app: str
    operation: str
    tool: str
    applicable: bool = True
    fault: str | None = None
    page: str = ""

    def skipped(self) -> "Result":
        return replace(self, applicable=False)

    def judged(self, fault: str | None, page: str) -> "Result":
        return replace(self, fault=fault, page=page)

    def __str__(self) -> str:
        verdict = f"MISS, {self.fault}" if self.fault else "right" if self.applicable else "not applicable"
        return f"{self.tool}, {self.app}, {self.operation}: {verdict}"


def report(results: Sequence[Result]) -> str:
    tools = list(dict.fromkeys(result.tool for result in results))
    groups = {app: [r for r in results if r.app == app] for app in dict.fromkeys(result.app for result in results)}
    groups["All"] = list(results)
    if len(tools) > 1:
        lacking = {(result.app, result.operation) for result in results if not result.applicable}
        groups["Those that every tool has"] = [r for r in results if (r.app, r.operation) not in lacking]
    rows = [["App", *tools]]
    rows += [[name, *(_score(group, tool) for tool in tools)] for name, group in groups.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    table = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
    # Ours is the first tool, so this puts its misses next to the table.
    misses = [str(result) for tool in reversed(tools) for result in results if result.tool == tool and result.fault]
    return "\n".join(["", *misses, "", *table])


def _score(results: Sequence[Result], tool: str) -> str:
    tried = [result for result in results if result.tool == tool and result.applicable]
    return f"{sum(not result.fault for result in tried)} of {len(tried)}"
