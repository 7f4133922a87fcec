"""What an action does to its target, whether by mouse or by keyboard."""

import re
from collections.abc import Iterator
from typing import Literal

from aci_sdk.backend import Element
from aci_sdk.toolset import actions as act, keys

Gesture = Literal["click", "drop", "choose", "enter", "ctrl+enter", "delete", "edit elsewhere", "blind"]
"""`enter` is in a field. `blind` operates whatever has the focus after it has moved, which nobody can foresee."""

_ITEMS = ("option", "row", "gridcell", "treeitem", "listitem", "listbox", "grid", "tree")
_JUMP_TO_LETTERS = (*_ITEMS, "menu", "menubar", "menuitem", "menuitemcheckbox", "menuitemradio")
_MOVES = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown")
_LEAVES = ("Tab", "F6", "F10", "ContextMenu")
_WIDEST_CARET = 50
_TYPED = {" ": "Space", "\n": "Enter", "\r": "Enter", "\r\n": "Enter"}


def is_multiline(element: Element) -> bool:
    return element.editable and element.tag != "input"


def _takes_lines_as_text(element: Element) -> bool:
    """A terminal runs each line, and is known by the field that takes its keys being as narrow as a caret."""
    return is_multiline(element) and bool(element.box and element.box[2] > _WIDEST_CARET)


def gestures(action: act.Action, element: Element | None) -> set[Gesture]:
    match action:
        case act.Click() | act.MouseDown() | act.Download() | act.Drag():
            return {"click"}
        case act.MouseUp():
            return {"click", "drop"}
        case act.Select():
            return {"choose"}
        case act.Type() if element and element.tag == "select":
            return {"choose", *_of_keys(_typed(action.text), element, in_field=True)}
        case act.Type():
            in_field = action.target is not None or bool(element and element.editable)
            text = action.text[-1:] if element and _takes_lines_as_text(element) else action.text
            # A cell or a list is clicked to open the field that takes the text.
            opens: set[Gesture] = {"click"} if action.target and element and not element.editable else set()
            return opens | set(_of_keys(_typed(text), element, in_field))
        case act.Press():
            pressed = [(key, chord.modifiers) for chord in keys.chords(action.keys) for key in chord.keys]
            # Whatever a third round could do, the second has done.
            return set(_of_keys(pressed * min(action.repeat, 2), element, bool(element and element.editable)))
    return set()


def _typed(text: str) -> list[tuple[str, tuple[str, ...]]]:
    return [(_TYPED.get(piece, piece[0]), ()) for piece in re.findall(r"\r\n|[ \r\n]|[^ \r\n]+", text)]


def _of_keys(pressed: list[tuple[str, tuple[str, ...]]], element: Element | None, in_field: bool) -> Iterator[Gesture]:
    role = element.role if element else ""
    on_control = bool(element) and not in_field and role != "page"
    moved = False
    for key, modifiers in pressed:
        if moved and key in ("Enter", "Space"):
            yield "blind"
            return
        if key == "Enter" and {"Control", "Meta"} & set(modifiers) and (in_field or role == "page"):
            yield "ctrl+enter"
        elif key == "Enter" and element and is_multiline(element):
            if "Shift" not in modifiers:
                yield "enter"
        elif key == "Enter":
            yield "enter" if in_field else "click"
            moved = True  # it may open a dialog or another page
        elif key == "Space" and not in_field and role != "page":
            yield "click"
            moved = on_control
        elif key == "Delete" or (key == "Backspace" and role in _ITEMS):
            if not in_field:
                yield "delete"
            elif moved:
                yield "edit elsewhere"
        elif element and element.tag == "select" and (key in _MOVES or len(key) == 1):
            yield "choose"
        elif key in _MOVES or key == "Escape":
            moved |= on_control or not element
        else:
            moved |= key in _LEAVES or (len(key) == 1 and role in _JUMP_TO_LETTERS)
