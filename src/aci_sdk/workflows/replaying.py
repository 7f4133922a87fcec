"""The agent that follows a workflow."""

from collections.abc import Mapping
from time import monotonic
from typing import TYPE_CHECKING, Any, Protocol

from aci_sdk.agents.seat import Seat, Situation
from aci_sdk.backend import Observation, Outcome
from aci_sdk.errors import ActionFailed, ElementNotFound, InvalidInput, LoginExpired, ReplayFailed
from aci_sdk.protocol import BrowserWorkflowSpec
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.text_places import text_of
from aci_sdk.workflows import pages
from aci_sdk.workflows.finding import Sender, find_on, whole_page
from aci_sdk.workflows.inputs import Inputs
from aci_sdk.workflows.parameters import fill, fill_url
from aci_sdk.workflows.repairing import consent, repair
from aci_sdk.workflows.steps import HINTS, Step
from aci_sdk.workflows.wording import words

if TYPE_CHECKING:
    from aci_sdk.agents.model_agent import ModelAgent

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 1.0


class Handle(Seat, Sender, Protocol):
    """An agent's own computer."""


class Replay:
    """An agent like any other, so each of its actions is gated and recorded. Bad inputs are refused as it is made."""

    __name__ = "replay"

    def __init__(
        self,
        spec: BrowserWorkflowSpec,
        inputs: Mapping[str, object],
        situation: Situation,
        *,
        patience: float = 10,
        model: "ModelAgent | None" = None,
    ) -> None:
        if not isinstance(patience, int | float) or not 0 <= patience <= act.MAX_WAIT_SECONDS:
            raise InvalidInput(f"patience is a number of seconds from 0 to {act.MAX_WAIT_SECONDS}.")
        self.spec = spec
        self._steps = [Step.read(number, step) for number, step in enumerate(spec.steps, 1)]
        self.inputs = Inputs(spec, self._steps, inputs, situation.secrets)
        self._patience = patience
        self._model = model
        self.repaired: list[int] = []
        self._acted_on = self._left_heading = ""
        self._before: Observation | None = None
        """The page on which the last step was done, unless that was a navigation or a wait."""
        self._refused_password = False
        for step in self._steps:
            if (refusal := self.inputs.refusal(step)) and not model:
                raise InvalidInput(f"{step} can't be repeated: {refusal}. With model=, a model picks one.")

    @property
    def goal(self) -> str:
        return fill(self.spec.title, self.inputs.shown)

    async def __call__(self, computer: Handle, goal: str = "") -> Any:
        values: dict[str, Any] = {}
        for step in self._steps:
            try:
                page, ref = await self._wait_for(computer, step)
            except ReplayFailed as failure:
                needs_us = step.output is not None or self.inputs.is_guarded(step) or self._refused_password
                if self._model is None or isinstance(failure, LoginExpired) or needs_us:
                    raise
                await repair(self._model, computer, self.spec, step, self.inputs.shown, failure)
                self.repaired.append(step.number)
                self._acted_on = self._left_heading = ""
                continue
            outcome = await self._act(computer, step, page, ref)
            if (output := step.output) is not None:
                values[output] = _value(step, outcome.value)
            if step is self._steps[-1]:
                await self._check_the_end(computer, step, page, outcome.page or page)
        return values.get("", values or None)

    async def _wait_for(self, computer: Handle, step: Step) -> tuple[Observation, str | None]:
        """The recorded page, and on it the step's element or tab."""
        if refusal := self.inputs.refusal(step):
            raise ReplayFailed(f"{step} can't be repeated: {refusal}.")
        deadline, pause = monotonic() + self._patience, _FIRST_PAUSE
        while True:
            page = await whole_page(computer)
            try:
                return page, await self._locate(computer, step, page)
            except ElementNotFound as doubt:
                if monotonic() >= deadline:
                    raise self._failure(step, page, doubt) from None
            await computer._send(act.Wait(seconds=min(pause, max(0, deadline - monotonic()))))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _failure(self, step: Step, page: Observation, doubt: ElementNotFound) -> ReplayFailed:
        before = self._before if page.url == self._acted_on else None
        if self._wants_a_password(step, page):
            if not (before and pages.asks_for_password(before)):
                return _expired(step, page)
            self._refused_password = True  # the form had that field all along, so it is no new sign-in
        news = pages.news(before, page) if before else ""
        return ReplayFailed(f"{fill(str(step), self.inputs.shown)} was not done: {doubt}.{news}")

    def _wants_a_password(self, step: Step, page: Observation) -> bool:
        recorded = step.hints.page
        return pages.asks_for_password(page) and not (recorded and pages.fits(page.url, recorded, self.inputs.shown))

    async def _locate(self, computer: Handle, step: Step, page: Observation) -> str | None:
        hints, values = step.hints, self.inputs.shown
        if step.kind == "tab.focus" and hints.page:
            tabs = [tab.id for tab in page.tabs if pages.fits(tab.url, hints.page, values)]
            if len(tabs) != 1:
                raise ElementNotFound(f"{len(tabs)} tabs show {hints.page}")
            return tabs[0]
        if hints.page and not pages.fits(page.url, hints.page, values):
            raise ElementNotFound(f"it was recorded on {hints.page}, and the browser is on {page.url}")
        if hints.page and hints.moved and page.url == self._acted_on:
            raise ElementNotFound(f"the step before did not lead away from {page.url}")
        if hints.target is None:
            return None
        headings = {words(ref.name) for ref in page.refs if ref.role == "heading"}
        wanted = words(fill(hints.target.heading, values))
        if wanted and wanted not in headings and page.url == self._acted_on and self._left_heading in headings:
            raise ElementNotFound(f"the page has not gone on to {hints.target.heading!r}")
        ref = await find_on(page, computer, hints.target, values, reading=step.kind == "read")
        if ref.disabled and step.kind != "read":
            raise ElementNotFound("it is disabled")
        if hints.at_focus and "focused" not in ref.states:
            raise ElementNotFound("it does not have the focus")
        if self.inputs.types_a_password(step) and "type=password" not in ref.states:
            raise ElementNotFound("it is no password field, so register the value with Computer(secrets=)")
        return None if hints.at_focus else ref.ref

    async def _act(self, computer: Handle, step: Step, page: Observation, ref: str | None) -> Outcome:
        action = step.action(self.inputs.arguments(step), ref)
        target, self._before = step.hints.target, page if step.hints.page else None
        self._acted_on, self._left_heading = page.url, words(fill(target.heading, self.inputs.shown)) if target else ""
        if step.hints.start and page.url == fill_url(step.arguments.get("url", ""), self.inputs.shown):
            return Outcome(page=page)
        options = {"confirm": consent(self.spec, action), "literal": self.inputs.is_literal(step)}
        deadline = monotonic() + self._patience
        while True:
            try:
                return await computer._send(action, **options)
            except ActionFailed as doubt:
                if not isinstance(action, act.ReadText):
                    raise
                if monotonic() >= deadline:
                    raise ReplayFailed(f"{step} was not done. {doubt}") from None
            await computer._send(act.Wait(seconds=_LONGEST_PAUSE / 2))

    async def _check_the_end(self, computer: Handle, step: Step, before: Observation, page: Observation) -> None:
        """No later step would notice that the last one went nowhere, or to a sign-in page."""
        deadline = monotonic() + self._patience
        while step.hints.leaves and page.url == before.url:
            if monotonic() >= deadline:
                stayed = f"{step} was done, but the page stayed on {page.url}, where the recording went on."
                raise ReplayFailed(stayed + pages.news(before, page))
            page = (await computer._send(act.Wait(seconds=_LONGEST_PAUSE / 2))).page or page
        went_on = not step.hints.ends_signed_out and HINTS in step.wire.input and page.url != before.url
        if went_on and self._wants_a_password(step, page):
            raise _expired(step, page)


def _expired(step: Step, page: Observation) -> LoginExpired:
    return LoginExpired(
        f"At step {step.number} the site asks for a password, at {page.url}: the login has expired or is "
        "missing. Sign in again, as with computer.login(url), and replay."
    )


def _value(step: Step, value: Any) -> Any:
    if step.kind == "read.text":
        return text_of(value)
    if step.kind != "tables":
        return value
    from aci_sdk.analysis.page_tables import table_frame

    frames, position = [table_frame(table, True) for table in value], step.hints.table
    if position is not None and not 0 <= position < len(frames):
        raise ReplayFailed(f"{step} needs table {position + 1}, and the page has {len(frames)}.")
    return frames if position is None else frames[position]
