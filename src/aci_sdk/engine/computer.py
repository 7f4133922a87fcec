"""An open computer, and who has control of it."""

import asyncio
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import JsonValue

from aci_sdk.backend import ActionEvent, ComputerSpec, Request
from aci_sdk.engine.run import LiveRun
from aci_sdk.errors import ControlledElsewhere
from aci_sdk.providers.interface import Provider
from aci_sdk.toolset.coordinates import Size


@dataclass
class Attempt:
    """An action with an idempotency key that has reached the provider."""

    action_hash: str
    finished: bool = False
    value: JsonValue = None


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

    done: dict[str, Attempt] = field(default_factory=dict)
    """By idempotency key."""
    actions: deque[ActionEvent] = field(default_factory=lambda: deque(maxlen=1000))
    next_action: asyncio.Event = field(default_factory=asyncio.Event)

    def announce(self, request: Request, run: LiveRun, point: tuple[float, float] | None, ok: bool) -> None:
        toolset, member = request.member or ("browser", request.action.kind)
        x, y = (round(point[0]), round(point[1])) if point else (None, None)
        width, height = self.provider.screen
        id = self.actions[-1].id + 1 if self.actions else 1
        event = ActionEvent(
            id=id,
            at=datetime.now(UTC),
            toolset=toolset,
            member=member,
            x=x,
            y=y,
            screen_w=width,
            screen_h=height,
            run_id=run.id,
            ok=ok,
        )
        self.actions.append(event)
        self.next_action.set()
        self.next_action = asyncio.Event()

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
