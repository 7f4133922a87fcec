"""An operation, the app that it is done on, and how it is judged."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .steps import UPLOAD_NAME, UPLOAD_TEXT, Outcome, Step

INSTALLED = Path(__file__).parents[2] / "build/apps"
PAGES = Path(__file__).with_name("pages")
FILE = f"{UPLOAD_NAME}: {UPLOAD_TEXT}"
"""How an app reports the file of an upload."""
STORING_SECONDS = 5
"""How long an app gets to store a change. The page that a tool returned gets no such time."""
STEADY_SECONDS = 0.5


@dataclass(frozen=True)
class Operation:
    name: str
    steps: Sequence[Step] = ()
    """What follows the opening of `path`. The last is judged, or with none, the opening itself."""
    path: str = "/"
    stores: dict[str, Any] = field(default_factory=dict)
    """What must change in the app's data. All else must stay as it was."""
    shows: Sequence[str] = ()
    """Texts that the returned page must have, in this order."""
    hides: Sequence[str] = ()
    table: Mapping[str, Any] | None = None
    """Columns that exactly one of the returned tables must have."""
    fails: bool = False


class App(ABC):
    """An app and its operations. Each try at an operation is a visit, which has data of its own."""

    name: str
    operations: Sequence[Operation]
    initial: dict[str, Any]
    """What `state` gives before anything is changed."""
    ready: str
    """A text that tells a peer's set-up that the first page has loaded."""
    pause: float = 0.5
    """The seconds that a peer gets after each step of a set-up."""

    @abstractmethod
    def running(self, folder: Path) -> AbstractContextManager[None]:
        """Start the app with its files in `folder`, and stop it on leaving."""

    @abstractmethod
    def visit(self, visit: str, path: str) -> list[Step]:
        """Make a visit's data, and return the steps that open `path`."""

    @abstractmethod
    def state(self, visit: str) -> dict[str, Any]:
        """The app's own data for a visit."""


class LoggingApp(App):
    """An app of ours, which appends each change to `<visit>.jsonl` in its working folder."""

    url: str
    folder: Path

    def visit(self, visit: str, path: str) -> list[Step]:
        (self.folder / f"{visit}.jsonl").touch()
        return [Step("navigate", value=f"{self.url}{path}{'&' if '?' in path else '?'}visit={visit}")]

    def state(self, visit: str) -> dict[str, Any]:
        *whole_lines, _ = (self.folder / f"{visit}.jsonl").read_text().split("\n")
        return self.initial | {key: value for line in whole_lines for key, value in json.loads(line).items()}


def fault(app: App, visit: str, operation: Operation, outcome: Outcome) -> str | None:
    """Why the judged step was wrong, or None if it was right."""
    if outcome.error and not (operation.fails and outcome.error == "Failed"):
        return f"{outcome.error}: {outcome.message}"
    if operation.fails and not outcome.error:
        return "reported success"
    return _data_fault(app, visit, operation) or _page_fault(operation, outcome) or _table_fault(operation, outcome)


def _data_fault(app: App, visit: str, operation: Operation) -> str | None:
    expected = app.initial | operation.stores
    deadline = time.monotonic() + STORING_SECONDS
    while app.state(visit) != expected and time.monotonic() < deadline:
        time.sleep(0.2)
    time.sleep(STEADY_SECONDS)  # A value that is only passed through on the way to another does not count.
    state = app.state(visit)
    wrong = [key for key in expected | state if state.get(key) != expected.get(key)]
    return "; ".join(f"the app has {key}={state.get(key)!r}, not {expected.get(key)!r}" for key in wrong) or None


def _page_fault(operation: Operation, outcome: Outcome) -> str | None:
    page = rest = " ".join(outcome.page.split())
    for text in operation.shows:
        _, found, rest = rest.partition(text)
        if not found:
            return (
                f"the returned page has {text!r} out of order" if text in page else f"the returned page lacks {text!r}"
            )
    return next((f"the returned page still has {text!r}" for text in operation.hides if text in page), None)


def _table_fault(operation: Operation, outcome: Outcome) -> str | None:
    if operation.table is None:
        return None
    tables = outcome.tables or []
    matches = [table for table in tables if operation.table.keys() <= table.keys()]
    if len(matches) != 1:
        return f"{len(matches)} tables have the columns {list(operation.table)}: {[list(table) for table in tables]}"
    for column, values in operation.table.items():
        read = matches[0][column]
        if len(read) != len(values):
            return f"the table has {len(read)} rows, not {len(values)}"
        for row, (cell, value) in enumerate(zip(read, values, strict=True)):
            if cell != str(value):
                return f"row {row} of {column} is {cell!r}, not {str(value)!r}"
    return None
