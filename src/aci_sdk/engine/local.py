"""The `Backend` that owns computers and their journal in this process."""

import asyncio
import atexit
import os
import threading
from collections.abc import AsyncGenerator
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from pydantic import JsonValue

from aci_sdk.backend import (
    ActionEvent,
    Answer,
    Bundle,
    ComputerInfo,
    ComputerSpec,
    Ending,
    Frame,
    Freed,
    Glance,
    Label,
    Lease,
    Outcome,
    Picture,
    Pruning,
    Request,
    RunInfo,
    RunSpec,
    StepDetail,
    StepKey,
    Table,
    TableName,
    Usage,
)
from aci_sdk.engine.computer import OpenComputer
from aci_sdk.engine.executor import Execution
from aci_sdk.engine.ids import new_id
from aci_sdk.engine.run import LiveRun, Setting
from aci_sdk.errors import (
    ComputerClosed,
    ControlledElsewhere,
    InvalidInput,
    NotFound,
    RunEnded,
    RunInProgress,
    StoreError,
)
from aci_sdk.protocol import BrowserEvent, BrowserProvider, RunState
from aci_sdk.protocol.runs import EventType
from aci_sdk.providers.interface import Folders
from aci_sdk.providers.registry import open_provider, stop_providers
from aci_sdk.safety.secrets import Vault
from aci_sdk.safety.sites import Sites
from aci_sdk.store import bundles, queries, records
from aci_sdk.store.details import step_detail
from aci_sdk.store.home import find_home
from aci_sdk.store.journal import Journal
from aci_sdk.store.labels import set_label
from aci_sdk.store.owners import Owners
from aci_sdk.store.pruning import prune
from aci_sdk.threads import submit
from aci_sdk.toolset.coordinates import fit

_DIED = Ending(
    state="failed",
    reason="process_died",
    error="The run's process ended before it did.",
    error_type="RunFailed",
)
_CLOSED = Ending(state="cancelled", reason="closed", error="Its computer was closed.", error_type="RunCancelled")
_OTHER_PROCESS_POLL_SECONDS = 0.2


class Engine:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._computers: dict[str, OpenComputer] = {}
        self._profiles = asyncio.Lock()
        """Held while a profile is opened or closed."""
        self._runs: dict[str, LiveRun] = {}
        self._unrecorded: dict[str, Ending] = {}
        """Endings that the journal could not take, as on a full disk."""

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.home)

    @cached_property
    def _owners(self) -> Owners:
        return Owners(self._journal.home)

    def _computer(self, computer_id: str) -> OpenComputer:
        if computer_id not in self._computers:
            raise ComputerClosed("This computer is closed. Start another with aci.Computer().")
        return self._computers[computer_id]

    def _live(self, run_id: str) -> LiveRun:
        if run_id in self._runs:
            return self._runs[run_id]
        if ending := self._info(run_id).ending:
            raise ending.refusal()
        raise ControlledElsewhere("That run belongs to another process. Control it from there.")

    async def open(self, spec: ComputerSpec, driver: BrowserProvider | None = None) -> ComputerInfo:
        """A `driver` of the user's own can't cross the seam, so only this backend takes one."""
        self._reap()
        if spec.allowed_sites is not None:
            spec = spec.model_copy(update={"allowed_sites": Sites.parse(spec.allowed_sites).names})
        if spec.strict_sites and not spec.allowed_sites:
            raise InvalidInput("strict_sites needs allowed_sites.")
        id, vault = new_id("computer"), Vault(spec.secrets)
        profile = self.home / "profiles" / spec.profile if spec.profile else None
        folders = Folders(Path(spec.downloads) if spec.downloads else self.home / "downloads" / id, profile)
        async with self._profiles if profile else nullcontext():
            await self._take_over_profile(spec.profile)
            provider = await open_provider(spec, folders, driver)
            computer = self._computers[id] = OpenComputer(id, spec, provider, vault, provider.image_size)
        await computer.guard()
        return ComputerInfo(
            id=id, provider=provider.name, frame=fit(provider.image_size), capabilities=provider.capabilities
        )

    async def _take_over_profile(self, profile: str | None) -> None:
        """A cell that opens a profile is often run again, while the last run's computer still has it."""
        for other in [c for c in self._computers.values() if profile and c.spec.profile == profile]:
            if other.control.run:
                raise RunInProgress(
                    f"The run {other.control.run.spec.goal[:80]!r} is using the profile {profile!r}. Stop it first."
                )
            await self._close(other.id, _CLOSED)

    async def close(self, computer_id: str, ending: Ending = _CLOSED) -> None:
        has_profile = computer_id in self._computers and self._computers[computer_id].spec.profile
        async with self._profiles if has_profile else nullcontext():
            await self._close(computer_id, ending)

    async def _close(self, computer_id: str, ending: Ending) -> None:
        if computer := self._computers.pop(computer_id, None):
            computer.next_action.set()
            computer.control.glances.update()
            for run in [run for run in self._runs.values() if run.computer_id == computer_id]:
                with suppress(StoreError):
                    run.end(ending if run is computer.control.run else Ending(state="completed", reason="closed"))
            await computer.provider.close()

    def _acting_run(self, computer_id: str, run_id: str | None) -> LiveRun:
        if run_id is None:
            computer = self._computer(computer_id)
            computer.direct = computer.direct or self._begin(
                computer, RunSpec(goal="Direct calls", actor="person", allowed_sites=computer.spec.allowed_sites)
            )
            return computer.direct
        run = self._live(run_id)
        if run.computer_id != computer_id:
            raise NotFound(f"{run_id} does not belong to this computer.")
        return run

    async def act(self, computer_id: str, request: Request) -> Outcome:
        run = self._acting_run(computer_id, request.run_id)
        try:
            return await run.do(Execution(self._computer(computer_id), run, request).outcome())
        except RunEnded:
            if request.run_id is None:
                self._computer(computer_id)  # to its owner, the news is that the computer closed
            raise

    def frames(self, computer_id: str) -> AsyncGenerator[Frame, None]:
        return self._computer(computer_id).frames()

    async def actions(self, computer_id: str, after: int = 0, wait: bool = False) -> list[ActionEvent]:
        computer = self._computer(computer_id)
        if wait and not (computer.actions and computer.actions[-1].id > after):
            await computer.next_action.wait()
        return [event for event in computer.actions if event.id > after]

    async def glance(self, computer_id: str, after: int | None = None) -> Glance:
        return await self._computer(computer_id).control.glances.after(after)

    async def reset(self, computer_id: str) -> None:
        await self._computer(computer_id).reset()

    async def storage_state(self, computer_id: str) -> dict[str, JsonValue]:
        computer = self._computer(computer_id)
        async with computer.turn:
            return await computer.provider.storage_state()

    def _begin(self, computer: OpenComputer, spec: RunSpec) -> LiveRun:
        def ended(run: LiveRun) -> None:
            del self._runs[run.id]
            if run.ending and not run.recorded:
                self._unrecorded[run.id] = run.ending
            if computer.control.run is run:
                computer.control.give(None)
            if computer.direct is run:
                computer.direct = None

        run = LiveRun(
            Setting(
                self._journal,
                self._owners.me,
                computer.vault,
                computer.id,
                computer.provider.name,
                computer.provider.take_logs,
            ),
            spec,
            ended,
        )
        self._runs[run.id] = run
        return run

    async def control(self, computer_id: str, move: Literal["look", "take", "renew", "release"]) -> Lease:
        computer = self._computer(computer_id)
        control = computer.control
        if move == "take" or (move == "renew" and control.taken):
            control.take()
        elif move == "release":
            computer.warden.opened_by_person(computer.provider.url if control.taken else "")
            control.release()
        if move in ("take", "release"):
            async with computer.turn:  # an action that had begun ends first
                await computer.guard()
        return control.lease()

    async def start_run(self, computer_id: str, spec: RunSpec) -> RunInfo:
        computer = self._computer(computer_id)
        if spec.actor == "agent" and computer.control.run:
            raise RunInProgress(
                f"This computer is busy with the run {computer.control.run.spec.goal[:80]!r}. Wait for "
                "computer.current_run, stop it with computer.current_run.stop(), or start another aci.Computer()."
            )
        if spec.recording and computer.direct:  # a cell that began one may be run again
            computer.direct.end(Ending(state="completed", reason="done"))
        run = self._begin(computer, computer.settle_options(spec))
        if spec.recording and spec.actor == "person":
            computer.direct = run
        if spec.actor == "agent":
            computer.control.give(run)
            await computer.guard()
        return self._info(run.id)

    async def answer(self, run_id: str, answer: Answer) -> None:
        try:
            run = self._live(run_id)
            reason = self._computer(run.computer_id).vault.scrub(answer.reason)
            run.approvals.answer(answer.model_copy(update={"reason": reason}))
        except RunEnded as error:
            raise NotFound(f"That question is no longer open. {error}") from None

    async def log(self, computer_id: str, run_id: str | None, usage: Usage) -> None:
        self._acting_run(computer_id, run_id).log(usage)

    async def pause(self, run_id: str, paused: bool) -> None:
        self._live(run_id).pause(paused=paused)

    async def note(self, run_id: str, type: EventType, payload: dict[str, JsonValue]) -> None:
        """For the gateway, and so not a part of the seam."""
        self._live(run_id).note(type, payload)

    async def finish(self, run_id: str, ending: Ending) -> None:
        with suppress(RunEnded):
            self._live(run_id).end(ending)

    def _reap(self) -> None:
        """End the runs whose process has died, and those whose ending we could not write before."""
        journal, owners = self._journal, self._owners
        others = journal.select("SELECT run_id, owner FROM runs WHERE ended_at IS NULL AND owner != ?", owners.me)
        dead = {owner for owner in {owner for _, owner in others} if not owners.is_alive(owner)}
        if endings := {run_id: _DIED for run_id, owner in others if owner in dead} | self._unrecorded:
            with suppress(StoreError):
                with journal.transaction() as tx:
                    for run_id, ending in endings.items():
                        records.end_run(tx, run_id, ending)
                self._unrecorded.clear()

    def _info(self, run_id: str) -> RunInfo:
        if run_id not in self._runs:
            self._reap()
        info = queries.run_info(self._journal, run_id)
        if ending := self._unrecorded.get(run_id):
            return info.model_copy(update={"state": RunState(ending.state), "ending": ending, "pending": None})
        if info.pending and (live := self._runs.get(run_id)):
            return info.model_copy(update={"pending": live.approvals.in_full(info.pending)})
        return info

    async def run(self, run_id: str, after: int | None = None) -> RunInfo:
        while True:
            info = self._info(run_id)
            if after is None or info.ending or info.last_sequence > after:
                return info
            live = self._runs.get(run_id)
            await (live.next_change.wait() if live else asyncio.sleep(_OTHER_PROCESS_POLL_SECONDS))

    async def ending(self, run_id: str) -> Ending:
        while (live := self._runs.get(run_id)) is not None:
            await live.next_change.wait()
        while (info := await self.run(run_id)).ending is None:
            await asyncio.sleep(_OTHER_PROCESS_POLL_SECONDS)
        return info.ending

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

    async def shut_down(self) -> None:
        for computer_id in list(self._computers):
            await self.close(computer_id, _DIED)


_engines: WeakValueDictionary[tuple[int, Path], Engine] = WeakValueDictionary()
_finding = threading.Lock()
_exit_hooks: set[int] = set()


def local_engine(home: str | os.PathLike[str] | None = None) -> Engine:
    """This process's engine for a store."""
    key = (os.getpid(), find_home(home))
    with _finding:
        if os.getpid() not in _exit_hooks:
            _exit_hooks.add(os.getpid())
            atexit.register(_at_exit, os.getpid())
        return _engines.get(key) or _engines.setdefault(key, Engine(key[1]))


def _at_exit(process: int) -> None:
    async def shut_down() -> None:
        for (owner, _), engine in list(_engines.items()):
            if owner == process:
                await engine.shut_down()
        await stop_providers()

    if process == os.getpid():
        with suppress(Exception):
            submit(shut_down()).result(timeout=10)
