"""An action's class, judged by its input alone. The executor also sees the page, and may raise it."""

from collections.abc import Mapping

from aci_sdk.protocol.actions import Risk
from aci_sdk.toolset import actions as act, keys
from aci_sdk.toolset.actions import ActionClass

ORDER: tuple[ActionClass, ...] = ("reversible", "risky", "irreversible")
RISK: dict[ActionClass, Risk] = {"reversible": "low", "risky": "medium", "irreversible": "high"}
_ALWAYS_REVERSIBLE = ("screenshot", "cursor_position", "mouse_move", "scroll", "wait", "zoom")


def strictest(*classes: ActionClass) -> ActionClass:
    return max(classes, key=ORDER.index)


def _breaks_line(text: str) -> bool:
    return "\n" in text or "\r" in text


def presses_enter(action: act.Action) -> bool:
    if isinstance(action, act.Press):
        return any("Enter" in chord.keys for chord in keys.chords(action.keys))
    return isinstance(action, act.Type) and _breaks_line(action.text)


def classify(action: act.Action) -> ActionClass:
    """The class of one of our own actions."""
    if presses_enter(action) or (isinstance(action, act.OpenTab) and action.url):
        return "risky"
    return "reversible" if isinstance(action, act.Plan) and not action.needs_grant else action.base_class


def classify_computer_action(input: Mapping[str, object]) -> ActionClass:
    """The class of a call to the `computer` tool, by the published table.

    Looking, moving, scrolling, waiting, typing without a line break and keys other than Enter are
    `"reversible"`. Everything else, unknown or malformed input included, is `"risky"`.

        classify_computer_action({"action": "type", "text": "hi\\n"})   # "risky"
    """
    action, text = (input.get("action"), input.get("text")) if isinstance(input, Mapping) else (None, None)
    if action in _ALWAYS_REVERSIBLE:
        return "reversible"
    if action == "type" and isinstance(text, str) and not _breaks_line(text):
        return "reversible"
    if action in ("key", "hold_key") and isinstance(text, str) and text:
        return "risky" if "return" in text.lower() or "enter" in text.lower() else "reversible"
    return "risky"
