"""Raising an action's class from what it would really operate."""

import re
from typing import NamedTuple

from aci_sdk.backend import Element
from aci_sdk.toolset import actions as act, keys
from aci_sdk.toolset.actions import ActionClass
from aci_sdk.toolset.classify import classify, presses_enter, strictest

_CONSEQUENCES = {
    "It may place an order or move money.": r"(place|confirm|complete|submit) (\w+ )?(order|payment)|buy|purchase|pay",
    "It may delete something for good.": r"delete|erase|destroy",
    "It may send or publish something.": r"send|publish",
}
_USUAL: dict[ActionClass, str] = {
    "reversible": "It changes only what is on the screen.",
    "risky": "It may change something on the site.",
    "irreversible": "It may do something that can't be undone.",
}


class Judgement(NamedTuple):
    action_class: ActionClass
    side_effect: str


def _operates_blindly(action: act.Action) -> bool:
    """Whether the keys move the focus and then operate whatever has it, which nobody can see beforehand."""
    if not isinstance(action, act.Press):
        return False
    pressed = [key for chord in keys.chords(action.keys) * action.repeat for key in chord.keys]
    return "Tab" in pressed and bool({"Enter", "Space"} & set(pressed[pressed.index("Tab") :]))


def _operated_label(action: act.Action, element: Element) -> str | None:
    """The label of the control that the action operates, or None if it operates none."""
    if isinstance(action, act.Click | act.MouseDown | act.MouseUp | act.Drag | act.Download):
        return "" if element.editable else element.name
    if presses_enter(action):
        in_form = element.form and element.tag == "input" and not element.submits
        return element.form.submit if in_form and element.form else "" if element.editable else element.name
    spaces = (isinstance(action, act.Press) and "Space" in action.keys) or (
        isinstance(action, act.Type) and " " in action.text
    )
    return element.name if spaces and not element.editable and element.role != "page" else None


def judge(action: act.Action, element: Element | None) -> Judgement:
    """The action's class on this page. It is never lower than its class by input alone."""
    action_class = classify(action)
    if _operates_blindly(action):
        return Judgement("irreversible", "It moves the focus and operates whatever has it then.")
    if element and (label := _operated_label(action, element)) is not None:
        action_class = strictest(action_class, "risky")
        for side_effect, pattern in _CONSEQUENCES.items():
            if re.search(rf"\b({pattern})\b", label, re.IGNORECASE):
                return Judgement("irreversible", side_effect)
    return Judgement(action_class, _USUAL[action_class])
