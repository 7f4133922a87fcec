"""Having a model read one page, with no means to act."""

import asyncio
from typing import Any

from aci_sdk.backend import Observation
from aci_sdk.controls import AsyncControls
from aci_sdk.errors import InvalidInput, Unsupported
from aci_sdk.model_tools.handle import RunContext
from aci_sdk.model_tools.tool_results import ToolResult
from aci_sdk.threads import in_thread, settled, wait_for

_LONGEST_PAGE = 200_000


class _Reader:
    """The handle of a model that only reads."""

    def __init__(self, computer: AsyncControls, page: Observation) -> None:
        self.run_context = RunContext((0, 0), True, None, {}, max_steps=5)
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
    handle: Any = _Reader(computer, page)
    return await wait_for(
        in_thread(lambda: settled(agent.extract(handle, instruction, schema, page, text)), "aci-extract")
    )
