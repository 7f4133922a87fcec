"""Setting a list, a checkbox or another control to a value."""

from collections.abc import Sequence

from aci_sdk.providers.cdp import targets
from aci_sdk.providers.cdp.acting import Hands
from aci_sdk.providers.cdp.session import CdpError
from aci_sdk.providers.cdp.targets import Aimed
from aci_sdk.providers.cdp.text_entry import type_text
from aci_sdk.providers.cdp.world import Refused
from aci_sdk.toolset import actions as act

_TOGGLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_TRUTH = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


async def choose(hands: Hands, wanted: Sequence[str], aimed: Aimed, *, typed: bool = False) -> None:
    await hands.reach_through_frames(aimed)
    started = hands.tab.activity.started
    await hands.tab.guarded(aimed.world.call("choose", aimed.id, wanted, typed))
    await hands.verify(aimed.world, started)


async def select(hands: Hands, value: bool | str | float | tuple[str, ...], aimed: Aimed) -> None:
    element = aimed.element
    if element.tag == "select":
        await choose(hands, value if isinstance(value, tuple) else [_as_text(value)], aimed)
    elif element.role in _TOGGLES:
        await _toggle(hands, _TRUTH.get(_as_text(value).lower()), aimed)
    elif element.editable and not isinstance(value, bool | tuple):
        await type_text(hands, " ".join(_as_text(value).splitlines()), aimed, replace=True)
    else:
        raise Refused("it is not a form control. If it opens a list, click it and then click the option")


async def _toggle(hands: Hands, wanted: bool | None, aimed: Aimed) -> None:
    tab, world = hands.tab, aimed.world
    if wanted is None:
        raise Refused("it takes True or False")
    if ("checked" in aimed.element.states) == wanted:
        return
    ref = aimed.element.ref
    await hands.click(act.Click(target=ref), await tab.guarded(targets.aim(tab, ref, "click", guard=True)))
    try:
        took = await tab.guarded(world.call("isChecked", aimed.id)) == wanted
    except (Refused, CdpError):
        return  # the page answered the click by replacing the control
    if not took:
        raise Refused(f"a click did not {'check' if wanted else 'uncheck'} it")


def _as_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
