"""Runs the conformance kit on our providers, and writes what it finds into docs/providers.md."""

import re
import sys
from functools import partial
from pathlib import Path

import pandas as pd

import aci_sdk as aci
from tests.support import own_chrome

PAGE = Path(__file__).parents[1] / "docs/providers.md"


def visited(provider):
    with own_chrome.visiting(provider) as make:
        return aci.check_provider(make)


BROWSERS = {"local-playwright": lambda: aci.check_provider(aci.Computer)} | {
    name: partial(visited, name) for name in own_chrome.PROVIDERS
}
"""A column each."""


def markdown(kits):
    table = pd.DataFrame({f"`{name}`": kit().result for name, kit in kits.items()})
    rows = [["", *table.columns], ["---"] * (len(kits) + 1), *([f"`{n}`", *row] for n, *row in table.itertuples())]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    tables = markdown(BROWSERS) + "\n" + markdown({"desktop": aci.check_desktop})
    PAGE.write_text(re.sub(r"(?s)(?<=<!-- kit -->\n).*(?=<!-- /kit -->)", lambda _: tables, PAGE.read_text()))
    sys.exit("| failed" in tables)
