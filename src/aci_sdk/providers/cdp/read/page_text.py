"""The text that a tab or an element shows, through frames and closed shadow roots."""

import asyncio
import re
from contextlib import suppress

from aci_sdk.errors import ActionFailed
from aci_sdk.providers.cdp.read.observing import FRAME_SECONDS, call_through_closed_roots
from aci_sdk.providers.cdp.tab import Tab
from aci_sdk.providers.cdp.world import World


async def read(tab: Tab, world: World, element: int | None = None) -> str:
    reply = await call_through_closed_roots(tab, world, "read", element)
    # Every second piece is the id of an iframe.
    pieces = re.split(rf"{reply['mark']}:(\d+):", reply["text"])
    pieces[1::2] = await asyncio.gather(*(_in_frame(tab, world, int(id)) for id in pieces[1::2]))
    return "".join(pieces).strip() if len(pieces) > 1 else pieces[0]


async def _in_frame(tab: Tab, parent: World, iframe: int) -> str:
    with suppress(ActionFailed, TimeoutError):
        async with asyncio.timeout(FRAME_SECONDS):
            if world := await tab.frame_world(parent, iframe):
                return await read(tab, world)
    return ""
