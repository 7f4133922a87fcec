"""An open computer, and who has control of it."""

import asyncio
from dataclasses import dataclass, field

from aci_sdk.backend import ComputerSpec
from aci_sdk.engine.run import LiveRun
from aci_sdk.errors import ControlledElsewhere
from aci_sdk.providers.interface import Provider
from aci_sdk.toolset.coordinates import Size


@dataclass
class OpenComputer:
    id: str
    spec: ComputerSpec
    provider: Provider
    image_size: Size
    """Of the latest screenshot, as its header gives it."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held for one action at a time."""
    controller: LiveRun | None = None
    """The agent's run that has the computer to itself."""
    direct: LiveRun | None = None
    """The implicit run that holds the person's own calls."""

    def check_control(self, run: LiveRun) -> None:
        if self.controller and self.controller is not run:
            raise ControlledElsewhere(
                f"The run {self.controller.spec.goal[:80]!r} has control of this computer. An agent must use the "
                "handle that it was given. To act yourself, wait for computer.current_run, or stop it."
            )


class Turn:
    """One action's hold on a computer."""

    def __init__(self, lock: asyncio.Lock) -> None:
        self._lock = lock
        self._held = False

    async def __aenter__(self) -> None:
        self._held = await self._lock.acquire()

    async def __aexit__(self, *_: object) -> None:
        if self._held:
            self._held = False
            self._lock.release()

    async def sleep(self, seconds: float) -> None:
        """Let others use the computer meanwhile."""
        await self.__aexit__()
        await asyncio.sleep(seconds)
        await self.__aenter__()
