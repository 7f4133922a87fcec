"""The part of the local `Backend` that needs only the store, and no open computer."""

import asyncio
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from aci_sdk.backend import (
    Bundle,
    Ending,
    Freed,
    Label,
    Picture,
    Pruning,
    RunInfo,
    StepDetail,
    StepKey,
    Table,
    TableName,
)
from aci_sdk.errors import StoreError
from aci_sdk.protocol import BrowserEvent, RunState
from aci_sdk.store import bundles, queries, records
from aci_sdk.store.details import step_detail
from aci_sdk.store.journal import Journal
from aci_sdk.store.labels import set_label
from aci_sdk.store.owners import Owners
from aci_sdk.store.pruning import prune

DIED = Ending(
    state="failed",
    reason="process_died",
    error="The run's process ended before it did.",
    error_type="RunFailed",
)


class StoredRuns:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._unrecorded: dict[str, Ending] = {}
        """Endings that the journal could not take, as on a full disk."""

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.home)

    @cached_property
    def _owners(self) -> Owners:
        return Owners(self._journal.home)

    def _reap(self) -> None:
        """End the runs whose process has died, and those whose ending we could not write before."""
        journal, owners = self._journal, self._owners
        others = journal.select("SELECT run_id, owner FROM runs WHERE ended_at IS NULL AND owner != ?", owners.me)
        dead = {owner for owner in {owner for _, owner in others} if not owners.is_alive(owner)}
        if endings := {run_id: DIED for run_id, owner in others if owner in dead} | self._unrecorded:
            with suppress(StoreError):
                with journal.transaction() as tx:
                    for run_id, ending in endings.items():
                        records.end_run(tx, run_id, ending)
                self._unrecorded.clear()

    def _info(self, run_id: str) -> RunInfo:
        self._reap()
        info = queries.run_info(self._journal, run_id)
        if ending := self._unrecorded.get(run_id):
            return info.model_copy(update={"state": RunState(ending.state), "ending": ending, "pending": None})
        return info

    async def events(self, run_id: str, after: int = 0, limit: int = -1) -> list[BrowserEvent]:
        self._info(run_id)
        return await asyncio.to_thread(queries.events, self._journal, run_id, after, limit)

    async def downloads(self, run_id: str) -> list[str]:
        from urllib.request import url2pathname

        made = [event.payload["artifact"] for event in await self.events(run_id) if event.type == "artifact.created"]
        return [url2pathname(urlsplit(a["uri"]).path) for a in made if a["kind"] == "download"]

    async def export_run(self, run_id: str) -> Bundle:
        self._reap()
        return await asyncio.to_thread(bundles.pack, self._journal, run_id)

    async def import_run(self, bundle: Bundle) -> RunInfo:
        await asyncio.to_thread(bundles.unpack, self._journal, bundle)
        return self._info(bundle.run_id)

    async def prune(self, pruning: Pruning) -> Freed:
        self._reap()
        return await asyncio.to_thread(prune, self._journal, pruning)

    async def table(self, name: TableName, run_id: str | None = None, last: int | None = None) -> Table:
        self._reap()
        return await asyncio.to_thread(queries.table, self._journal, name, run_id, last)

    async def rows(self, name: TableName, steps: list[StepKey]) -> Table:
        return await asyncio.to_thread(queries.rows, self._journal, name, steps)

    async def step(self, run_id: str, step: int) -> StepDetail:
        return await asyncio.to_thread(step_detail, self._journal, run_id, step)

    async def label(self, run_id: str, label: Label, present: bool = True) -> None:
        set_label(self._journal, run_id, label, present)

    async def artifact(self, name: str) -> Picture:
        return self._journal.artifacts.get(name)
