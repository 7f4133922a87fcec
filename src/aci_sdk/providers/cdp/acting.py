"""Performing each kind of input in a tab, and checking that it took effect."""

import json
from collections.abc import Callable

from aci_sdk.errors import ActionFailed
from aci_sdk.providers.cdp import keyboard, targets
from aci_sdk.providers.cdp.mouse import Mouse
from aci_sdk.providers.cdp.session import CdpError
from aci_sdk.providers.cdp.tab import HANG_SECONDS, Tab
from aci_sdk.providers.cdp.targets import Aimed
from aci_sdk.providers.cdp.world import Refused
from aci_sdk.toolset import actions as act, keys
from aci_sdk.toolset.coordinates import Size

_STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_SCROLLING_KEYS = {"PageUp", "PageDown", "Home", "End", "Space", "ArrowUp", "ArrowDown"}
_TOGGLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_TRUTH = {
    "true": True,
    "on": True,
    "yes": True,
    "1": True,
    "false": False,
    "off": False,
    "no": False,
    "0": False,
}


class Hands:
    """The mouse and keyboard in one tab. `note` takes what the next observation should mention."""

    def __init__(self, tab: Tab, mouse: Mouse, note: Callable[[str], None]) -> None:
        self._tab = tab
        self._mouse = mouse
        self._note = note

    async def aim(self, action: act.Action) -> Aimed | None:
        tab, target = self._tab, action.aim
        match action:
            case act.Click() | act.MouseDown():
                return await targets.aim(tab, target or self._mouse.position, "click", guard=True)
            case act.Drag() | act.MouseUp() | act.Hover():
                return await targets.aim(tab, target or self._mouse.position, "point")
            case act.Type() | act.Select():
                return await targets.aim(tab, target, "field" if target else "element")
            case act.Press():
                return await targets.aim(tab, None, "element")
            case act.Scroll() | act.ScrollTo() | act.Read() if target:
                return await targets.aim(tab, target, "element")
        return None

    async def perform(self, action: act.Action, aimed: Aimed) -> None:
        tab, mouse = self._tab, self._mouse
        match action:
            case act.Click():
                return await self._click(action, aimed)
            case act.Type():
                return await self._type(action.text, aimed, replace=action.target is not None)
            case act.Select():
                return await self._select(action.value, aimed)
            case act.Press():
                chords = keys.chords(action.keys) * action.repeat
                await tab.guarded(keyboard.press(tab.session, chords, action.hold), HANG_SECONDS + action.hold)
                scrolls = not aimed.element.editable and any(_SCROLLING_KEYS & set(c.keys) for c in chords)
                await tab.settle(aimed.world, frame_first=scrolls)
                return None
            case act.Hover():
                await tab.guarded(mouse.move(tab.session, aimed.spot))
            case act.MouseDown() | act.MouseUp():
                await tab.guarded(mouse.set_button(tab.session, aimed.spot, isinstance(action, act.MouseDown)))
            case act.Drag():
                await tab.guarded(self._drag(action, aimed), HANG_SECONDS * 2)
            case act.ScrollTo():
                await tab.guarded(aimed.world.call("scrollTo", aimed.id))
        return await self._settle_press(aimed)

    async def _settle_press(self, aimed: Aimed) -> None:
        if missed := await self._tab.settle(aimed.world):
            raise Refused(f"{missed} took its place as the pointer arrived, so nothing was clicked")

    async def _click(self, action: act.Click, aimed: Aimed) -> None:
        tab, element = self._tab, aimed.element
        if element.tag == "select" and element.role == "combobox" and action.button == "left":
            options = await tab.guarded(aimed.world.call("offerOptions", aimed.id))
            self._note(
                f"{element.label} [{element.ref}] has the focus. Its options: "
                f"{json.dumps(options, ensure_ascii=False)}. Select one, or type it."
            )
        else:
            await tab.guarded(self._mouse.click(tab.session, aimed.spot, action.button, action.count, action.modifiers))
            if element.disabled:
                self._note(f"{element.label} is disabled.")
        await self._settle_press(aimed)

    async def _drag(self, action: act.Drag, aimed: Aimed) -> None:
        tab = self._tab
        path = [(await targets.aim(tab, p, "point")).spot if isinstance(p, str) else p for p in action.path]
        # Reaching a later ref may have scrolled the first away.
        start = (await targets.aim(tab, action.target, "point")).spot if isinstance(action.target, str) else aimed.spot
        if start != aimed.spot:
            raise Refused("it and its destination are not on the screen together. Scroll until both are")
        await self._mouse.drag(tab.session, [start, *path], action.modifiers)

    async def _type(self, text: str, aimed: Aimed, *, replace: bool) -> None:
        tab, world, element = self._tab, aimed.world, aimed.element
        todo = await tab.guarded(world.call("beginTyping", aimed.id, text)) if replace else "type"
        if todo == "nothing":
            text = text[len(text.rstrip("\r\n")) :]
        elif replace:
            clear = ["ctrl+a"] * (todo == "select") + ["Delete"] * (not text or text[0] in "\r\n")
            await tab.guarded(keyboard.press(tab.session, [keys.chords(chord)[0] for chord in clear]))
            if todo == "select":
                await tab.settle(world)  # a rich editor learns of the selection a task later
        elif not element.editable and element.tag != "select":
            self._note("No text field has the focus, so the keys went to the page.")
        await tab.guarded(keyboard.type_text(tab.session, text, element.editable), HANG_SECONDS + len(text) / 500)
        await tab.settle(world)
        checkable = replace and todo != "nothing" and world.alive and not {"\r", "\n"} & set(text)
        if checkable and (note := await tab.guarded(world.call("endTyping", text))):
            self._note(note)

    async def _select(self, value: bool | str | float | tuple[str, ...], aimed: Aimed) -> None:
        tab, world, element = self._tab, aimed.world, aimed.element
        if element.tag == "select":
            wanted = value if isinstance(value, tuple) else [_as_text(value)]
            await tab.guarded(world.call("choose", aimed.id, wanted))
            await tab.settle(world)
        elif element.role in _TOGGLES:
            await self._toggle(_TRUTH.get(_as_text(value).lower()), aimed)
        elif element.editable and not isinstance(value, bool | tuple):
            await self._type(" ".join(_as_text(value).splitlines()), aimed, replace=True)
        else:
            raise Refused("it is not a form control. If it opens a list, click it and then click the option")

    async def _toggle(self, wanted: bool | None, aimed: Aimed) -> None:
        tab, world = self._tab, aimed.world
        if wanted is None:
            raise Refused("it takes True or False")
        if ("checked" in aimed.element.states) == wanted:
            return
        await self._click(act.Click(), await tab.guarded(targets.aim(tab, aimed.element.ref, "click", guard=True)))
        try:
            took = await tab.guarded(world.call("isChecked", aimed.id)) == wanted
        except (Refused, CdpError):
            return  # the page answered the click by replacing the control
        if not took:
            raise Refused(f"a click did not {'check' if wanted else 'uncheck'} it")

    async def scroll(self, action: act.Scroll, aimed: Aimed | None, screen: Size) -> None:
        tab = self._tab
        world = aimed.world if aimed else await tab.guarded(tab.main_world())
        by_ref = aimed.id if aimed and isinstance(action.target, str) else None
        if aimed and by_ref and aimed.element.role == "iframe":
            inner = await tab.guarded(tab.frame_world(world, by_ref))
            world, by_ref = inner or world, None
        moved = None
        if not action.modifiers:
            point = aimed and aimed.inner_point
            moved = await tab.guarded(world.call("scrollAt", by_ref, point, action.direction, action.amount))
        if moved is None:
            moved = await self._wheel(action, aimed, screen)
        else:
            await tab.settle(world)
        if not moved:
            self._note(f"Nothing moved: there is no more to scroll {action.direction} there.")

    async def _wheel(self, action: act.Scroll, aimed: Aimed | None, screen: Size) -> bool:
        tab = self._tab
        if aimed is None or aimed.point is None:
            centre = (screen.width / 2, screen.height / 2)
            aimed = await tab.guarded(targets.aim(tab, action.target or centre, "point"))
        worlds = {aimed.world, await tab.main_world()}

        async def versions() -> list[object]:
            return [await world.call("version") if world.alive else None for world in worlds]

        before = await tab.guarded(versions())
        dx, dy = _STEPS[action.direction]
        distance = 0.8 * screen[abs(dy)] if action.amount is None else action.amount
        await tab.guarded(self._mouse.wheel(tab.session, aimed.spot, (dx * distance, dy * distance), action.modifiers))
        await tab.settle(aimed.world, frame_first=True)
        return None in before or aimed.element.tag == "canvas" or await tab.guarded(versions()) != before


def _as_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


async def navigate(tab: Tab, url: str) -> None:
    await tab.guarded(tab.main_world())
    session = tab.session
    # The browser may say that loading has begun only after it has answered the command.
    tab.activity.begin(f"announced {tab.activity.main_frame}", 0.5)
    if url == "reload":
        await tab.guarded(session.send("Page.reload"))
    elif url in act.HISTORY_MOVES:
        history = await session.send("Page.getNavigationHistory")
        index = history["currentIndex"] + (1 if url == "forward" else -1)
        if not 0 <= index < len(history["entries"]):
            raise ActionFailed(f"There is no page to go {url} to.")
        await tab.guarded(session.send("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"]))
    else:
        reply = await tab.guarded(session.send("Page.navigate", url=url))
        if reply.get("errorText") and not reply.get("isDownload") and reply["errorText"] not in _STILL_A_PAGE:
            await tab.settle()
            raise ActionFailed(f"Can't open {url}: {reply['errorText']}. Check the address and the network.")
    await tab.settle()


_STILL_A_PAGE = ("net::ERR_HTTP_RESPONSE_CODE_FAILURE",)
