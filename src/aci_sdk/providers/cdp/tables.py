"""Reading a tab's tables."""

from pydantic import JsonValue

from aci_sdk.providers.cdp import reading
from aci_sdk.providers.cdp.extracting import in_each_frame
from aci_sdk.providers.cdp.tab import Tab

_SECONDS = 60


async def read(tab: Tab) -> JsonValue:
    return await tab.guarded(_read(tab), _SECONDS)


async def _read(tab: Tab) -> JsonValue:
    if len(tab.worlds) > 1 or await tab.in_main_world(lambda world: world.call("hidesContent")):
        await reading.with_cells(tab)  # a walk is what finds frames and closed shadow roots
    return [table for found in (await in_each_frame(tab, "tables")).values() for table in found]
