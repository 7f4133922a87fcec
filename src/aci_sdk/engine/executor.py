"""The one path that every action takes, from every door. No other code has a provider act."""

import asyncio
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import monotonic

from pydantic import JsonValue

from aci_sdk.backend import Observation, Outcome, Picture, Question, Request
from aci_sdk.engine.computer import Attempt, OpenComputer, Turn
from aci_sdk.engine.ids import new_id
from aci_sdk.engine.pictures import View
from aci_sdk.engine.run import LiveRun
from aci_sdk.engine.step import Step
from aci_sdk.errors import AciError, ActionFailed, ControlledElsewhere, InvalidInput
from aci_sdk.files import absolute
from aci_sdk.providers.interface import Resolved
from aci_sdk.safety import grants, policy
from aci_sdk.safety.grants import Grant
from aci_sdk.toolset import actions as act, coordinates
from aci_sdk.toolset.coordinates import GRID, Size

_POLL_SECONDS = 0.05


def _landing(action: act.Action, resolved: Resolved) -> tuple[float, float] | None:
    if isinstance(action, act.Drag) and isinstance(action.path[-1], tuple):
        return action.path[-1]
    box = resolved.element.box if resolved.element and action.aim else None
    return resolved.point or (box and (box[0] + box[2] / 2, box[1] + box[3] / 2))


class Execution:
    """One request. The stages stand in `_stages`, in the order that they run."""

    def __init__(self, computer: OpenComputer, run: LiveRun, request: Request) -> None:
        self._computer = computer
        self._provider = computer.provider
        self._turn = Turn(computer.turn)
        self._run = run
        self._request = request

    async def outcome(self) -> Outcome:
        run, request = self._run, self._request
        if request.approval_id:
            await run.approvals.answered(request)
            if request.check_only:
                return Outcome()
        await run.unpaused()
        async with self._turn:
            step, grant = run.approvals.spend(request) if request.approval_id else (run.next_step(request.action), None)
            step.url = step.url or self._provider.url
            try:
                return await self._stages(step, grant)
            except asyncio.CancelledError:
                if not run.ending:
                    step.fail("cancelled", "Interrupted." + " It may have taken effect." * step.executing)
                raise
            except AciError as error:
                step.fail("failed", str(error))
                raise
            except Exception as error:
                step.fail("failed", repr(error))
                raise ActionFailed(f"The {self._provider.name} provider failed: {error!r}") from error

    async def _stages(self, step: Step, grant: Grant | None) -> Outcome:
        action = self._find_files(self._scale())
        if repeat := await self._repeat(step):
            return repeat
        self._check_control(step, action)
        resolved = await self._resolve(step, action)
        if self._decide(step, action) == "require_approval" and not self._covered(step, grant):
            return Outcome(question=await self._ask(step))
        if self._request.check_only:
            self._run.forget(step)
            return Outcome()
        self._check_control(step, action)
        step.audit(grant if self._covered(step, grant) else None)
        value = await self._act(action, resolved)
        page = await self._observe(action)
        step.commit(page, value)
        return self._outcome(page, value)

    def _outcome(self, page: Observation | None, value: JsonValue) -> Outcome:
        view = self._view()
        return Outcome(page=page, value=value, screen=view.screen, frame=view.frame)

    def _view(self, picture: Picture | None = None) -> View:
        if picture:
            self._computer.image_size = Size(*picture.open().size)
        frame = Size(*self._request.frame) if self._request.frame else None
        return View(self._provider.screen, self._computer.image_size, frame, GRID if self._request.grid else None)

    def _scale(self) -> act.Action:
        view, action = self._view(), self._request.action
        if isinstance(action, act.Screenshot) and action.region:
            coordinates.check_inside(action.region, view.space)
        return coordinates.to_screen(action, view.space, view.screen)

    def _find_files(self, action: act.Action) -> act.Action:
        """Follow links now, so that the gate judges the very files that would be sent."""
        if not isinstance(action, act.Upload):
            return action
        return action.model_copy(update={"paths": tuple(map(absolute, action.paths))})

    async def _repeat(self, step: Step) -> Outcome | None:
        """The outcome for a request whose idempotency key has acted already."""
        key = self._request.idempotency_key
        if key is None or (first := self._computer.done.get(key)) is None:
            return None
        if first.action_hash != grants.action_hash(self._request):
            raise InvalidInput(f"The idempotency key {key!r} was used for a different action.")
        if not first.finished:
            raise ActionFailed(f"The action with the key {key!r} failed, and may have taken effect. Use a new key.")
        page = await self._observe(self._request.action)
        step.fail("cancelled", f"The action with the key {key!r} was done already.")
        return self._outcome(page, first.value)

    def _check_control(self, step: Step, action: act.Action) -> None:
        try:
            if action.is_input:
                self._computer.check_control(self._run)
        except ControlledElsewhere as error:
            step.refuse("control", str(error))
            raise

    async def _resolve(self, step: Step, action: act.Action) -> Resolved:
        resolved = await self._provider.resolve(action)
        step.url, step.element = resolved.url, resolved.element and self._view().ref(resolved.element)
        return resolved

    def _decide(self, step: Step, action: act.Action) -> str:
        ask = self._run.ask if self._provider.resolves_targets else "risky"
        actor, uploads = self._run.spec.actor, self._computer.spec.uploads
        step.verdict = verdict = policy.decide(action, step.element, actor, ask, uploads)
        if verdict.policy.decision == "deny":
            step.refuse(verdict.policy.policy_id, verdict.policy.reason)
            raise verdict.refusal(verdict.policy.reason)
        if isinstance(action, act.Upload) and (missing := [p for p in action.paths if not Path(p).is_file()]):
            raise InvalidInput(f"There is no file {missing[0]} to upload.")
        return verdict.policy.decision

    def _covered(self, step: Step, grant: Grant | None) -> bool:
        return bool(grant and grant.covers(grants.subject(step.url, step.element), monotonic()))

    async def _ask(self, step: Step) -> Question:
        assert step.verdict
        picture = await self._provider.hold(self._request.action.tab)
        seconds = self._run.spec.approval_timeout
        question = Question(
            id=new_id("approval"),
            run_id=step.run_id,
            step=step.number,
            action=step.action.kind,
            action_class=step.verdict.action_class,
            input=step.action.arguments(),
            target=step.target,
            url=policy.destination(step.action) or step.url,
            summary=step.summary,
            side_effect=step.verdict.side_effect,
            expires_at=datetime.now(UTC) + timedelta(seconds=seconds),
            element=step.element,
            picture=picture and await self._view(picture).picture(picture),
        )
        self._run.approvals.ask(step, question, self._request, seconds)
        return question

    async def _act(self, action: act.Action, resolved: Resolved) -> JsonValue:
        attempt = Attempt(grants.action_hash(self._request) if self._request.idempotency_key else "")
        if self._request.idempotency_key:
            self._computer.done[self._request.idempotency_key] = attempt
        try:
            attempt.value = await self._perform(action, resolved)
            attempt.finished = True
        finally:
            self._computer.announce(self._request, self._run, _landing(action, resolved), attempt.finished)
        return attempt.value

    async def _perform(self, action: act.Action, resolved: Resolved) -> JsonValue:
        if isinstance(action, act.Wait):
            await self._wait(action)
        if isinstance(action, act.Wait | act.Observe | act.Screenshot):
            return None
        value = await self._provider.perform(action, resolved)
        if isinstance(action, act.CursorPosition) and isinstance(value, list):
            view = self._view()
            point = coordinates.rescale(tuple(float(str(n)) for n in value), view.screen, view.space)
            return [round(n) for n in point]
        return value

    async def _wait(self, action: act.Wait) -> None:
        deadline = monotonic() + action.seconds
        if action.text is None:
            return await self._turn.sleep(action.seconds)
        wanted, read = " ".join(action.text.casefold().split()), act.Read(tab=action.tab)
        while True:
            text = await self._provider.perform(read, await self._provider.resolve(read))
            if wanted in " ".join(str(text).casefold().split()):
                return None
            if monotonic() >= deadline:
                raise ActionFailed(f"The page did not show {action.text!r} within {action.seconds:g} s.")
            await self._turn.sleep(_POLL_SECONDS)

    async def _observe(self, action: act.Action) -> Observation | None:
        region = None
        if isinstance(action, act.Observe):
            page = await self._provider.observe(action, reuse=True)
        elif isinstance(action, act.Screenshot):
            page, region = await self._provider.screenshot(action.tab), action.region
        elif action.is_input or isinstance(action, act.Wait):
            page = await self._provider.observe(act.Observe(tab=action.tab))
        else:
            return None
        return await self._view(page.picture).page(page, region)
