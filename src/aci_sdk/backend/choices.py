"""A control whose options can be named by a value that a person never sees."""

from pydantic import Field

from aci_sdk.backend.page import Element


class Chooser(Element):
    """A native list or a radio group. The gate judges the label that a value would choose."""

    labels: tuple[tuple[str, str], ...] = Field(default=(), exclude=True, repr=False)
    """Each option's value and label."""
