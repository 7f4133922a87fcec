"""browser-use, through the actions that its agent has, without a model. `processes.py` turns its telemetry off."""

import asyncio
import os
import re
from collections.abc import Iterator
from typing import Any

from browser_use import BrowserSession, Tools
from browser_use.filesystem.file_system import FileSystem

from ..steps import Failed, NotApplicable, Step
from .base import HEIGHT, OFFLINE, WIDTH
from .peer import Element, Peer, best_match, best_option

LABEL_LINES = 8
NOT_TYPED_IN = ("range", "checkbox", "radio", "file", "button", "submit")


def within(node: Any) -> Iterator[Any]:
    yield node
    for child in node.children:
        yield from within(child)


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

    def _role(self, index: int) -> str:
        node = self.state.selector_map[index]
        return str(node.attributes.get("role") or (node.ax_node and node.ax_node.role) or "")

    def _named(self) -> Iterator[Element]:
        """Each indexed element, under each name that it has."""
        for index, node in self.state.selector_map.items():
            names = [node.ax_node and node.ax_node.name, node.get_all_children_text()]
            names += [node.attributes.get(attribute) for attribute in ("aria-label", "label", "placeholder", "title")]
            if self._role(index) == "option":
                names.append(node.attributes.get("value"))
            yield from (Element(self._role(index), name.strip(), index) for name in filter(None, names))

    def _beside(self, page: str, role: str | None, label: str | None) -> int | None:
        """As a model reads the page: the element in this role that is nearest to the label's line."""
        lines = [line.strip() for line in page.splitlines()]
        if label not in lines:
            return None
        indexed = [(abs(n - lines.index(label)), re.search(r"\[(\d+)\]<", line)) for n, line in enumerate(lines)]
        near = sorted((distance, int(found[1])) for distance, found in indexed if found and distance <= LABEL_LINES)
        return next((index for _, index in near if self._role(index) == role), None)

    def _has_width(self, index: int) -> bool:
        box = self.state.selector_map[index].absolute_position
        return bool(box and box.width)

    def locate(self, role: str | None, name: str | None) -> int | None:
        page = self.look()
        # Of the elements that hold a text, the innermost is the one that it labels.
        found = best_match(sorted(self._named(), key=lambda element: len(element.name)), [role], name)
        if found and found.role == role:
            return int(found.handle)
        return self._beside(page, role, name) or (found.handle if found else None)

    def locate_option(self, name: str) -> int | None:
        self.look()
        found = best_option([element for element in self._named() if self._has_width(element.handle)], name)
        return found.handle if found else None

    def kind(self, target: int) -> str:
        node = self.state.selector_map[target]
        if self._role(target) == "combobox":  # It may index only the box around the field.
            node = next((inner for inner in within(node) if inner.tag_name == "input"), node)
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
