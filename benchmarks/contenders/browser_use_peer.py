"""browser-use, driven as its own agent drives it, without a model. `process.py` turns its telemetry off."""

import asyncio
import base64
import os

from browser_use import BrowserSession
from browser_use.browser.events import ClickElementEvent

from .base import VIEWPORT, Contender, Seen, launch_options


class BrowserUse(Contender):
    def __init__(self):
        self.run = asyncio.new_event_loop().run_until_complete
        self.session = BrowserSession(
            **launch_options(), viewport=VIEWPORT, enable_default_extensions=False, chromium_sandbox=os.geteuid() != 0
        )
        self.run(self.session.start())

    def observe(self):
        state = self.run(self.session.get_browser_state_summary(include_screenshot=True))
        self.elements = state.dom_state.selector_map.values()
        return Seen(state.dom_state.llm_representation(), base64.b64decode(state.screenshot))

    def navigate(self, url):
        self.run(self.session.navigate_to(url))
        return self.observe()

    def find(self, role, name):
        return next(
            node for node in self.elements if node.ax_node and (node.ax_node.role, node.ax_node.name) == (role, name)
        )

    def click(self, target):
        async def dispatch():
            event = await self.session.event_bus.dispatch(ClickElementEvent(node=target))
            await event.event_result(raise_if_any=True, raise_if_none=False)

        self.run(dispatch())
        return self.observe()

    def close(self):
        self.run(self.session.kill())
