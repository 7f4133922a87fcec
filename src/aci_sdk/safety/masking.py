"""Keeping what is typed into a password field out of the record."""

from aci_sdk.backend import Element
from aci_sdk.toolset import actions as act, keys

MASK = "••••••••"


def for_the_record(action: act.Action, element: Element | None) -> act.Action:
    """The action as it may be stored and shown. An unknown target may be a password field too."""
    if element and not element.secret:
        return action
    match action:
        case act.Type():
            return action.model_copy(update={"text": MASK + "\n" * action.text.endswith(("\r", "\n"))})
        case act.Select():
            return action.model_copy(update={"value": MASK})
        case act.Press():
            chords = [c if set(c.modifiers) - {"Shift"} else _masked(c) for c in keys.chords(action.keys)]
            return action.model_copy(update={"keys": " ".join(map(str, chords))})
    return action


def _masked(chord: keys.Chord) -> keys.Chord:
    return keys.Chord((), (MASK[0],)) if any(len(key) == 1 for key in chord.keys) else chord
