"""What the gate and a provider must read alike in the value given to `select`."""

from pydantic import Field

from aci_sdk.backend.page import Element

_TRUTH = dict.fromkeys(("true", "on", "yes", "1", "1.0"), True) | dict.fromkeys(
    ("false", "off", "no", "0", "0.0"), False
)


def truth_of(value: object) -> bool | None:
    """The state that a value given to `select` would put a checkbox in, if any."""
    return _TRUTH.get(str(value).lower())


class Chooser(Element):
    """A native list or a radio group. The gate judges the label that a value would choose."""

    labels: tuple[tuple[str, str], ...] = Field(default=(), exclude=True, repr=False)
    """Each option's value and label."""
