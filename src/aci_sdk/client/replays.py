"""The methods of computers and runs that record, compile and replay workflows."""

import warnings
from collections.abc import Generator, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

from aci_sdk.approvals.authority import person_only
from aci_sdk.backend import Ending, RunSpec
from aci_sdk.errors import InvalidInput
from aci_sdk.files import AnyPath
from aci_sdk.protocol import BrowserWorkflowSpec
from aci_sdk.threads import block_on, blocking, on_engine

if TYPE_CHECKING:
    from aci_sdk.agents.adapter import Adapter
    from aci_sdk.agents.model_agent import ModelAgent
    from aci_sdk.client.computer import AsyncComputer
    from aci_sdk.client.run import Run
    from aci_sdk.workflows.replaying import Replay
    from aci_sdk.workflows.workflow import Workflow


class Compilable:
    _replay: "Replay | None" = None

    def to_workflow(
        self,
        inputs: Mapping[str, object] | None = None,
        *,
        steps: Iterable[int] | None = None,
        requires_approval_for: Iterable[str] = (),
    ) -> "Workflow":
        """Compile the committed steps for `computer.replay`. It warns of whatever a replay can't repeat.

        Args:
            inputs: a name for each value that should vary, with the value that this run used.
            steps: the ones to keep, by their numbers in `run.to_frame()`. The default is all.
            requires_approval_for: kinds of step, such as `"type"`, that always ask, whatever a replay's `ask`.

        Example:
            workflow = run.to_workflow(inputs={"item": "kettle"})
        """
        workflow = self._compiled({} if inputs is None else inputs, requires_approval_for, steps)
        for note in workflow.notes:
            warnings.warn(note, stacklevel=2)
        return workflow

    def _compiled(
        self, inputs: Mapping[str, object], approvals: Iterable[str], steps: Iterable[int] | None = None
    ) -> "Workflow":
        from aci_sdk.workflows.compiling import compile_run
        from aci_sdk.workflows.editing import checked_numbers
        from aci_sdk.workflows.workflow import Workflow

        run = cast("Run", self)
        info = run._info()
        if info.state != "completed":
            raise InvalidInput(f"Only a completed run makes a workflow, and this one is {info.state}.")
        only = None if steps is None else checked_numbers(steps, [s["step"] for s in run._records("steps")], "The run")
        return Workflow(
            compile_run(info, run.events(), inputs, [approvals] if isinstance(approvals, str) else approvals, only)
        )

    @property
    def repaired(self) -> "Workflow | None":
        """After a completed replay in which a model repaired a step: the workflow as it went. Save it if you agree."""
        replay = self._replay
        if not replay or not replay.repaired or cast("Run", self).state != "completed":
            return None
        old = replay.spec
        new = self._compiled(replay.inputs.shown, old.safety.requires_approval_for)
        written = {input.name: input for input in old.inputs}
        inputs = [written.get(input.name, input) for input in new.spec.inputs]
        return type(new)(
            new.spec.model_copy(update={"title": old.title, "description": old.description, "inputs": inputs})
        )


class AsyncRecording:
    """Your own calls and live-view input, until `finish()` or the end of an `async with` block."""

    def __init__(self, computer: "AsyncComputer", goal: str) -> None:
        self._computer = computer
        self._spec = RunSpec.checked("recording", goal=goal, actor="person", recording=True)
        self._run: Run | None = None

    async def __aenter__(self) -> "Run":
        from aci_sdk.client.run import Run

        if self._run is None:
            backend, id = self._computer._backend, (await self._computer._opened()).id
            self._run = Run(backend, await on_engine(backend.start_run(id, self._spec)))
            await self._computer.observe("accessibility", "page")
        return self._run

    async def _started(self) -> Self:
        await self.__aenter__()
        return self

    def __await__(self) -> Generator[Any, None, Self]:
        return self._started().__await__()

    async def finish(self) -> "Run":
        """Stop recording, and return the run."""
        await self.__aexit__(None, None, None)
        return await self.__aenter__()

    async def __aexit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        person_only("end a recording")
        run = await self.__aenter__()
        failed = Ending(state="failed", reason="error", error=ascii(error), error_type=type(error).__name__)
        await on_engine(run._backend.finish(run.id, failed if error else Ending(state="completed", reason="done")))


class Recording:
    """Your own calls and live-view input, until `finish()` or the end of a `with` block."""

    def __init__(self, twin: AsyncRecording) -> None:
        self._twin = twin

    finish = blocking(AsyncRecording.finish)
    __enter__ = blocking(AsyncRecording.__aenter__)
    __exit__ = blocking(AsyncRecording.__aexit__)


class AsyncReplays:
    def record(self, goal: str) -> AsyncRecording:
        """Record what you do, by calls or in the live view, as a run to make a workflow of.

        Example:
            async with computer.record("Look up a price") as run:
                await computer.navigate(url)
        """
        person_only("record")
        return AsyncRecording(cast("AsyncComputer", self), goal)

    async def replay(
        self,
        /,
        workflow: "Workflow | BrowserWorkflowSpec | AnyPath",
        inputs: Mapping[str, object] | None = None,
        *,
        model: "str | Adapter | ModelAgent | None" = None,
        patience: float = 10,
        **options: Any,
    ) -> "Run":
        """Start repeating a workflow, and return its `Run` at once. Its answer is what the workflow reads.

        Args:
            workflow: a workflow, or its file.
            inputs: a value for each of its inputs. A secret one may come from `Computer(secrets=)` instead.
            model: does any step whose target can't be found. `run.repaired` then offers the new workflow.
            patience: how many seconds a step waits for its page, its element and its recorded effects.
            options: those of `run`, such as `approve`, `ask` and `allowed_sites`.

        Example:
            run = computer.replay(workflow, {"item": "toaster"}, ask="irreversible")
        """
        from aci_sdk.agents.model_agent import as_model_agent
        from aci_sdk.workflows.replaying import Replay
        from aci_sdk.workflows.workflow import Workflow

        computer = cast("AsyncComputer", self)
        if not isinstance(workflow, Workflow):
            is_document = isinstance(workflow, BrowserWorkflowSpec | Mapping)
            workflow = (Workflow if is_document else Workflow.load)(cast("Any", workflow))
        repairer = None if model is None else as_model_agent(model, base_url=options.pop("base_url", None))
        if repairer:
            repairer.prepare()
        await computer._opened()
        situation = computer._situation(RunSpec(goal="replay"))
        agent = Replay(workflow.spec, {} if inputs is None else inputs, situation, patience=patience, model=repairer)
        # Each step also looks, so a long workflow needs more than an agent's usual limit.
        options.setdefault("max_steps", 500 + 20 * len(workflow.spec.steps))
        run = await computer.run(agent.goal.strip() or "Replay", agent, **options)
        run._replay = agent
        return run


class Replays:
    _twin: Any

    replay = blocking(AsyncReplays.replay)

    def record(self, goal: str) -> Recording:
        """Record what you do, by calls or in the live view, as a run to make a workflow of.

        Across cells, keep what this returns, and call its `finish()`.

        Example:
            with computer.record("Look up a price") as run:
                computer.navigate(url)
        """
        return Recording(block_on(self._twin.record(goal)._started()))
