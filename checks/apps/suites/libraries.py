"""A page of controls for each component library. They hold the same order form, and so share their operations."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..operations import FILE, INSTALLED, PAGES, LoggingApp, Operation
from ..processes import free_port, server
from ..steps import click, fill, keys, select, tables, upload

NOTES = "Ring twice.\n\n- Gate code 4711\n- Café 🚀"


def parcels(count: int, *, by_weight: bool = False) -> dict[str, list[object]]:
    """The rows of `parcels` in pages/backend.js."""
    rows = [(f"P-{1000 + n}", n * 37 % 401 + 1) for n in range(count)]
    if by_weight:
        rows.sort(key=lambda row: row[1])
    return {"Parcel": [row[0] for row in rows], "Weight": [row[1] for row in rows]}


LOAD = Operation("navigate to a page that fetches", shows=["Signed in as Dana"])
LIST = Operation("select in a list", [select("combobox", "Country", "Portugal")], stores={"country": "Portugal"})
LONG_LIST = Operation("select in a long list", [select("combobox", "City", "Porto")], stores={"city": "Porto"})
SEARCHABLE = Operation("select in a searchable list", LONG_LIST.steps, stores=LONG_LIST.stores)
MISSING = Operation("select a missing option", [select("combobox", "City", "Atlantis")], fails=True)
MULTIPLE = Operation(
    "select several", [select("combobox", "Extras", ["Cable", "Strap"])], stores={"extras": ["Cable", "Strap"]}
)
RADIO_GROUP = Operation(
    "select in a radio group", [select("radiogroup", "Shipping", "Express")], stores={"shipping": "Express"}
)
SWITCH = Operation("turn a switch on", [select("switch", "Gift wrap", True)], stores={"gift": True})
CHECKBOX = Operation("clear a checkbox", [select("checkbox", "Insured", False)], stores={"insured": False})
SLIDER = Operation("set a slider", [select("slider", "Budget", 65)], stores={"budget": 65})
LINES = Operation("type several lines", [fill("textbox", "Notes", NOTES)], stores={"notes": NOTES})
UPLOAD = Operation("upload", [upload("button", "Attach file")], stores={"file": FILE})
SEARCH = Operation("type in a debounced search", [fill("textbox", "Product", "lamp")], shows=["7 products match lamp"])
CELL = Operation(
    "type in a cell's editor", [click("gridcell", "Shelf 2"), keys("Fragile\n")], stores={"remark": "P-1002: Fragile"}
)
CONTROLS = [LIST, MISSING, RADIO_GROUP, CHECKBOX, SLIDER]
SORT = click("columnheader", "Weight")
# Vuetify gives its switch the role of a checkbox.
CHECKBOX_SWITCH = Operation(SWITCH.name, [select("checkbox", "Gift wrap", True)], stores=SWITCH.stores)


def quote(transport: str) -> Operation:
    return Operation(f"a result by {transport}", [click("button", "Get quote")], shows=["Your quote is 482 euros"])


def sort(count: int) -> Operation:
    first = list(map(str, parcels(count, by_weight=True)["Parcel"][:4]))
    return Operation("sort a grid", [SORT], shows=first)


def read(kind: str, count: int, *, by_weight: bool = False) -> Operation:
    steps = [SORT, tables()] if by_weight else [tables()]
    return Operation(f"read a {kind} grid", steps, table=parcels(count, by_weight=by_weight))


class Library(LoggingApp):
    """A page that esbuild bundles from `source` and the packages in `modules`. It may import "backend.js"."""

    ready = "Get quote"
    pause = 1

    def __init__(
        self, name: str, source: Path, operations: Sequence[Operation], modules: Path = INSTALLED / "npm/node_modules"
    ) -> None:
        self.name, self.source, self.operations, self.modules = name, source, operations, modules
        self.initial = {
            "country": "France",
            "city": "Berlin",
            "extras": [],
            "notes": "",
            "shipping": "Standard",
            "gift": False,
            "insured": True,
            "budget": 20,
        }

    @contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        command = [
            INSTALLED / "npm/node_modules/.bin/esbuild",
            self.source,
            f"--outfile={folder}/bundle/page.js",
            *("--bundle", "--minify", "--format=esm", "--jsx=automatic", "--log-level=error"),
            *(f"--loader:.{font}=file" for font in ("woff", "woff2", "ttf", "eot", "svg")),
            "--define:process.env={}",
            '--define:process.env.NODE_ENV="production"',
            # The build of Vue that compiles templates in the page.
            "--alias:vue=vue/dist/vue.esm-bundler.js",
        ]
        paths = {"NODE_PATH": f"{self.modules}{os.pathsep}{PAGES}"}
        subprocess.run(list(map(str, command)), check=True, cwd=self.modules.parent, env=os.environ | paths)
        port = free_port()
        self.url, self.folder = f"http://127.0.0.1:{port}", folder
        with server([sys.executable, "-P", PAGES.with_name("page_server.py"), port], self.url, folder):
            yield


LIBRARIES = [
    Library(
        "mui",
        PAGES / "mui.jsx",
        [
            LOAD,
            quote("fetch"),
            *CONTROLS,
            SWITCH,
            SEARCHABLE,
            MULTIPLE,
            CELL,
            sort(100),
            read("sorted", 100, by_weight=True),
        ],
    ),
    Library(
        "antd",
        PAGES / "antd.jsx",
        [quote("polling"), *CONTROLS, SWITCH, SEARCHABLE, MULTIPLE, UPLOAD, read("pinned, virtual", 300)],
    ),
    Library(
        "vuetify",
        PAGES / "vuetify.js",
        [LOAD, quote("stream"), *CONTROLS, CHECKBOX_SWITCH, SEARCHABLE, MULTIPLE, LINES, read("virtual", 300)],
    ),
    Library(
        "element-plus",
        PAGES / "element_plus.js",
        [
            quote("WebSocket"),
            *CONTROLS,
            SWITCH,
            SEARCHABLE,
            MULTIPLE,
            read("pinned, sorted", 30, by_weight=True),
        ],
    ),
    Library("shoelace", PAGES / "shoelace.js", [LOAD, quote("WebSocket"), *CONTROLS, SWITCH, MULTIPLE, LINES]),
    Library("material-web", PAGES / "material_web.js", [quote("polling"), SEARCH, *CONTROLS, SWITCH, LONG_LIST]),
]
