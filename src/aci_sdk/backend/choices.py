"""What a provider tells the gate about a control's choices, and how both read the value given to `select`."""

from pydantic import Field

from aci_sdk.backend.page import Element
from aci_sdk.values import Value

_TRUTH = dict.fromkeys(("true", "on", "yes", "1", "1.0"), True) | dict.fromkeys(
    ("false", "off", "no", "0", "0.0"), False
)


def truth_of(value: object) -> bool | None:
    """The state that a value given to `select` would put a checkbox in, if any."""
    return _TRUTH.get(str(value).lower())


class Choice(Value):
    """An option, a radio button, a tab or a menu's item."""

    role: str
    name: str
    href: str | None = None
    description: str = ""


class Keyed(Value):
    """The choices that keys move among, in the control that has the focus."""

    choices: tuple[Choice, ...]
    current: int | None
    """Where the highlight is: -1 for nowhere yet, and None if the browser does not tell."""
    active: bool
    """Whether Enter operates the current choice, though the focus is on the control."""
    mirrored: bool


class Inspected(Element):
    """An element with what only the gate reads, which is neither stored nor sent."""

    labels: tuple[tuple[str, str], ...] = Field(default=(), exclude=True, repr=False)
    """The value and label of each option of a native list or a radio group."""
    keyed: Keyed | None = Field(default=None, exclude=True, repr=False)
    has_shortcuts: bool = Field(default=False, exclude=True, repr=False)
    """Whether it is no field, and a script listens for the keys pressed in it."""
    prose: str = Field(default="", exclude=True, repr=False)
    """What its row, card or dialog says, without the labels of other controls."""
    description: str = Field(default="", exclude=True, repr=False)
    beside_field: str | None = Field(default=None, exclude=True, repr=False)
    """For a field outside a form: its `context` without any header or navigation bar, if that had one."""


def keyed_of(element: Element | None) -> Keyed | None:
    return element.keyed if isinstance(element, Inspected) else None
