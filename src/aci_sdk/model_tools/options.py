"""The options that say which tools a model gets. `ModelAgent` and `Tools` both take them."""

from collections.abc import Callable, Iterable
from typing import Any

from aci_sdk.errors import InvalidInput
from aci_sdk.model_tools.browser_members import OFF_BY_DEFAULT
from aci_sdk.model_tools.calls import Function, Kit
from aci_sdk.model_tools.handle import Handle, RunContext
from aci_sdk.model_tools.python_tools import PythonTool, python_tools


class ToolOptions:
    def __init__(self, tools: Iterable[Callable[..., Any] | PythonTool], vision: bool, enable: Iterable[str]) -> None:
        self.tools = python_tools(tools)
        self.vision = vision
        self.enable = (enable,) if isinstance(enable, str) else tuple(enable)
        if unknown := set(self.enable) - set(OFF_BY_DEFAULT):
            raise InvalidInput(f"enable takes {', '.join(OFF_BY_DEFAULT)}, not {min(unknown)!r}.")

    def kit(self, run: RunContext, *more: Function) -> Kit:
        return Kit(run.size, run.browser, self.vision, self.enable, (*(tool.function for tool in self.tools), *more))

    def bound_to(self, handle: Handle) -> list[PythonTool]:
        return [tool.bound_to(handle) for tool in self.tools]
