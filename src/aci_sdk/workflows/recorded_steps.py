"""What a run really did, read from its events."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from aci_sdk.backend import Effects, Element, Ref
from aci_sdk.protocol import ActionIntent, BrowserEvent
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.intents import from_intent
from aci_sdk.workflows.pages import is_partial

_ONLY_LOOKS = (act.Observe, act.Screenshot, act.CursorPosition, act.ReadConsole, act.ReadNetwork, act.Locate)


@dataclass(frozen=True)
class Sight:
    url: str = ""
    text: str = ""
    refs: tuple[Ref, ...] = ()
    is_stale: bool = False
    """Whether an input has been given since."""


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
    number: int = 0
    """Its step in the run."""
    onto: Element | None = None
    onto_before: Sight = Sight()
    latest: Sight = Sight()
    """The last look before it, whether or not that showed the element."""
    after: Sight = Sight()
    """The last look at what it brought about."""
    effects: Effects | None = None
    unsettled: bool = False
    unchanged: bool = False
    """Whether the outline was the same afterwards, and nothing else was reported."""

    def unlisted(self, element: Element) -> bool:
        """Whether a look at all of the page did not have the element."""
        is_listed = any(ref.ref == element.ref for ref in (*self.before.refs, *self.onto_before.refs))
        is_whole = self.latest.url == self.url and bool(self.latest.text) and not is_partial(self.latest.text)
        return is_whole and not is_listed and element.role == "clickable" and not self.latest.is_stale


def _sight(seen: dict[str, Any]) -> Sight:
    refs = (
        Ref(ref=r["ref"], role=r.get("role", ""), name=r.get("name", ""), frame=r.get("frameId")) for r in seen["refs"]
    )
    return Sight(seen["url"], seen["text"], tuple(refs))


def _content(outline: str) -> str:
    return re.sub(r" focused| \[ref_\d+\]", "", outline)


def _drop_target(fact: dict[str, Any], action: act.Action, sights: list[Sight]) -> Element | None:
    """An older store has only its ref."""
    if "onto" in fact or not isinstance(action, act.Drag):
        return Element(**fact["onto"]) if "onto" in fact else None
    listed = [ref for sight in sights for ref in sight.refs if ref.ref == action.path[-1]]
    return Element(**dict(listed[-1]), url=fact.get("url", "")) if listed else None


def _deed(fact: dict[str, Any], action: act.Action, sights: list[Sight]) -> Deed:
    element, url = Element(**fact["element"]) if "element" in fact else None, fact.get("url", "")
    seen, onto, latest = (
        fact.get("observation", {}),
        _drop_target(fact, action, sights),
        sights[-1] if sights else Sight(),
    )
    is_same = bool(seen.get("text")) and (seen["url"], _content(seen["text"])) == (latest.url, _content(latest.text))
    return Deed(
        action,
        url,
        element,
        before=_sight_of(element, url, sights),
        url_after=seen.get("url", url),
        value=fact.get("value"),
        grave=fact.get("policy", {}).get("risk") in ("high", "critical"),
        signs_out="type=password" in seen.get("text", ""),
        number=int(fact["actionId"].rpartition("_")[2]),
        onto=onto,
        onto_before=_sight_of(onto, url, sights),
        latest=latest,
        unsettled=any(note.startswith("The page is still working") for note in fact["all_notes"]),
        unchanged=is_same and not fact["all_notes"] and not latest.is_stale,
    )


def committed(events: Iterable[BrowserEvent], steps: Collection[int] | None = None) -> list[Deed]:
    """The run's steps, or those with these numbers, without the ones that only looked."""
    facts: dict[str, dict[str, Any]] = {}
    effects: dict[str, Any] | None = None
    for event in events:
        if event.type in ("action.state_changed", "observation.created") and "actionId" in event.payload:
            fact = facts.setdefault(event.payload["actionId"], {"all_notes": []})
            fact.update(event.payload)
            fact["all_notes"] += event.payload.get("notes", ())
        elif event.type == "run.completed":
            effects = event.payload.get("effects")
    deeds: list[Deed] = []
    sights: list[Sight] = []
    acting: int | None = None
    for fact in (fact for fact in facts.values() if fact.get("state") == "committed"):
        action, seen = from_intent(ActionIntent.parse(fact["action"])), fact.get("observation", {})
        if not isinstance(action, _ONLY_LOOKS):
            deed = _deed(fact, action, sights)
            if effects is not None:
                deed = replace(deed, effects=Effects.model_validate(effects.get(str(deed.number), {})))
            if steps is None or deed.number in steps:
                _add(deeds, deed)
            if action.is_input:
                acting = len(deeds) - 1 if steps is None or deed.number in steps else None
        if seen.get("text") and not _is_narrowed(action):
            sights.append(_sight(seen))
            if acting is not None:
                deeds[acting] = replace(deeds[acting], after=sights[-1])
        elif action.is_input and sights:
            sights[-1] = replace(sights[-1], is_stale=True)
    return deeds


def opening_effects(events: Iterable[BrowserEvent]) -> Effects | None:
    """Those of loading the page on which the run began, as far as they are known."""
    found = [event.payload.get("effects", {}).get("0") for event in events if event.type == "run.completed"]
    return Effects.model_validate(found[0]) if any(found) else None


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
            action, effects = last.action.model_copy(update={"text": text}), _joined(last.effects, deed.effects)
            deeds[-1] = replace(last, action=action, url_after=deed.url_after, effects=effects)
            return
    deeds.append(deed)


def _joined(first: Effects | None, second: Effects | None) -> Effects | None:
    if not (first and second):
        return None
    return Effects(
        requests=first.requests + second.requests,
        sent_message=first.sent_message or second.sent_message,
        sent_input=first.sent_input or second.sent_input,
        asked=first.asked or second.asked,
        answer=second.answer or first.answer,
        changed_after=second.changed_after,
        alerts=tuple(dict.fromkeys(first.alerts + second.alerts)),
    )


def _typed_on(text: str, action: act.Action, secret: bool) -> str | None:
    if isinstance(action, act.Type) and action.target is None:
        return text + action.text
    if isinstance(action, act.Press) and secret and "Enter" not in action.keys and "Tab" not in action.keys:
        return text
    if isinstance(action, act.Press) and action.keys == "Backspace" and action.repeat <= len(text):
        return text[: -action.repeat]
    return None
