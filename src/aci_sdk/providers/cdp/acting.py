"""Performing each kind of input in a tab, and checking that it took effect."""

import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import groupby

from aci_sdk.errors import ActionFailed
from aci_sdk.providers.cdp import keyboard, targets
from aci_sdk.providers.cdp.mouse import Mouse
from aci_sdk.providers.cdp.session import CdpError, Params
from aci_sdk.providers.cdp.tab import HANG_SECONDS, NO_CONTENT, Interrupted, Tab
from aci_sdk.providers.cdp.targets import Aimed
from aci_sdk.providers.cdp.world import Refused, World
from aci_sdk.toolset import actions as act, keys
from aci_sdk.toolset.coordinates import Size

_STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_SCROLLING_KEYS = {"PageUp", "PageDown", "Home", "End", "Space", "ArrowUp", "ArrowDown"}
_CLICK_TRIES = 4
_TOGGLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_TRUTH = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


class Hands:
    """The mouse and keyboard in one tab. `note` takes what the next observation should mention."""

    def __init__(self, tab: Tab, mouse: Mouse, note: Callable[[str], None]) -> None:
        self._tab = tab
        self._mouse = mouse
        self._note = note
        self._at_once = False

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
            case act.Scroll() | act.ScrollTo() | act.Read() | act.Focus() if target:
                return await targets.aim(tab, target, "element")
        return None

    async def perform(self, action: act.Action, aimed: Aimed) -> None:
        tab, mouse = self._tab, self._mouse
        match action:
            case act.Click():
                async with self._own_clipboard(action.button == "middle"):  # which pastes, on Linux
                    return await self._click(action, aimed)
            case act.Type() if aimed.element.tag == "select" and action.target is None and action.text.strip():
                return await self._choose([action.text.strip()], aimed, typed=True)
            case act.Type():
                self._at_once = action.at_once
                return await self._type(action.text, aimed, replace=action.target is not None)
            case act.Select():
                return await self._select(action.value, aimed)
            case act.Press():
                chords = keys.chords(action.keys) * action.repeat
                await tab.guarded(self._press(chords, action.hold), HANG_SECONDS + action.hold)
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
        return _check_press(await tab.settle(aimed.world))

    async def _press(self, chords: list[keys.Chord], hold: float) -> None:
        for pastes, group in groupby(chords, lambda chord: bool(keys.shortcuts([chord]) & keys.PASTES)):
            presses = list(group)
            async with self._own_clipboard(pastes):
                await keyboard.press(self._tab.session, presses, hold * len(presses) / len(chords))

    @asynccontextmanager
    async def _own_clipboard(self, may_paste: bool) -> AsyncIterator[None]:
        if not may_paste:
            yield
            return
        await self._tab.attach_frames()
        async with self._tab.clipboard.pasting(self._tab.worlds.values()):
            yield

    async def _click(self, action: act.Click, aimed: Aimed) -> None:
        tab, element = self._tab, aimed.element
        if element.tag == "select" and element.role == "combobox" and action.button == "left":
            return await self._offer_options(aimed)
        if element.disabled:
            self._note(f"{element.label} is disabled.")
        by_ref = isinstance(action.target, str)
        document, _, anchor = (element.href or "").partition("#")
        may_scroll = bool(anchor) and document == element.url.partition("#")[0]
        for tries_left in reversed(range(_CLICK_TRIES)):
            await tab.guarded(self._mouse.click(tab.session, aimed.spot, action.button, action.count, action.modifiers))
            miss = await tab.settle(aimed.world, frame_first=may_scroll, last=not (element.href or element.submits))
            if not (miss and by_ref and tries_left):
                break
            # The page heard nothing of a swallowed press, so it is safe to follow the element and press again.
            aimed = await tab.guarded(targets.aim(tab, element.ref, "click", guard=True))
        if miss == {} and by_ref:
            raise Refused("the click did not reach it. Observe again, to see what is in its place")
        return _check_press(miss)

    async def _offer_options(self, aimed: Aimed) -> None:
        tab, world, element = self._tab, aimed.world, aimed.element
        await tab.guarded(world.call("pressList", aimed.id))
        await tab.settle(world)
        with suppress(Refused, CdpError):  # the page answered by replacing the list
            options = json.dumps(await tab.guarded(world.call("options", aimed.id)), ensure_ascii=False)
            name = f"{element.label} [{element.ref}]"
            self._note(f"{name} has the focus. Its options: {options}. Select one, or type it.")

    async def _drag(self, action: act.Drag, aimed: Aimed) -> None:
        tab = self._tab
        path = [(await targets.aim(tab, p, "point")).spot if isinstance(p, str) else p for p in action.path]
        # Reaching a later ref may have scrolled the first away.
        start = (await targets.aim(tab, action.target, "point")).spot if isinstance(action.target, str) else aimed.spot
        if start != aimed.spot:
            raise Refused("it and its destination are not on the screen together. Scroll until both are")
        await self._mouse.drag(tab.session, [start, *path], action.modifiers)

    async def _reach_through_frames(self, aimed: Aimed) -> None:
        """A field's own document can't tell whether its frame is covered or out of view."""
        if aimed.world.owner:
            point = await self._tab.guarded(aimed.world.call("reach", aimed.id))
            await self._tab.guarded(targets.on_screen(aimed.world, point))

    async def _verify(self, world: World, started: int, *, last: bool = True) -> None:
        """Let the page react, then check that the field kept what it was given."""
        tab = self._tab
        await tab.settle(world, last=last)
        with suppress(CdpError):  # the page answered by leaving
            if note := await tab.guarded(world.call("verify", tab.activity.started != started)):
                self._note(note)

    async def _type(self, text: str, aimed: Aimed, *, replace: bool) -> None:
        if replace:
            await self._reach_through_frames(aimed)
        if replace or (aimed.element.editable and text.strip("\r\n")):
            return await self._fill(text, aimed.world, aimed.id, replace)
        if not aimed.element.editable:
            self._note("No text field has the focus, so the keys went to the page.")
        await self._send_text(text, editable=False)
        await self._tab.settle(aimed.world)
        return None

    async def _fill(self, text: str, world: World, field: int, replace: bool, *, last: bool = True) -> None:
        tab, started = self._tab, self._tab.activity.started
        line = text.rstrip("\r\n")
        try:
            todo = await tab.guarded(world.call("beginTyping", field, line, replace))
        except Interrupted as why:
            raise ActionFailed(f"Nothing was typed. {why}") from None
        if isinstance(todo, list):
            for box, piece in zip(todo, [*line[:-1], text[len(line) - 1 :]], strict=True):
                await self._fill(piece, world, box, replace=True, last=False)
            return
        if todo == "set":
            await tab.guarded(world.call("setValue", field, line))
        elif replace:
            clear = ["ctrl+a"] * (todo == "select") + ["Delete"] * (not text or text[0] in "\r\n")
            await tab.guarded(keyboard.press(tab.session, [keys.chords(chord)[0] for chord in clear]))
            if todo == "select":
                await tab.settle(world)  # a rich editor learns of the selection a task later
        is_code = "\n" in line and await tab.guarded(world.call("isCodeEditor", field))
        if is_code:
            await tab.guarded(keyboard.insert(tab.session, line))
        await self._send_text(text[len(line) :] if todo == "set" or is_code else text, editable=True)
        if {"\r", "\n"} & set(text):
            await tab.settle(world)  # Enter may rightly empty the field
        else:
            await self._verify(world, started, last=last)

    async def _send_text(self, text: str, *, editable: bool) -> None:
        tab = self._tab
        try:
            await tab.guarded(
                keyboard.type_text(tab.session, text, editable, self._at_once), HANG_SECONDS + len(text) / 500
            )
        except Interrupted:
            if tab.dialog and not text.endswith(("\r", "\n")):
                self._note("The dialog opened during typing, so check the field afterwards.")
            raise

    async def _choose(self, wanted: Sequence[str], aimed: Aimed, *, typed: bool = False) -> None:
        await self._reach_through_frames(aimed)
        started = self._tab.activity.started
        await self._tab.guarded(aimed.world.call("choose", aimed.id, wanted, typed))
        await self._verify(aimed.world, started)

    async def _select(self, value: bool | str | float | tuple[str, ...], aimed: Aimed) -> None:
        element = aimed.element
        if element.tag == "select":
            await self._choose(value if isinstance(value, tuple) else [_as_text(value)], aimed)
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
        ref = aimed.element.ref
        await self._click(act.Click(target=ref), await tab.guarded(targets.aim(tab, ref, "click", guard=True)))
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
        under = {await tab.main_world(): None, aimed.world: aimed.id}

        async def versions() -> list[object]:
            return [await world.call("wheelMark", id) if world.alive else None for world, id in under.items()]

        before = await tab.guarded(versions())
        dx, dy = _STEPS[action.direction]
        distance = 0.8 * screen[abs(dy)] if action.amount is None else action.amount
        await tab.guarded(self._mouse.wheel(tab.session, aimed.spot, (dx * distance, dy * distance), action.modifiers))
        await tab.settle(aimed.world, frame_first=True)
        return None in before or aimed.element.tag == "canvas" or await tab.guarded(versions()) != before


def _check_press(miss: Params | None) -> None:
    if miss:
        raise Refused(f"{miss['hit']} took its place as the pointer arrived, so nothing was clicked")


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
        tab.status = None
        reply = await tab.guarded(session.send("Page.navigate", url=url))
        if reply.get("errorText") and not reply.get("isDownload") and reply["errorText"] not in _STILL_A_PAGE:
            await tab.settle()
            if tab.status not in NO_CONTENT:
                raise ActionFailed(f"Can't open {url}: {reply['errorText']}. Check the address and the network.")
    await tab.settle()


_STILL_A_PAGE = ("net::ERR_HTTP_RESPONSE_CODE_FAILURE",)
