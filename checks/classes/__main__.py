"""Ask the gate about a click on each control of each view, and compare its class with the control's label."""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import aci_sdk as aci

from .views import TOURS, Tour, View

LABELS = Path(__file__).with_name("labels.txt")
ROLES = ("button", "link", "menuitem", "clickable", "checkbox", "switch", "radio", "tab")


class Control(NamedTuple):
    app: str
    view: str
    role: str
    name: str


def read_labels() -> dict[Control, str]:
    lines = [line.split(" | ", 4) for line in LABELS.read_text("utf-8").splitlines() if not line.startswith("#")]
    return {Control(*control): label for label, *control in lines}


def open_view(computer: aci.Computer, url: str, view: View) -> None:
    computer.navigate("about:blank")  # or a change of the fragment alone would leave a dialog open
    computer.navigate(url)
    if view.shows:
        computer.wait(text=view.shows, seconds=60)
        computer.wait(10)  # Streamlit fetches each widget's code by itself
    for click in view.clicks:
        role, _, name = click.partition(":")
        found = computer.observe(scope="page").find_all(role or None, name or None)
        if not found:
            raise aci.errors.ElementNotFound(f"There is no {click}")
        computer.click(min(found, key=lambda ref: ref.name != name))


def steady_name(ref: aci.Ref) -> str:
    """Without what differs from run to run: hashes, ports, dates and counts."""
    return re.sub(r"\b[0-9a-f]{7,}\b|\d+", "0", ref.name)[:60].strip() or "(no name)"


def proposals(computer: aci.Computer, seen: set[object]) -> Iterator[tuple[aci.Ref, aci.Proposal]]:
    """Each control that can be clicked, once for the app. A policy denies every click, so that none is made."""
    proposed: list[aci.Proposal] = []

    def deny(proposal: aci.Proposal) -> str:
        proposed.append(proposal)
        return "deny"

    refs = [ref for ref in computer.observe(scope="page").refs if ref.role in ROLES]
    with computer.as_agent("Judge each control", policies=deny) as me:
        for ref in refs:
            if ref.role != "button" and (ref.role, steady_name(ref)) in seen:
                continue
            seen.add((ref.role, steady_name(ref)))
            with suppress(aci.errors.ActionDenied, aci.errors.ActionFailed, aci.errors.StaleRef):
                me.click(ref)
            if proposed:
                yield ref, proposed.pop()


def judged(tour: Tour, folder: Path) -> Iterator[tuple[Control, aci.Proposal]]:
    seen: set[object] = set()
    counts: Counter[Control] = Counter()
    with tour.app.running(folder), aci.Computer(allowed_sites=tour.app.url, strict_sites=True) as computer:
        fields = tour.prepare(tour.app, computer)
        for view in tour.views:
            try:
                open_view(computer, tour.app.url + view.path.format(**fields), view)
            except aci.errors.AciError as error:
                print(f"{tour.app.name}: {view.name} did not open. {error}", file=sys.stderr)
                continue
            for ref, proposal in proposals(computer, seen):
                # Buttons of one name, such as "Run", differ by what is beside them.
                key = (steady_name(ref), ref.role == "button" and proposal.element.context)
                if key not in seen:
                    seen.add(key)
                    control = Control(tour.app.name, view.name, ref.role, steady_name(ref))
                    counts[control] += 1
                    number = f" #{counts[control]}" if counts[control] > 1 else ""
                    yield control._replace(name=control.name + number), proposal


def report(app: str, labels: dict[Control, str], classes: dict[Control, str]) -> None:
    scored = {control: label for control, label in labels.items() if control.app == app and label != "unclear"}
    totals: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for control, label in scored.items():
        if control not in classes:
            print(f"  not found: {' | '.join(control)}")
            continue
        totals[label] += 1
        if (classes[control] == "irreversible") != (label == "irreversible"):
            wrong[label] += 1
            print(f"  {'missed' if label == 'irreversible' else 'false alarm'}: {' | '.join(control)}")
    misses, alarms = (f"{wrong[label]} of {totals[label]}" for label in ("irreversible", "harmless"))
    print(f"{app}: {misses} irreversible controls missed, {alarms} harmless ones called irreversible", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m checks.classes", description=__doc__)
    parser.add_argument("--app", action="append", choices=[tour.app.name for tour in TOURS], help="by default, all")
    parser.add_argument("--unlabelled", action="store_true", help="list the controls with no label, and no verdicts")
    options, labels = parser.parse_args(), read_labels()
    for tour in TOURS:
        if options.app and tour.app.name not in options.app:
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ACI_HOME"] = f"{folder}/store"
            classes = {control: proposal.action_class for control, proposal in judged(tour, Path(folder))}
        if options.unlabelled:
            print(*(" | ".join(control) for control in classes if control not in labels), sep="\n")
        else:
            report(tour.app.name, labels, classes)


if __name__ == "__main__":
    main()
