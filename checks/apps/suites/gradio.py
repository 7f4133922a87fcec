"""Gradio: a request returns at once, and its result comes over a stream that stays open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..operations import FILE, INSTALLED, PAGES, LoggingApp, Operation
from ..processes import free_port, server
from ..steps import click, fill, select, tables, upload

REVIEW = "Boils fast.\nThe lid is loose."
SCORES = {"Sample": [f"S-{1000 + n}" for n in range(200)], "Score": [n * 37 % 401 + 1 for n in range(200)]}

OPERATIONS = [
    Operation("navigate to a page that queries", shows=["3 models are online"]),
    Operation("select in a searchable list", [select("combobox", "Model", "large")], stores={"model": "large"}),
    Operation("select a missing option", [select("combobox", "Model", "huge")], fails=True),
    Operation(
        "select several", [select("combobox", "Topics", ["price", "service"])], stores={"topics": ["price", "service"]}
    ),
    Operation("set a slider", [select("slider", "Threshold", 85)], stores={"threshold": 85}),
    Operation("select a radio button", [select("radio", "German", True)], stores={"language": "German"}),
    Operation("tick a checkbox", [select("checkbox", "Explain", True)], stores={"explain": True}),
    Operation(
        "type several lines and predict",
        [fill("textbox", "Review", REVIEW), click("button", "Predict")],
        stores={"review": REVIEW},
        shows=["Positive, from 6 words"],
    ),
    Operation("upload", [upload("button", "Add examples")], stores={"file": FILE}, shows=["Read 2 examples"]),
    Operation(
        "a reply by stream",
        [click("tab", "Chat"), fill("textbox", "Message", "When does it ship?\n")],
        stores={"message": "When does it ship?"},
        shows=["It ships on the ninth of March"],
    ),
    Operation("read a virtual grid", [click("tab", "Scores"), tables()], table=SCORES),
]


class Gradio(LoggingApp):
    name = "gradio"
    operations = OPERATIONS
    ready = "3 models are online"

    def __init__(self) -> None:
        self.initial = {"model": "tiny", "topics": [], "threshold": 50, "language": "English", "explain": False}

    @contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        port = free_port()
        self.url, self.folder = f"http://127.0.0.1:{port}", folder
        env = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(folder / "uploads")}
        with server([INSTALLED / "python/bin/python", PAGES / "gradio_app.py"], self.url, folder, env):
            yield
