"""Runs one tool in a process of its own: a JSON request a line in, a JSON `Outcome` a line out."""

import json
import os
import sys
from dataclasses import asdict

from .steps import Outcome, Step
from .tools import TOOLS


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a tool prints must not pass for a reply.
    tool = TOOLS[sys.argv[1]].start()
    for line in sys.stdin:
        step = Step(**json.loads(line))
        try:
            result = getattr(tool, step.action)(step)
            outcome = Outcome(tables=result) if isinstance(result, list) else Outcome(page=result or "")
        except Exception as error:  # Whatever a tool raises is its result for this step.
            outcome = Outcome(error=type(error).__name__, message=" ".join(str(error).split())[:400])
        print(json.dumps(asdict(outcome)), file=replies, flush=True)


if __name__ == "__main__":
    main()
