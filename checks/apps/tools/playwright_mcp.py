"""Playwright's MCP server over stdio, driven as a model drives it: by the refs in its snapshots."""

import json
import os
import re
from contextlib import ExitStack
from typing import Any, NamedTuple

import mcp
from anyio.from_thread import start_blocking_portal

from ..steps import Failed, NotApplicable, Step
from .base import HEIGHT, OFFLINE, WIDTH
from .peer import OPTION_ROLES, Element, Peer, best_match, best_option
from .plain_playwright import KIND

LINE = re.compile(r"""( *)- '?(\w+)(?: "((?:[^"\\]|\\.)*)")?((?: \[[^\]]*\])*)'?(?:: "?(.*?)"?)?:?$""")


class Refs(NamedTuple):
    own: str
    around: str
    """The element that holds it, which takes the click if a styled box covers the control."""
    clickable: bool


def elements(snapshot: str) -> list[Element]:
    found = []
    holders: list[tuple[int, str, bool]] = []
    for line in filter(None, map(LINE.match, snapshot.splitlines())):
        indent, role, name, flags, text = line.groups()
        holders = [holder for holder in holders if holder[0] < len(indent)]
        around = holders[-1][1] if holders else ""
        clickable = "[cursor=pointer]" in flags or any(holder[2] for holder in holders)
        if ref := re.search(r"\[ref=(\w+)\]", flags):
            holders.append((len(indent), ref[1], clickable))
            clickable = clickable or role in OPTION_ROLES
        found.append(Element(role, name or text or "", Refs(ref[1] if ref else around, around, clickable)))
    return found


class PlaywrightMcp(Peer):
    def __init__(self) -> None:
        launch = {"executablePath": os.environ["ACI_BROWSER"], "headless": True, "args": [OFFLINE]}
        browser = {
            "browserName": "chromium",
            "isolated": True,
            "launchOptions": launch | {"chromiumSandbox": False},
            "contextOptions": {"viewport": {"width": WIDTH, "height": HEIGHT}},
        }
        (self.folder / "mcp.json").write_text(json.dumps({"browser": browser}))
        arguments = [f"{os.environ['CHECK_MODULES']}/@playwright/mcp/cli.js", "--config", "mcp.json"]
        server = mcp.StdioServerParameters(command="node", args=arguments, cwd=self.folder, env=dict(os.environ))
        self.stack = ExitStack()
        self.portal = self.stack.enter_context(start_blocking_portal())
        self.client = self.stack.enter_context(self.portal.wrap_async_context_manager(mcp.Client(server)))

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.portal.call(self.client.call_tool, f"browser_{tool}", arguments)
        self.reply = "\n".join(part.text for part in result.content if part.type == "text")
        if result.is_error:
            raise Failed(self.reply)
        return self.reply

    def _snapshot_in(self, reply: str) -> str | None:
        if link := re.search(r"\[Snapshot\]\((.*?)\)", reply):
            return (self.folder / link[1]).read_text()
        return inline[1] if (inline := re.search(r"```yaml\n(.*)```", reply, re.DOTALL)) else None

    def reset(self, step: Step) -> None:
        self.call("close")

    def look(self) -> str:
        return self._snapshot_in(self.call("snapshot")) or ""

    def returned(self) -> str:
        snapshot = self._snapshot_in(self.reply)
        return self.look() if snapshot is None else snapshot

    def locate(self, role: str | None, name: str | None) -> Element | None:
        return best_match(elements(self.look()), [role], name)

    def locate_option(self, name: str) -> Element | None:
        return best_option([element for element in elements(self.look()) if element.handle.clickable], name)

    def kind(self, target: Element) -> str:
        reply = self.call("evaluate", target=target.handle.own, function=KIND)
        return str(json.loads(reply.split("### Result\n")[1].splitlines()[0]))

    def navigate(self, step: Step) -> str:
        self.call("navigate", url=step.value)
        return self.returned()

    def press_on(self, target: Element) -> None:
        try:
            self.call("click", target=target.handle.own)
        except Failed:
            self.call("click", target=target.handle.around)

    def set_text(self, target: Element, text: str, enter: bool) -> None:
        self.call("type", target=target.handle.own, text=text, submit=enter)

    def _fill_form(self, target: Element, kind: str, value: Any) -> None:
        field = {"name": target.name, "target": target.handle.own, "type": kind, "value": json.dumps(value)}
        self.call("fill_form", fields=[field])

    def set_checked(self, target: Element, checked: bool) -> None:
        try:
            self._fill_form(target, "checkbox", checked)
        except Failed as error:
            if "did not change" in str(error):
                raise
            # Every operation asks for a change, so a click is what a model would try next.
            self.press_on(target)

    def set_slider(self, target: Element, value: float) -> None:
        if self.kind(target) != "range":
            raise NotApplicable("It sets only native sliders.")
        self._fill_form(target, "slider", value)

    def set_native_list(self, target: Element, labels: list[str]) -> None:
        self.call("select_option", target=target.handle.own, values=labels)

    def press(self, key: str) -> None:
        self.call("press_key", key=key)

    def upload(self, step: Step) -> str:
        self.press_on(self.find(step.role, step.name))
        self.call("file_upload", paths=[self.file])
        return self.returned()
