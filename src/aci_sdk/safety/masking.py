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


def for_the_record(action: act.Action, element: Element | None, vault: Vault) -> act.Action:
    """The action as it may be stored and shown. An unknown target may be a password field too."""
    if isinstance(action, act.Plan):
        return vault.scrub(action.model_copy(update={"steps": tuple(_masked_step(s, vault) for s in action.steps)}))
    if element and not element.secret:
        return vault.scrub(action)
    if isinstance(action, act.Type | act.Select):
        text = vault.scrub(entered_text(action) or MASK)
        return with_text(
            action, text if vault.is_only_placeholders(text) else MASK + "\n" * text.endswith(("\r", "\n"))
        )
    if isinstance(action, act.Press):
        chords = [c if set(c.modifiers) - {"Shift"} else _masked(c) for c in keys.chords(action.keys)]
        return action.model_copy(update={"keys": " ".join(map(str, chords))})
    return vault.scrub(action)


def _masked_step(step: BatchStep, vault: Vault) -> BatchStep:
    """Its field may be on a page that has not loaded yet, so the selector is all there is to go by."""
    if step.method not in ("fill", "type") or not _SECRET_FIELD.search(step.selector):
        return step
    text = vault.scrub(step.arguments[0])
    return step.model_copy(update={"arguments": (text if vault.is_only_placeholders(text) else MASK,)})


def _masked(chord: keys.Chord) -> keys.Chord:
    return keys.Chord((), (MASK[0],)) if any(len(key) == 1 for key in chord.keys) else chord
