"""A clipboard for each computer.

The browser has one for all its contexts, and with a window that is the person's own. So each computer remembers what
its pages copied, and its pastes give that and nothing else.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import ClassVar

from aci_sdk.providers.cdp.session import Params, Session
from aci_sdk.providers.cdp.world import WORLD_NAME, World
from aci_sdk.threads import spawn

_BINDING = "aciCopied"
_FRAME_SECONDS = 1


class Clipboard:
    _in_browser: ClassVar[dict[str, str] | None] = None
    """The content that the browser's own clipboard was last given, by whichever computer."""

    def __init__(self) -> None:
        self._content: dict[str, str] = {}

    @property
    def text(self) -> str:
        """All that it holds, in every form."""
        return "\n".join(self._content.values())

    async def follow(self, session: Session) -> None:
        session.on("Runtime.bindingCalled", self._copied)
        await session.send("Runtime.addBinding", name=_BINDING, executionContextName=WORLD_NAME)

    def _copied(self, event: Params) -> None:
        if event["name"] == _BINDING:
            self._content, in_browser = json.loads(event["payload"])
            Clipboard._in_browser = self._content if in_browser else None

    @asynccontextmanager
    async def pasting(self, worlds: Iterable[World]) -> AsyncIterator[None]:
        """Meanwhile, a paste in any of these documents gives this clipboard."""
        worlds = list(worlds)
        try:
            await _expect(worlds, {})  # its answers come after the news of any copy that was just made
            await _expect(worlds, self._content, in_browser=self._content is Clipboard._in_browser)
            yield
        finally:
            spawn(_expect(worlds, None))


async def _expect(worlds: list[World], content: dict[str, str] | None, *, in_browser: bool = False) -> None:
    # A frame that hangs or has gone takes no paste either.
    if calls := [spawn(world.call("expectPaste", content, in_browser)) for world in worlds]:
        await asyncio.wait(calls, timeout=_FRAME_SECONDS)
