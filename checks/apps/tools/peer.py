"""How a careful user of a peer turns an intent into its calls. It is the same for all three."""

import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..steps import Failed, NotFound, Step
from .base import Tool

LOADING_SECONDS = 60
FINDING_SECONDS = 10
OPTION_SECONDS = 2
LABEL_REACH = 3
"""How many elements after a label its nameless control may come."""
OPTION_ROLES = ("option", "menuitem", "radio")


@dataclass(frozen=True)
class Element:
    """An element as a peer shows it."""

    role: str
    name: str
    handle: Any


def best_match(elements: Sequence[Element], roles: Sequence[str | None], name: str | None) -> Element | None:
    """More lenient than `page.find`: the first of several will do, and so will another role, or the label."""
    in_role = [element for element in elements if element.role in roles]
    if name is None:
        return next(iter(in_role), None)
    if named := _named(in_role, name):
        return named
    if not (label := _named(elements, name)):
        return None
    after = elements[elements.index(label) :][:LABEL_REACH]
    return next((element for element in after if element.role in roles and not element.name), label)


def _named(elements: Sequence[Element], name: str) -> Element | None:
    exact = [element for element in elements if element.name.strip() == name]
    return next(iter(exact or [element for element in elements if name.casefold() in element.name.casefold()]), None)


def best_option(elements: Sequence[Element], label: str) -> Element | None:
    """Of those with no option's role it takes the last, since an open list comes after its control."""
    exact = [element for element in elements if element.name == label]
    described = [element for element in elements if element.name.split()[:1] == [label] and element.role == "link"]
    in_role = [element for element in exact if element.role in OPTION_ROLES]
    return next(iter(in_role or exact[::-1] or described), None)


def eventually(look: Callable[[], Any], seconds: float) -> Any:
    deadline = time.monotonic() + seconds
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.25)
    return found


class Peer(Tool):
    """Finding an element may wait. The page is read as soon as the action's last call has returned."""

    @abstractmethod
    def look(self) -> str:
        """The page as it is now."""

    def returned(self) -> str:
        """The page that the last call gave."""
        return self.look()

    @abstractmethod
    def locate(self, role: str | None, name: str | None) -> Any:
        """The tool's handle for a control, or None."""

    @abstractmethod
    def locate_option(self, name: str) -> Any:
        """The tool's handle for an option of the open list, or None."""

    @abstractmethod
    def kind(self, target: Any) -> str:
        """`"select"` for a native list, `"text"` for a field that takes typing, or anything else."""

    @abstractmethod
    def press_on(self, target: Any) -> None: ...

    @abstractmethod
    def set_text(self, target: Any, text: str, enter: bool) -> None: ...

    @abstractmethod
    def set_checked(self, target: Any, checked: bool) -> None: ...

    @abstractmethod
    def set_slider(self, target: Any, value: float) -> None: ...

    @abstractmethod
    def set_native_list(self, target: Any, labels: list[str]) -> None: ...

    @abstractmethod
    def press(self, key: str) -> None: ...

    def find(self, role: str | None, name: str | None) -> Any:
        if not (target := eventually(lambda: self.locate(role, name), FINDING_SECONDS)):
            raise NotFound(f"No {role} named {name!r}.")
        return target

    def rest(self, step: Step) -> str:
        if text := step.name:
            eventually(lambda: text in self.look(), LOADING_SECONDS)
        time.sleep(step.value)
        return self.look()

    def whole_page(self, step: Step) -> str:
        return self.look()

    def click(self, step: Step) -> str:
        self.press_on(self.find(step.role, step.name))
        return self.returned()

    def fill(self, step: Step) -> str:
        self.set_text(self.find(step.role, step.name), step.value.removesuffix("\n"), step.value.endswith("\n"))
        return self.returned()

    def keys(self, step: Step) -> str:
        for key in step.value:
            self.press("Enter" if key == "\n" else key)
        return self.returned()

    def select(self, step: Step) -> str:
        if step.role == "radiogroup":
            self.set_checked(self.find("radio", step.value), True)
        elif isinstance(step.value, bool):
            self.set_checked(self.find(step.role, step.name), step.value)
        elif step.role == "slider":
            self.set_slider(self.find(step.role, step.name), step.value)
        else:
            self._choose(step, step.value if isinstance(step.value, list) else [step.value])
        return self.returned()

    def _choose(self, step: Step, labels: list[str]) -> None:
        control = self.find(step.role, step.name)
        kind = self.kind(control)
        if kind == "select":
            return self.set_native_list(control, labels)
        for number, label in enumerate(labels):
            # Some lists close after each choice.
            if not (number and self.locate_option(label)):
                self.press_on(self.find(step.role, step.name))
            option = self._option(label)
            if not option and kind == "text":
                self.set_text(self.locate(step.role, step.name) or control, label, False)
                option = self._option(label)
            if not option:
                self.press("Escape")
                raise Failed(f"No option named {label!r}.")
            self.press_on(option)
        if isinstance(step.value, list):
            self.press("Escape")
        return None

    def _option(self, label: str) -> Any:
        return eventually(lambda: self.locate_option(label), OPTION_SECONDS)
