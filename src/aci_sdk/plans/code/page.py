"""The `page` that code is given. Each of its calls is checked here, and becomes actions for the executor."""

from typing import Any

from pydantic import JsonValue

from aci_sdk.errors import ActionDenied, InvalidInput
from aci_sdk.plans.steps import Send, perform_step
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.batch_steps import BatchStep

_AS_STEPS = {
    "click": "click",
    "dblclick": "doubleClick",
    "fill": "fill",
    "type": "type",
    "press": "press",
    "hover": "hover",
    "selectOption": "selectOptionFromDropdown",
    "scrollTo": "scrollTo",
}


async def call_page(send: Send, name: str, arguments: list[Any], seconds_left: float) -> JsonValue:
    match name, arguments:
        case "press", [keys]:
            await send(act.Press.checked("page.press", keys=keys))
        case _, [selector, *rest] if name in _AS_STEPS:
            step = BatchStep.checked(f"page.{name}", method=_AS_STEPS[name], selector=selector, arguments=rest)
            await perform_step(send, step)
        case "goto", [url, *_]:
            await send(act.Navigate.checked("page.goto", url=url))
        case "textContent", [selector]:
            ref = (await send(act.Locate.checked("page.textContent", selector=selector))).value
            return (await send(act.Read(target=str(ref)))).value
        case (("url" | "title"), []):
            page = (await send(act.Observe(format="accessibility"))).page
            return getattr(page, name, None)
        case "screenshot", _:
            page = (await send(act.Screenshot())).page
            return page.picture.name if page and page.picture else None
        case "waitForTimeout", [int(milliseconds) | float(milliseconds)]:
            await send(act.Wait.checked("page.waitForTimeout", seconds=min(milliseconds / 1000, seconds_left)))
        case (("fetch" | "sandboxFs"), _):
            raise ActionDenied(f"Code has no {name}. It acts only through `page`.")
        case _:
            raise InvalidInput(f"page.{name[:40]} does not take these arguments.")
    return None
