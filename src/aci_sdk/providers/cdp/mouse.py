"""Trusted mouse events. They are sent together, and the browser keeps their order."""

import asyncio
from itertools import pairwise

from aci_sdk.providers.cdp.keyboard import modifier_bits
from aci_sdk.providers.cdp.session import Params, Session

Point = tuple[float, float]

_BUTTONS = {"left": 1, "right": 2, "middle": 4}
_DRAG_STEPS = 4


class Mouse:
    def __init__(self) -> None:
        self.position: Point = (0, 0)
        self._held = False

    def _event(self, type: str, point: Point, modifiers: tuple[str, ...] = (), **details: object) -> Params:
        self.position = point
        held = {"button": "left", "buttons": 1} if self._held else {}
        return {
            "type": type,
            "x": point[0],
            "y": point[1],
            "modifiers": modifier_bits(modifiers),
            **held,
            **details,
        }

    @staticmethod
    async def _send(session: Session, *events: Params) -> None:
        await asyncio.gather(*(session.send("Input.dispatchMouseEvent", **event) for event in events))

    async def move(self, session: Session, point: Point, modifiers: tuple[str, ...] = ()) -> None:
        await self._send(session, self._event("mouseMoved", point, modifiers))

    async def click(
        self,
        session: Session,
        point: Point,
        button: str = "left",
        count: int = 1,
        modifiers: tuple[str, ...] = (),
    ) -> None:
        self._held = False
        events = [self._event("mouseMoved", point, modifiers)]
        for number in range(1, count + 1):
            for type, buttons in (("mousePressed", _BUTTONS[button]), ("mouseReleased", 0)):
                events.append(self._event(type, point, modifiers, button=button, buttons=buttons, clickCount=number))
        await self._send(session, *events)

    async def set_button(self, session: Session, point: Point, down: bool, modifiers: tuple[str, ...] = ()) -> None:
        move = self._event("mouseMoved", point, modifiers)
        self._held = down
        type = "mousePressed" if down else "mouseReleased"
        await self._send(session, move, self._event(type, point, modifiers, button="left", clickCount=1))

    async def drag(self, session: Session, path: list[Point], modifiers: tuple[str, ...]) -> None:
        """In steps, since a page starts a drag on one move and finds its drop zone on the next."""
        await self.set_button(session, path[0], True, modifiers)
        steps = _DRAG_STEPS if len(path) < _DRAG_STEPS else 1
        try:
            for (x0, y0), (x1, y1) in pairwise(path):
                for share in (step / steps for step in range(1, steps + 1)):
                    await self.move(session, (x0 + (x1 - x0) * share, y0 + (y1 - y0) * share), modifiers)
        finally:
            await asyncio.shield(self.set_button(session, self.position, False, modifiers))

    async def wheel(self, session: Session, point: Point, delta: Point, modifiers: tuple[str, ...]) -> None:
        wheel = self._event("mouseWheel", point, modifiers, deltaX=delta[0], deltaY=delta[1])
        await self._send(session, self._event("mouseMoved", point, modifiers), wheel)
