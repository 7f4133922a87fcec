"""Streamlit: every result comes over a WebSocket, and its grids are drawn on a canvas."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..operations import FILE, INSTALLED, PAGES, LoggingApp, Operation
from ..processes import free_port, server
from ..steps import click, click_at, fill, keys, select, tables, upload

AMOUNTS = [n * 37 % 401 + 1 for n in range(200)]
REVIEW = "Kettles sold well.\nMugs did not."


def revenue(
    kept: Callable[[int], bool] = lambda n: True, *, times: int = 1, more: int = 0, unit: str = "EUR"
) -> list[str]:
    """The dashboard's summary of the orders whose number, from 0, is `kept`."""
    amounts = [amount for n, amount in enumerate(AMOUNTS) if kept(n)]
    return [f"Revenue is {(sum(amounts) + more) * times} {unit} from {len(amounts)} orders"]


OPERATIONS = [
    Operation("navigate to a dashboard", shows=revenue()),
    Operation(
        "select in a searchable list",
        [select("combobox", "Region", "East")],
        stores={"region": "East"},
        shows=revenue(lambda n: n % 4 == 2),
    ),
    Operation("select a missing option", [select("combobox", "Region", "Atlantis")], fails=True),
    Operation(
        "select several",
        [select("combobox", "Products", ["Kettle", "Teapot"])],
        stores={"products": ["Kettle", "Teapot"]},
        shows=revenue(lambda n: n % 3 != 1),
    ),
    Operation(
        "set a slider",
        [select("slider", "Least amount", 250)],
        stores={"least": 250},
        shows=revenue(lambda n: AMOUNTS[n] >= 250),
    ),
    Operation(
        "select in a radio group",
        [select("radiogroup", "Currency", "USD")],
        stores={"currency": "USD"},
        shows=revenue(unit="USD"),
    ),
    Operation(
        "tick a checkbox",
        [select("checkbox", "Even orders only", True)],
        stores={"even": True},
        shows=revenue(lambda n: n % 2 == 0),
    ),
    Operation("turn a switch on", [select("switch", "Add tax", True)], stores={"taxed": True}, shows=revenue(times=2)),
    Operation("upload", [upload("button", "Upload")], stores={"file": FILE}, shows=revenue(more=115)),
    Operation(
        "read a virtual grid on a canvas", [tables()], table={"Order": list(range(1000, 1200)), "Amount": AMOUNTS}
    ),
    Operation(
        "type several lines and save",
        [fill("textbox", "Review", REVIEW), click("button", "Save review")],
        path="/?view=targets",
        stores={"review": REVIEW},
        shows=["The review is saved"],
    ),
    Operation(
        "type in a cell's editor",
        [click_at(900, 274), keys("475\n")],
        path="/?view=targets",
        stores={"targets": [10, 475, 30]},
    ),
]


class Streamlit(LoggingApp):
    name = "streamlit"
    operations = OPERATIONS
    ready = "Revenue is"
    pause = 2.5

    def __init__(self) -> None:
        sidebar = {"region": "All", "products": [], "least": 0, "currency": "EUR", "even": False, "taxed": False}
        self.initial = sidebar | {"file": None, "targets": [10, 20, 30]}

    @contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        port = free_port()
        self.url, self.folder = f"http://127.0.0.1:{port}", folder
        command = [
            *(INSTALLED / "python/bin/streamlit", "run", PAGES / "streamlit_app.py"),
            *("--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"),
            *("--server.fileWatcherType=none", "--browser.gatherUsageStats=false"),
        ]
        with server(command, self.url, folder):
            yield
