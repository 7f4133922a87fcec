"""browser-use, through the actions that its agent has, without a model. `processes.py` turns its telemetry off."""

import asyncio
import os
from collections.abc import Iterator
from typing import Any

from browser_use import BrowserSession, Tools
from browser_use.filesystem.file_system import FileSystem

from ..steps import Failed, NotApplicable, Step
from .base import HEIGHT, OFFLINE, WIDTH
from .peer import OPTION_ROLES, Element, Peer, best_match

NOT_TYPED_IN = ("range", "checkbox", "radio", "file", "button", "submit")


def label_beside(node: Any) -> str:
    """For a control with no name: the first words of the box that holds its own box."""
    holder = node.parent_node and node.parent_node.parent_node
    return holder.get_all_children_text().partition("\n")[0] if holder else ""


class BrowserUse(Peer):
    def __init__(self) -> None:
        self.run = asyncio.new_event_loop().run_until_complete
        self.tools = Tools()
        self.files = FileSystem(self.folder / "files")
        self.session: Any = None

    def reset(self, step: Step) -> None:
        if self.session:
            self.run(self.session.kill())
        self.session = BrowserSession(
            executable_path=os.environ["ACI_BROWSER"],
            headless=True,
            args=[OFFLINE],
            viewport={"width": WIDTH, "height": HEIGHT},
            enable_default_extensions=False,
            chromium_sandbox=os.geteuid() != 0,
        )
        self.run(self.session.start())

    def call(self, action: str, **arguments: Any) -> None:
        context = {"browser_session": self.session, "file_system": self.files, "available_file_paths": [self.file]}
        if error := self.run(getattr(self.tools, action)(**arguments, **context)).error:
            raise Failed(error)

    def look(self) -> str:
        self.state = self.run(self.session.get_browser_state_summary(include_screenshot=True)).dom_state
        return str(self.state.llm_representation())

    def _elements(self) -> Iterator[Element]:
        """Each indexed element, under each name that a model could know it by."""
        self.look()
        for index, node in self.state.selector_map.items():
            role = node.attributes.get("role") or (node.ax_node and node.ax_node.role) or ""
            names = [node.ax_node and node.ax_node.name, node.get_all_children_text()]
            names += [node.attributes.get(attribute) for attribute in ("aria-label", "label", "placeholder", "title")]
            for name in list(filter(None, names)) or [label_beside(node)]:
                yield Element(role, name.strip(), index)

    def locate(self, role: str | None, name: str | None) -> int | None:
        # Of the elements that hold a text, the innermost is the one that it labels.
        found = best_match(sorted(self._elements(), key=lambda element: len(element.name)), [role], name)
        return found.handle if found else None

    def locate_option(self, name: str) -> int | None:
        found = best_match([element for element in self._elements() if element.name == name], OPTION_ROLES, name)
        return found.handle if found else None

    def kind(self, target: int) -> str:
        node = self.state.selector_map[target]
        if node.tag_name != "input" or "readonly" in node.attributes:
            return str(node.tag_name)
        return str(kind) if (kind := node.attributes.get("type")) in NOT_TYPED_IN else "text"

    def whole_page(self, step: Step) -> str:
        self.call("scroll", down=True, pages=1)
        return self.look()

    def navigate(self, step: Step) -> str:
        self.call("navigate", url=step.value)
        return self.look()

    def press_on(self, target: int) -> None:
        self.call("click", index=target)

    def set_text(self, target: int, text: str, enter: bool) -> None:
        self.call("input", index=target, text=text)
        if enter:
            self.press("Enter")

    def set_checked(self, target: int, checked: bool) -> None:
        self.press_on(target)  # It has only a click for this, and every operation asks for a change.

    def set_slider(self, target: int, value: float) -> None:
        if self.kind(target) != "range":
            raise NotApplicable("It sets only native sliders.")
        self.set_text(target, str(value), False)

    def set_native_list(self, target: int, labels: list[str]) -> None:
        for label in labels:
            self.call("select_dropdown", index=target, text=label)

    def press(self, key: str) -> None:
        self.call("send_keys", keys=key)

    def upload(self, step: Step) -> str:
        self.call("upload_file", index=self.find(step.role, step.name), path=self.file)
        return self.look()
