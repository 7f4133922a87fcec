"""Where a computer and its runs meet models: one page's extraction, a run's sequel, and the record of calls."""

import asyncio
import json
from typing import TYPE_CHECKING, Any

from aci_sdk.analysis.stores import stored_screenshot
from aci_sdk.backend import Backend, Observation
from aci_sdk.controls import AsyncControls
from aci_sdk.errors import InvalidInput, Unsupported
from aci_sdk.model_tools.handle import Situation
from aci_sdk.model_tools.tool_results import ToolResult
from aci_sdk.threads import in_thread, on_engine, settled, wait_for

if TYPE_CHECKING:
    import pandas as pd

_STEPS_RECALLED = 60
_LONGEST_PAGE = 200_000


class _Reader:
    """The seat of a model that only reads."""

    def __init__(self, computer: AsyncControls, page: Observation) -> None:
        self.situation = Situation((0, 0), True, None, {}, max_steps=5)
        self._log = computer._log
        self._page = page

    async def perform(self, *_: object, **__: object) -> ToolResult:
        raise Unsupported("A model that extracts can't act.")

    async def observe(self) -> Observation:
        return self._page

    async def _late_page(self) -> None:
        return None

    async def _ended(self) -> None:
        await asyncio.Future()


async def extract(computer: AsyncControls, instruction: str, schema: Any, model: Any) -> Any:
    from aci_sdk.agents.model_agent import as_model_agent

    agent = as_model_agent(model)
    agent.prepare()
    text = await computer.read()
    if len(text) > _LONGEST_PAGE:
        raise InvalidInput(
            f"The page has {len(text):,} characters, and extract takes {_LONGEST_PAGE:,}. Use tables() or read()."
        )
    page = await computer.observe()
    seat: Any = _Reader(computer, page)
    return await wait_for(
        in_thread(lambda: settled(agent.extract(seat, instruction, schema, page, text)), "aci-extract")
    )


async def account_of(backend: Backend, run_id: str) -> str:
    """What a run did, for the model that carries on from it. Being text, it suits any vendor and survives restarts."""
    info = await on_engine(backend.run(run_id))
    table = await on_engine(backend.table("steps", run_id, _STEPS_RECALLED))
    lines = [info.spec.background, f"Earlier task: {info.spec.goal}"]
    for step in table.records():
        if step["reasoning"]:
            lines.append(f"You thought: {step['reasoning']!s:.600}")
        lines.append(
            f"{step['kind']} {step['target'] or ''} {step['input']!s:.200}: {step['error'] or step['status']!s:.200}"
        )
    if ending := info.ending:
        lines.append(
            f"It was cut short: {ending.error}" if ending.error else f"Your answer: {json.dumps(ending.answer)}"
        )
    return "\n".join(filter(None, lines))[-40_000:]


def with_requests(calls: "pd.DataFrame", backend: Backend, images: bool) -> "pd.DataFrame":
    from aci_sdk.agents import transcript

    requests: Any = list(
        transcript.requests(calls["request"], lambda name: stored_screenshot(backend, name) if images else None)
    )
    return calls.assign(request=requests, response=[json.loads(text) for text in calls["response"]])
