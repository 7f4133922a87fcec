"""What the executor needs from a driver. Points and boxes here are in the screen's own units."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from aci_sdk.backend import Element, Frame, Observation, Picture
from aci_sdk.toolset.actions import Action, Observe
from aci_sdk.toolset.coordinates import Size


@dataclass(frozen=True)
class Resolved:
    """Where an action would land. A provider may subclass it to carry more to `perform`."""

    url: str
    element: Element | None = None
    point: tuple[float, float] | None = None


class Provider(Protocol):
    """One computer. The executor makes one call at a time, and may cancel it."""

    name: str

    @property
    def screen(self) -> Size: ...

    @property
    def image_size(self) -> Size:
        """The size of its screenshots, which a dense display makes larger than the screen."""

    @property
    def url(self) -> str: ...

    async def resolve(self, action: Action) -> Resolved:
        """Find the action's real target. It may scroll, and does nothing else."""

    async def perform(self, action: Action, resolved: Resolved) -> JsonValue:
        """Act, wait for what that started, and return any value that was read."""

    async def observe(self, options: Observe, *, reuse: bool = False) -> Observation:
        """Describe the screen. With `reuse`, one just made may serve, if nothing has changed since."""

    async def screenshot(self, tab_id: str | None) -> Observation:
        """An observation with a lossless picture and no outline."""

    async def hold(self, tab_id: str | None) -> Picture | None:
        """The action just resolved will wait for a person. Returns the screen to show them."""

    def frames(self) -> AsyncGenerator[Frame, None]:
        """The live screen. Nothing is captured while nobody reads."""

    async def close(self) -> None: ...
