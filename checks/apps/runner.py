"""Has each tool do each operation. A script with apps of its own calls `main` with them."""

import argparse
import json
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from aci_sdk.providers.playwright.discovery import get_browser

from .operations import INSTALLED, App, Operation, fault
from .processes import ROOT, child
from .report import Result, report
from .steps import UPLOAD_NAME, UPLOAD_TEXT, Outcome, Step
from .tools import OURS, TOOLS
from .tools.base import OFFLINE

STEP_SECONDS = 120


class Worker:
    """A tool's process. One that hangs or dies is replaced at the next step."""

    def __init__(self, tool: str, folder: Path) -> None:
        self.tool, self._folder = tool, folder
        self._stack = ExitStack()
        self._process: subprocess.Popen[str] | None = None
        folder.mkdir()
        (folder / UPLOAD_NAME).write_text(UPLOAD_TEXT)

    def _start(self) -> subprocess.Popen[str]:
        own = TOOLS[self.tool].environment
        python = ROOT / "build" / own / "bin/python" if own else sys.executable
        env = {
            "ACI_BROWSER": get_browser(),
            "ACI_BROWSER_ARGS": shlex.quote(OFFLINE),
            "ACI_HOME": str(self._folder / "home"),
            "BROWSER_USE_CONFIG_DIR": str(self._folder / "home"),
            "BROWSER_USE_LOGGING_LEVEL": "result",
            "CHECK_FOLDER": str(self._folder),
            "CHECK_MODULES": str(INSTALLED / "npm/node_modules"),
            "TMPDIR": str(self._folder.parents[1]),
        }
        log = self._stack.enter_context((self._folder / "worker.log").open("a"))
        command = [python, "-m", "checks.apps.worker", self.tool]
        pipe = subprocess.PIPE
        return self._stack.enter_context(child(command, env, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=log))

    def do(self, step: Step) -> Outcome:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        print(json.dumps(asdict(step)), file=process.stdin, flush=True)
        if select.select([process.stdout], [], [], STEP_SECONDS)[0] and (reply := process.stdout.readline()):
            return Outcome(**json.loads(reply))
        self.close()
        return Outcome(error="NoAnswer", message=(self._folder / "worker.log").read_text()[-400:])

    def close(self) -> None:
        self._process = None
        self._stack.close()


def look_late(worker: Worker, seconds: float) -> Outcome:
    time.sleep(seconds)
    return worker.do(Step("whole_page"))


def attempt(app: App, operation: Operation, worker: Worker, late: float = 0) -> Result:
    """Do one operation in a fresh browser, on fresh data."""
    result = Result(app.name, operation.name, worker.tool)
    if any(step.action in TOOLS[worker.tool].lacks for step in operation.steps):
        return result.skipped()
    visit = f"v{uuid.uuid4().hex[:8]}"
    *set_up, judged = *app.visit(visit, operation.path), *operation.steps
    steps = [Step("reset")]
    for step in set_up:
        steps += [step, Step("rest", name=app.ready if step.action == "navigate" else None, value=app.pause)]
    page = ""
    for step in steps:
        outcome = worker.do(step)
        if outcome.error == "NotApplicable":
            return result.skipped()
        if outcome.error:
            return result.judged(f"in the set-up, {step.action}: {outcome.error}: {outcome.message}", page)
        page = outcome.page or page
        if late and step.action == "rest":
            look_late(worker, late)
    outcome = worker.do(judged)
    if outcome.error == "NotApplicable":
        return result.skipped()
    if late and not outcome.error and outcome.tables is None:
        outcome = look_late(worker, late)
    return result.judged(fault(app, visit, operation, outcome), outcome.page or page)


def run(app: App, options: argparse.Namespace, folder: Path) -> Generator[Result, None, None]:
    operations = [operation for operation in app.operations if options.only in operation.name]
    if not operations:
        return
    folder.mkdir()
    with app.running(folder):
        for tool in options.tools:
            with closing(Worker(tool, folder / tool)) as worker:
                for operation in operations:
                    yield attempt(app, operation, worker, options.late)


def main(apps: Sequence[App]) -> int:
    """Read the command line, run, and print the scores. Returns 1 if aci_sdk missed any."""
    names = [app.name for app in apps]
    parser = argparse.ArgumentParser(description="Score aci_sdk and its peers on real apps.")
    parser.add_argument("--apps", nargs="+", choices=names, default=names)
    parser.add_argument("--tools", nargs="+", choices=list(TOOLS), default=list(TOOLS))
    parser.add_argument("--only", default="", metavar="TEXT", help="only the operations with this in their name")
    parser.add_argument("--pages", action="store_true", help="print the last page that a tool returned in each miss")
    parser.add_argument(
        "--late", type=float, default=0, help="to test the judges: read the page this many seconds late"
    )
    options = parser.parse_args()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    results = []
    try:
        with tempfile.TemporaryDirectory(prefix="apps-", ignore_cleanup_errors=True) as scratch:
            for app in (app for app in apps if app.name in options.apps):
                with closing(run(app, options, Path(scratch, app.name))) as outcomes:
                    for result in outcomes:
                        results.append(result)
                        print(result, file=sys.stderr)
                        if options.pages and result.fault:
                            print(result.page, file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    if not results:
        parser.error(f"No operation has {options.only!r} in its name.")
    print(report(results))
    return int(any(result.fault for result in results if result.tool == OURS))
