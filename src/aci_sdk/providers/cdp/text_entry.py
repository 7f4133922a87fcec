"""Typing into a field or an editor."""

from aci_sdk.errors import ActionFailed
from aci_sdk.providers.cdp import keyboard
from aci_sdk.providers.cdp.acting import Hands
from aci_sdk.providers.cdp.tab import HANG_SECONDS, Interrupted
from aci_sdk.providers.cdp.targets import Aimed
from aci_sdk.providers.cdp.world import World
from aci_sdk.toolset import keys


async def type_text(hands: Hands, text: str, aimed: Aimed, *, replace: bool, at_once: bool = False) -> None:
    if replace:
        await hands.reach_through_frames(aimed)
    if replace or (aimed.element.editable and text.strip("\r\n")):
        return await _fill(hands, text, aimed.world, aimed.id, replace, at_once)
    if not aimed.element.editable:
        hands.note("No text field has the focus, so the keys went to the page.")
    await _send_text(hands, text, at_once, editable=False)
    await hands.tab.settle(aimed.world)
    return None


async def _fill(
    hands: Hands, text: str, world: World, field: int, replace: bool, at_once: bool, *, last: bool = True
) -> None:
    tab, started = hands.tab, hands.tab.activity.started
    line = text.rstrip("\r\n")
    try:
        todo = await tab.guarded(world.call("beginTyping", field, line, replace))
    except Interrupted as why:
        raise ActionFailed(f"Nothing was typed. {why}") from None
    if isinstance(todo, list):
        for box, piece in zip(todo, [*line[:-1], text[len(line) - 1 :]], strict=True):
            await _fill(hands, piece, world, box, True, at_once, last=False)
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
    await _send_text(hands, text[len(line) :] if todo == "set" or is_code else text, at_once, editable=True)
    if {"\r", "\n"} & set(text):
        await tab.settle(world)  # Enter may rightly empty the field
    else:
        await hands.verify(world, started, last=last)


async def _send_text(hands: Hands, text: str, at_once: bool, *, editable: bool) -> None:
    tab = hands.tab
    try:
        await tab.guarded(keyboard.type_text(tab.session, text, editable, at_once), HANG_SECONDS + len(text) / 500)
    except Interrupted:
        if tab.dialog and not text.endswith(("\r", "\n")):
            hands.note("The dialog opened during typing, so check the field afterwards.")
        raise
