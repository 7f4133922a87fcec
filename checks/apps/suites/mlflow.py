"""MLflow's tracking server. Each visit has an experiment of 12 runs and a deleted one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from ..operations import INSTALLED, App, Operation
from ..processes import free_port, server
from ..steps import Step, click, fill, select, tables

TREES = ["oak", "elm", "yew", "ash", "fir", "pine", "larch", "beech", "maple", "birch", "alder", "cedar"]
RUNS = [f"{tree}-run" for tree in TREES]
"""Newest first, as MLflow lists them. The accuracy of each is 0.80 and a hundredth for each place."""

DELETED = "stump-run"
SORT = click("columnheader", "Run Name")

OPERATIONS = [
    Operation("navigate to the runs", shows=RUNS),
    Operation("read the 12 runs", [tables()], table={"Run Name": RUNS}),
    Operation("sort the runs", [SORT], shows=sorted(RUNS, reverse=True)),
    Operation("read the sorted runs", [SORT, tables()], table={"Run Name": sorted(RUNS, reverse=True)}),
    Operation(
        "type a filter",
        [fill("combobox", "metrics.rmse", "metrics.accuracy > 0.885\n")],
        shows=RUNS[9:],
        hides=RUNS[:9],
    ),
    Operation("select in a list", [select("combobox", "State", "Deleted")], shows=[DELETED], hides=RUNS),
    Operation("open a run", [click("link", RUNS[7])], shows=[RUNS[7], "About this run", "Finished", "1.0min"]),
    Operation("tick a checkbox", [select("checkbox", "Select all runs", True)], shows=["Rename", "Delete"]),
]


class Mlflow(App):
    name = "mlflow"
    operations = OPERATIONS
    ready = RUNS[0]
    pause = 1.5

    def __init__(self) -> None:
        self.initial = {"runs": RUNS}
        self.experiments: dict[str, str] = {}

    @contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [
            *(INSTALLED / "python/bin/mlflow", "server", "--host=127.0.0.1", f"--port={port}", "--workers=1"),
            "--backend-store-uri=sqlite:///mlflow.db",
        ]
        env = {
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            # Its assistant looks for local models, programs and settings, and has no switch. It must find none.
            "HOME": str(folder),
            "PATH": str(INSTALLED / "python/bin"),
            "http_proxy": self.url,
            "https_proxy": self.url,
            "no_proxy": "",
        }
        with (
            server(command, f"{self.url}/health", folder, env),
            httpx.Client(base_url=f"{self.url}/api/2.0/mlflow", timeout=60, trust_env=False) as self.api,
        ):
            yield

    def _post(self, route: str, **body: Any) -> Any:
        return self.api.post(route, json=body).raise_for_status().json()

    def visit(self, visit: str, path: str) -> list[Step]:
        experiment = self.experiments[visit] = self._post("experiments/create", name=visit)["experiment_id"]
        for place, name in enumerate([*RUNS, DELETED]):
            start = int(time.time() - 3600 * (place + 1)) * 1000
            run = self._post("runs/create", experiment_id=experiment, run_name=name, start_time=start)["run"]["info"]
            self._post(
                "runs/log-metric", run_id=run["run_id"], key="accuracy", value=(80 + place) / 100, timestamp=start
            )
            self._post("runs/update", run_id=run["run_id"], status="FINISHED", end_time=start + 60_000)
        self._post("runs/delete", run_id=run["run_id"])
        return [Step("navigate", value=f"{self.url}/#/experiments/{experiment}/runs")]

    def state(self, visit: str) -> dict[str, Any]:
        runs = self._post("runs/search", experiment_ids=[self.experiments[visit]]).get("runs", [])
        return {"runs": [run["info"]["run_name"] for run in runs]}
