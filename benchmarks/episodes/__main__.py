"""The command line of `make bench-episodes`."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from typing import NamedTuple

from aci_sdk.evaluation.suites.wob import address
from aci_sdk.providers.playwright.discovery import get_browser

from ..contenders.base import OFFLINE
from ..process import ROOT
from ..report import table, verdict


class Contender(NamedTuple):
    module: str
    environment: str | None
    options: dict
    goal: int | None = None
    """How many times as fast we mean to be."""


OURS = "aci_sdk"
CONTENDERS = {
    OURS: Contender("ours", None, {"seeds": 8}),
    "aci_sdk, 3 at once": Contender("ours", None, {"seeds": 8, "concurrency": 3}),
    "BrowserGym": Contender("browsergym_peer", "browsergym", {"seeds": 1}, 10),
    "BrowserGym, tuned": Contender("browsergym_peer", "browsergym", {"seeds": 2, "tuned": True}, 2),
    "miniwob": Contender("miniwob_peer", "miniwob-env", {"seeds": 8}, 2),
    "miniwob, reloading": Contender("miniwob_peer", "miniwob-env", {"seeds": 4, "reload": True}),
}


def settings(home):
    browser, driver = get_browser(), shutil.which("chromedriver")
    if not driver:
        sys.exit("miniwob's environment needs chromedriver. On Debian: apt-get install chromium-driver")
    return {
        "ACI_BROWSER": browser,
        "ACI_BROWSER_ARGS": shlex.quote(OFFLINE),
        "ACI_HOME": home,
        "MINIWOB_URL": f"{address()}/miniwob/",
        "MINIWOB_CHROME_BINARY": browser,
        "MINIWOB_CHROMEDRIVER": driver,
        "SE_OFFLINE": "true",
        "SE_AVOID_STATS": "true",
        "SE_AVOID_BROWSER_DOWNLOAD": "true",
    }


def measure(contender, variables, scale):
    """Episodes a minute, and each episode's task, seed, goal and reward."""
    python = ROOT / "build" / contender.environment / "bin/python" if contender.environment else sys.executable
    options = contender.options | {"seeds": max(1, round(contender.options["seeds"] * scale))}
    command = [python, "-m", "benchmarks.episodes.worker", contender.module, json.dumps(options)]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | variables, text=True)
    seconds, played = zip(*json.loads(output.splitlines()[-1]), strict=True)
    episodes = {tuple(episode) for of_task in played for episode in of_task}
    return 60 * len(episodes) / sum(seconds), episodes


def main():
    parser = argparse.ArgumentParser(prog="make bench-episodes ARGS=")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of episodes")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory(prefix="aci-bench-") as home:
        measured = {name: measure(contender, settings(home), scale) for name, contender in CONTENDERS.items()}
    ours, our_episodes = measured[OURS]
    rows = [
        {
            "Contender": name,
            "Episodes": len(episodes),
            "Mean reward": f"{sum(episode[-1] for episode in episodes) / len(episodes):.2f}",
            "Our goals and rewards": "same" if episodes <= our_episodes else "DIFFERENT",
            "A minute": f"{rate:.0f}",
            "Times faster": f"{ours / rate:.2f}x",
            "Goal": f"{goal}x {verdict(ours / rate >= goal)}" if (goal := CONTENDERS[name].goal) else "",
        }
        for name, (rate, episodes) in measured.items()
    ]
    print(table(rows))
    sys.exit(any(not episodes <= our_episodes for _, episodes in measured.values()))


main()
