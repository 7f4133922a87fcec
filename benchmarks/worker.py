"""The process that holds one contender. It answers a line of JSON with a line of JSON.

Its imports count towards the cold start, and it also runs in peers' environments, so it imports little.
"""

import json
import os
import sys
import time
from contextlib import closing

from .contenders import CONTENDERS
from .tasks import TASKS


class Session:
    def __init__(self, contender):
        self._contender = contender
        self._url = None
        self._done = 0

    def open(self, url):
        """Load a page and observe it. Returns the length of the observation's text."""
        self._url, self._done = url, 0
        return len(self._contender.navigate(url).text or "")

    def warm_up(self, task):
        self._contender.tune()
        self.repeat(task)

    def repeat(self, task, seconds=0, count=1):
        """Time a task at least `count` times and for at least `seconds`."""
        samples, results = [], []
        deadline = time.perf_counter() + seconds
        while len(samples) < count or time.perf_counter() < deadline:
            self._done += 1
            trial = TASKS[task](self._contender, self._done, self._url)
            started = time.perf_counter()
            result = trial.act()
            samples.append((time.perf_counter() - started) * 1000)
            results.append((trial, result))
            trial.clean_up(result)
        # Decoding screenshots comes last, so that the browser gets no rest between steps.
        return {"samples": samples, "stale": sum(not trial.shows_effect(result) for trial, result in results)}


def main(name):
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a contender prints must not be taken for a reply
    with closing(CONTENDERS[name].start()) as contender:
        session = Session(contender)
        for line in sys.stdin:
            method, arguments = json.loads(line)
            print(json.dumps(getattr(session, method)(**arguments)), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
