"""Plays every task with one contender, in its own environment, and prints the outcome as JSON."""

import importlib
import json
import sys

from .script import TASKS

module, options = sys.argv[1], json.loads(sys.argv[2])
play = importlib.import_module(f"{__package__}.{module}").play
print(json.dumps([play(task, **options) for task in TASKS]))
