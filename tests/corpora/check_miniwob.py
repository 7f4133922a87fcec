"""Observes every MiniWoB++ task, and solves some with scripted agents: `make check-miniwob`."""

import argparse
import sys

import aci_sdk as aci
from tests.corpora.miniwob_agents import AGENTS
from tests.corpora.miniwob_tasks import miniwob

FEWEST_SOLVED = 25


def observes(tasks, computer, name):
    """Whether both scopes can be observed, and hold the start of the task's goal."""
    first_word = tasks.start(computer, name, seed=0).split()[0]
    return all(first_word in computer.observe(scope=scope).text for scope in ("viewport", "page"))


def solves(tasks, computer, name, seed):
    AGENTS[name](computer, tasks.start(computer, name, seed))
    return tasks.reward(computer) == 1


def passes(check, tasks, computer, *episode):
    try:
        if check(tasks, computer, *episode):
            return True
        problem = "no"
    except Exception as error:  # one broken episode must not hide the rest
        problem = repr(error)
    print(f"  {check.__name__} {episode}: {problem}", flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installed_in")
    parser.add_argument("tasks", nargs="*", help="only these")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with miniwob(options.installed_in) as tasks, aci.Computer() as computer:
        names = options.tasks or tasks.names
        scripted = [name for name in names if name in AGENTS]
        wins = [sum(passes(solves, tasks, computer, name, seed) for seed in range(options.seeds)) for name in scripted]
        solved = wins.count(options.seeds)
        print(
            f"Solved {solved} of {len(scripted)} tasks on all {options.seeds} seeds ({sum(wins)} episodes)", flush=True
        )
        observed = sum(passes(observes, tasks, computer, name) for name in names)
        print(f"Observed {observed} of {len(names)} tasks")
    return observed == len(names) and solved >= min(FEWEST_SOLVED, len(scripted))


if __name__ == "__main__":
    sys.exit(not main())
