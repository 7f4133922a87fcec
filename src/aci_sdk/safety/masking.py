"""Keeping what is typed into a password field out of the record."""

import re

from aci_sdk.backend import Element
from aci_sdk.safety.secrets import MASK, Vault
from aci_sdk.toolset import actions as act, keys
from aci_sdk.toolset.batch_steps import BatchStep

_SECRET_FIELD = re.compile(r"passw|passc|passphrase|secret|token|(?<![a-z])(pass|pwd?|pin|otp|cv[cv])(?![a-z])", re.I)


def entered_text(action: act.Action) -> str | None:
    text = action.text if isinstance(action, act.Type) else action.value if isinstance(action, act.Select) else None
    return text if isinstance(text, str) else None


def with_text(action: act.Action, text: str) -> act.Action:
    return action.model_copy(update={"text" if isinstance(action, act.Type) else "value": text})


def for_the_approver(action: act.Action, element: Element | None, vault: Vault) -> act.Action:
    """The action as it is shown while it waits. A yes is to all of it, so only evident passwords are hidden."""
    if not isinstance(action, act.Plan):
        return for_the_record(action, element, vault) if element else vault.scrub(action)
    steps = [
        _masked_step(step, vault) if step.method in ("fill", "type") and _SECRET_FIELD.search(step.selector) else step
        for step in action.steps
    ]
    return vault.scrub(action.model_copy(update={"steps": tuple(steps)}))


def for_the_record(action: act.Action, element: Element | None, vault: Vault) -> act.Action:
    """The action as it may be stored. An unknown target may be a password field too, and a plan's are all unknown."""
    if isinstance(action, act.Plan):
        # Code can spell a password in more ways than as a string, so none of it is kept.
        steps = tuple(_masked_step(step, vault) for step in action.steps)
        return vault.scrub(action.model_copy(update={"steps": steps, "code": action.code and MASK}))
    if element and not element.secret:
        return vault.scrub(action)
    if isinstance(action, act.Type | act.Select):
        text = vault.scrub(entered_text(action) or MASK)
        return with_text(
            action, text if vault.is_only_placeholders(text) else MASK + "\n" * text.endswith(("\r", "\n"))
        )
    if isinstance(action, act.Press):
        return action.model_copy(update={"keys": _masked_keys(action.keys)})
    return vault.scrub(action)


def _masked_step(step: BatchStep, vault: Vault) -> BatchStep:
    if step.method == "press":
        return step.model_copy(update={"arguments": (_masked_keys(keys.spell(step.arguments[0])),)})
    if step.method not in ("fill", "type", "selectOptionFromDropdown"):
        return step
    text = vault.scrub(step.arguments[0])
    return step.model_copy(update={"arguments": (text if vault.is_only_placeholders(text) else MASK,)})


def _masked_keys(names: str) -> str:
    return " ".join(str(c if set(c.modifiers) - {"Shift"} else _masked(c)) for c in keys.chords(names))


def _masked(chord: keys.Chord) -> keys.Chord:
    return keys.Chord((), (MASK[0],)) if any(len(key) == 1 for key in chord.keys) else chord
