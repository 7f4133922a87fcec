"""A provider with one button and no browser, for tests that need thousands of steps."""

import asyncio
import io

from PIL import Image

from aci_sdk.backend import Element, Observation, Picture
from aci_sdk.providers.interface import Resolved
from aci_sdk.toolset.coordinates import Size


class MemoryProvider:
    name, url = "local-playwright", "http://127.0.0.1/"
    resolves_targets = guards_network = True
    lost, capabilities = False, None
    screen = image_size = Size(100, 100)

    def __init__(self):
        self.label = "Go"
        self.clicked = []
        """The button's label at each click."""

    @classmethod
    async def open(cls, *_):
        return cls()

    async def resolve(self, action):
        await asyncio.sleep(0)
        button = Element(ref="ref_1", role="button", name=self.label, url=self.url)
        return Resolved(self.url, button if action.aim else None)

    async def perform(self, action, resolved):
        await asyncio.sleep(0)
        self.clicked.append(self.label)

    async def observe(self, options, *, reuse=False):
        encoded = io.BytesIO()
        Image.new("L", self.screen, len(self.clicked) % 256).save(encoded, "PNG")
        return Observation(url=self.url, title="", picture=Picture(data=encoded.getvalue()))

    def follow_input(self):
        return None

    def take_logs(self):
        return [], []

    async def _nothing(self, *_):
        return None

    hold = guard = was_lost = pending = late_change = caused = close = _nothing
