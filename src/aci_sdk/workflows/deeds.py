"""What a run really did, read from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from aci_sdk.backend import Element, Ref
from aci_sdk.protocol import ActionIntent, BrowserEvent
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.intents import from_intent

_ONLY_LOOKS = (act.Observe, act.Screenshot, act.CursorPosition, act.ReadConsole, act.ReadNetwork, act.Locate)


@dataclass(frozen=True)
class Sight:
    url: str = ""
    text: str = ""
    refs: tuple[Ref, ...] = ()


@dataclass(frozen=True)
class Deed:
    """A committed step."""

    action: act.Action
    url: str
    element: Element | None
    before: Sight
    url_after: str
    value: Any = None
    grave: bool = False
    signs_out: bool = False


def committed(events: Iterable[BrowserEvent]) -> tuple[str, list[Deed]]:
    """The address at which the run began, and its steps without those that only looked."""
    facts: dict[str, dict[str, Any]] = {}
    for event in events:
        if event.type in ("action.state_changed", "observation.created") and "actionId" in event.payload:
            facts.setdefault(event.payload["actionId"], {}).update(event.payload)
    deeds: list[Deed] = []
    sights: list[Sight] = []
    for fact in (fact for fact in facts.values() if fact.get("state") == "committed"):
        action, seen = from_intent(ActionIntent.parse(fact["action"])), fact.get("observation", {})
        element, url = Element(**fact["element"]) if "element" in fact else None, fact.get("url", "")
        if not isinstance(action, _ONLY_LOOKS):
            grave = fact.get("policy", {}).get("risk") in ("high", "critical")
            before = _sight_of(element, url, sights)
            after, signs_out = seen.get("url", url), "type=password" in seen.get("text", "")
            _add(deeds, Deed(action, url, element, before, after, fact.get("value"), grave, signs_out))
        if seen.get("text") and not _is_narrowed(action):
            refs = tuple(Ref(ref=r["ref"], role=r.get("role", ""), name=r.get("name", "")) for r in seen["refs"])
            sights.append(Sight(seen["url"], seen["text"], refs))
    return (deeds[0].url if deeds else ""), deeds


def _is_narrowed(action: act.Action) -> bool:
    """Such a look leaves out an element's row or its twins, and so can't show that it has none."""
    return isinstance(action, act.Observe) and any((action.controls_only, action.query, action.target, action.depth))


def _sight_of(element: Element | None, url: str, sights: list[Sight]) -> Sight:
    """The fullest of the latest looks that showed the element."""
    showing = [s for s in sights[-20:] if s.url == url and element and any(r.ref == element.ref for r in s.refs)]
    return max(reversed(showing), key=lambda sight: len(sight.refs), default=Sight())


def _add(deeds: list[Deed], deed: Deed) -> None:
    """A person types a few keys at a time, and corrects them. That is one step."""
    last, element = deeds[-1] if deeds else None, deed.element
    if last and last.element and element and last.element.ref == element.ref and isinstance(last.action, act.Type):
        text = _typed_on(last.action.text, deed.action, element.secret)
        if text is not None and not last.action.text.endswith("\n"):
            deeds[-1] = replace(last, action=last.action.model_copy(update={"text": text}), url_after=deed.url_after)
            return
    deeds.append(deed)


def _typed_on(text: str, action: act.Action, secret: bool) -> str | None:
    if isinstance(action, act.Type) and action.target is None:
        return text + action.text
    if isinstance(action, act.Press) and secret and "Enter" not in action.keys and "Tab" not in action.keys:
        return text
    if isinstance(action, act.Press) and action.keys == "Backspace" and action.repeat <= len(text):
        return text[: -action.repeat]
    return None
