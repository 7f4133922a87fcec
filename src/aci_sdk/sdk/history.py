"""Everything that has been run, from any kernel, as DataFrames."""

import os
from typing import TYPE_CHECKING

from aci_sdk.backend import Backend
from aci_sdk.engine import local_engine
from aci_sdk.sdk.run import Run, read_frame
from aci_sdk.threads import block_on, on_engine

if TYPE_CHECKING:
    import pandas as pd


class History:
    """The store's tables. They join on `run_id`, and on `step` within a run."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def runs(self) -> "pd.DataFrame":
        """A row for each run, oldest first. A person's direct calls are one run for each computer."""
        return read_frame(self._backend, "runs")

    def steps(self) -> "pd.DataFrame":
        """A row for each action, of every run."""
        return read_frame(self._backend, "steps")

    def approvals(self) -> "pd.DataFrame":
        """A row for each question, with who answered it and how."""
        return read_frame(self._backend, "approvals")

    def events(self) -> "pd.DataFrame":
        """A row for each protocol event, with its payload as JSON text."""
        return read_frame(self._backend, "events")

    def audit(self) -> "pd.DataFrame":
        """A row for each decision of the gate. An action's row is stored before the action runs."""
        return read_frame(self._backend, "audit")

    def run(self, id: str) -> Run:
        """Reopen a run."""
        return Run(self._backend, block_on(on_engine(self._backend.run(id))))


def history(home: str | os.PathLike[str] | None = None) -> History:
    """The runs in the store at `home`: by default `ACI_HOME`, else your data folder.

    Example:
        aci.history().steps().groupby("kind").duration_ms.median()
    """
    return History(local_engine(home))
