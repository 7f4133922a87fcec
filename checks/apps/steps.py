"""What a tool is asked to do. Every tool's environment imports this, so it needs only the standard library."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    action: str
    """The name of a method of `Tool`."""
    role: str | None = None
    name: str | None = None
    """The element's visible label."""
    value: Any = None


@dataclass(frozen=True)
class Outcome:
    """What a tool gave back for a step."""

    page: str = ""
    tables: list[dict[str, list[str]]] | None = None
    error: str | None = None
    """The name of the exception's class, if the step raised one."""
    message: str = ""


class NotApplicable(Exception):
    """The tool has no call for this."""


class NotFound(Exception):
    """The tool shows no element with this role and label."""


class Failed(Exception):
    """The tool tried, and reported a failure."""


def click(role: str | None, name: str) -> Step:
    return Step("click", role, name)


def click_at(x: int, y: int) -> Step:
    """For what is drawn on a canvas."""
    return Step("click_at", value=[x, y])


def fill(role: str, name: str | None, text: str) -> Step:
    """Replace a field's text. A final line break presses Enter."""
    return Step("fill", role, name, text)


def keys(text: str) -> Step:
    """Type at the focus. A final line break presses Enter."""
    return Step("keys", value=text)


def select(role: str, name: str, value: str | list[str] | bool | float) -> Step:
    return Step("select", role, name, value)


def upload(role: str | None, name: str) -> Step:
    """Give the control a file called `UPLOAD_NAME` that holds `UPLOAD_TEXT`."""
    return Step("upload", role, name)


def whole_page() -> Step:
    """For a set-up whose next target is out of view."""
    return Step("whole_page")


def tables() -> Step:
    return Step("tables")


UPLOAD_NAME = "extra.csv"
UPLOAD_TEXT = "order,amount\n2001,75\n2002,40\n"
