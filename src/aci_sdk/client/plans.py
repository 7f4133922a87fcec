"""`computer.batch` and `computer.run_code`: many actions under one grant."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from aci_sdk.approvals import approvers
from aci_sdk.approvals.approvers import Approver
from aci_sdk.approvals.policies import Policy
from aci_sdk.client.agent import AsyncAgentHandle, Owner
from aci_sdk.client.agent_thread import start_agent
from aci_sdk.client.run import Run
from aci_sdk.errors import InvalidInput
from aci_sdk.plans.agents import BatchAgent, CodeAgent
from aci_sdk.plans.code import sandbox, screening
from aci_sdk.plans.receipts import Receipt, outline_of, read_receipt
from aci_sdk.safety.plan_grants import MAX_CODE_ACTIONS
from aci_sdk.safety.sites import Sites, origin_of, site_name
from aci_sdk.threads import block_on, on_engine
from aci_sdk.toolset.actions import Navigate, Plan

R = TypeVar("R", bound=Run)
Step = Mapping[str, Any] | Sequence[str]
SiteNames = str | Sequence[str]

CODE_SECONDS = 30
_CODE_ACTIONS = 200


class _Computer(Owner, Protocol):
    async def _start(
        self,
        approve: Approver | None,
        policies: Policy | Iterable[Policy],
        allowed_sites: SiteNames | None,
        kind: type[R],
        **settings: object,
    ) -> R: ...


class PlanRun(Run):
    """The run of a batch, or of code."""

    _agent: BatchAgent | CodeAgent

    @property
    def receipt(self) -> Receipt:
        """Its `.status`, its grant, and for a batch its `.steps` and the index that it `.halted_at`."""
        return block_on(on_engine(read_receipt(self._backend, self.id)))

    @property
    def output(self) -> str:
        """What the code has printed with `console.log`, up to 4,096 bytes."""
        return self._agent.output if isinstance(self._agent, CodeAgent) else ""


def _start_and_sites(url: str | None, sites: SiteNames | None) -> tuple[str | None, Sites]:
    url = None if url is None else Navigate.checked("url", url=url).url
    if url not in (None, "about:blank") and not (url.startswith("http") and origin_of(url)):
        raise InvalidInput(f"url must be an http or https address, not {url[:80]!r}.")
    if sites is None:
        return url, Sites.parse([site_name(url)]) if url and origin_of(url) else Sites(())
    declared = Sites.parse(sites)
    if url and declared.forbids(url):
        raise InvalidInput(declared.refusal(url))
    return url, declared


def _as_published(step: Step) -> object:
    if isinstance(step, list | tuple) and len(step) >= 2:
        return {"method": step[0], "selector": step[1], "arguments": step[2:]}
    return step


def batch_plan(steps: Sequence[Step], url: str | None, sites: SiteNames | None) -> Plan:
    if not isinstance(steps, list | tuple) or not steps:
        raise InvalidInput('A batch is a list of one or more steps, such as [("fill", "#q", "kettle")].')
    url, declared = _start_and_sites(url, sites)
    return Plan.checked("batch", steps=[_as_published(step) for step in steps], url=url, sites=declared.names)


def code_plan(code: str, language: str, url: str | None, sites: SiteNames | None) -> Plan:
    if not isinstance(code, str):
        raise InvalidInput("code must be a string of JavaScript.")
    url, declared = _start_and_sites(url, sites)
    screening.screen(code, str(language), declared)
    return Plan.checked("code", code=code, url=url, sites=declared.names)


def run_settings(plan: Plan, max_actions: int = _CODE_ACTIONS, *, per_step: bool = False) -> dict[str, Any]:
    """Those of its `RunSpec`. Whatever its grant does not cover asks, however loose the computer's `ask` is."""
    count = len(plan.steps)
    return {
        "goal": f"A batch of {count} step{'s' * (count > 1)}" if count else "Run code",
        "agent": "batch" if count else "code",
        "agent_settings": outline_of(plan, per_step),
        "allowed_sites": plan.sites or None,
        "ask": "risky",
        "max_steps": None if count else 1 + bool(plan.url) + max_actions,
    }


async def _start_plan(
    computer: _Computer, agent: BatchAgent | CodeAgent, approve: Approver | None, /, **settings: Any
) -> PlanRun:
    run = await computer._start(approve, (), kind=PlanRun, **settings)
    run._agent = agent
    start_agent(agent, AsyncAgentHandle(computer, run, approve and approvers.on_callers_loop(approve)))
    return run


class AsyncPlans:
    async def batch(
        self: _Computer,
        steps: Sequence[Step],
        *,
        url: str | None = None,
        sites: SiteNames | None = None,
        approve: Approver | None = None,
        approval_timeout: float = 600,
    ) -> PlanRun:
        """Start up to 50 steps under one approval, and return their run at once. They halt at the first failure.

        What can't be undone still asks. A batch that only hovers and scrolls asks nothing.

        Args:
            steps: each `(method, selector, *arguments)`, or a dict with `method`, `selector` and `arguments`.
            url: a page to open first.
            sites: where it may go and act; by default the site of `url`. With neither, the approval covers the
                site that is open, and a risky step anywhere else asks.
            approve, approval_timeout: as for `run`.

        Example:
            run = computer.batch([("fill", "#q", "kettle"), ("click", "button")], url=shop.url)
            run.wait().receipt.status
        """
        plan = batch_plan(steps, url, sites)
        return await _start_plan(
            self, BatchAgent(plan), approve, approval_timeout=approval_timeout, **run_settings(plan)
        )

    async def run_code(
        self: _Computer,
        code: str,
        *,
        url: str | None = None,
        sites: SiteNames | None = None,
        language: str = screening.LANGUAGE,
        approve: Approver | None = None,
        timeout: float = CODE_SECONDS,
        max_actions: int = _CODE_ACTIONS,
        approval_timeout: float = 600,
    ) -> PlanRun:
        """Start JavaScript in a sandbox under one approval, and return its run at once. Its result is what it returns.

        Args:
            code: the body of an async function that is given `page` and `console`.
            url: a page to open first.
            sites: the only ones that it may read or act on; by default the site of `url`.
            timeout: seconds, not counting time spent waiting for you.
            max_actions: at most 500. Finding an element by its selector is one.
            approve, approval_timeout: as for `run`.

        Example:
            computer.run_code("return await page.textContent('h1')", url=shop.url).result()
        """
        plan = code_plan(code, language, url, sites)
        if not (isinstance(timeout, int | float) and 0 < timeout <= 3600):
            raise InvalidInput("timeout must be a number of seconds, above 0 and at most 3,600.")
        if not (isinstance(max_actions, int) and 1 <= max_actions <= MAX_CODE_ACTIONS):
            raise InvalidInput(f"max_actions must be a whole number from 1 to {MAX_CODE_ACTIONS}.")
        sandbox.check_available()
        settings = run_settings(plan, max_actions)
        return await _start_plan(self, CodeAgent(plan, timeout), approve, approval_timeout=approval_timeout, **settings)
