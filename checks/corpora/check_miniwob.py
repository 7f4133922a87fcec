"""Observes every MiniWoB++ task, and solves some with scripted agents: `make check-miniwob`."""

import argparse
import os
import sys
from dataclasses import replace

import aci_sdk as aci
from checks.corpora.miniwob_agents import AGENTS
from checks.corpora.serving import LOOPBACK_ONLY

FEWEST_SOLVED = 25


def observer(computer, goal):
    """Whether both scopes can be observed, and hold the start of the task's goal."""
    return all(goal.split()[0] in computer.observe(scope=scope).text for scope in ("viewport", "page"))


def passed(agent, tasks, repeats=1):
    """How many of the tasks succeeded every time."""
    episodes = aci.evaluate(agent, tasks, repeats=repeats, concurrency=1, progress=False).to_frame()
    missed = episodes[episodes.outcome != "success"]
    for episode in missed.itertuples():
        print(f"  {episode.task}, seed {episode.seed}: {episode.explanation} {episode.error}", flush=True)
    return len(tasks) - missed.task.nunique()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help="only these")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    os.environ["ACI_BROWSER_ARGS"] = LOOPBACK_ONLY
    tasks = aci.suites.miniwob(options.tasks or None)
    scripted = [task for task in tasks if task.id in AGENTS]
    solved = sum(passed(AGENTS[task.id], [task], options.seeds) for task in scripted)
    print(f"Solved {solved} of {len(scripted)} tasks on all {options.seeds} seeds", flush=True)
    observed = passed(observer, [replace(task, check=lambda _, run: run.answer is True) for task in tasks])
    print(f"Observed {observed} of {len(tasks)} tasks")
    return observed == len(tasks) and solved >= min(FEWEST_SOLVED, len(scripted))


if __name__ == "__main__":
    sys.exit(not main())
