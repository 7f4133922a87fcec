"""Starts and judges episodes of MiniWoB++ (Shi et al. 2017, Liu et al. 2018; kept by the Farama Foundation)."""

from contextlib import contextmanager
from pathlib import Path

from tests.corpora.serving import serve
from tests.support.probes import eventually, in_page

# The task's own ten seconds would measure the machine's load. The score board is no part of a task.
START = """
    Math.seedrandom("%d");
    core.EPISODE_MAX_TIME = 600000;
    core.startEpisodeReal();
    for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
"""


class Tasks:
    def __init__(self, folder, url):
        self.url = url
        self.names = sorted(page.stem for page in (folder / "miniwob").glob("*.html"))

    def start(self, computer, name, seed):
        """Open a new episode, and return its goal."""
        computer.navigate(f"{self.url}/miniwob/{name}.html")
        eventually(lambda: in_page(computer, "!!window.core?.cover_div"))
        in_page(computer, START % seed)
        eventually(lambda: in_page(computer, "WOB_TASK_READY"))
        return " ".join(in_page(computer, "document.getElementById('query').textContent").split())

    def reward(self, computer):
        """The task's own verdict, with no discount for time: 1 is solved, and 0 is unfinished."""
        return in_page(computer, "WOB_RAW_REWARD_GLOBAL")


@contextmanager
def miniwob(installed_in):
    """The tasks of the `miniwob` package that pip put in this folder."""
    folder = Path(installed_in, "miniwob", "html")
    with serve(folder) as url:
        yield Tasks(folder, url)
