"""Who is scored. A tool's module is imported only in its own worker."""

from dataclasses import dataclass
from importlib import import_module

from .base import Tool

OURS = "aci_sdk"


@dataclass(frozen=True)
class Entry:
    module: str
    kind: str
    lacks: tuple[str, ...] = ()
    """The actions that it has no call for, at its defaults and without a model."""
    environment: str | None = None
    """The name of its own virtual environment under `build/`."""

    def start(self) -> Tool:
        tool: Tool = getattr(import_module(f".{self.module}", __name__), self.kind)()
        return tool


TOOLS = {
    OURS: Entry("ours", "Ours"),
    "playwright": Entry("plain_playwright", "PlainPlaywright", ("tables",)),
    "playwright-mcp": Entry("playwright_mcp", "PlaywrightMcp", ("tables", "click_at")),
    "browser-use": Entry("browser_use_peer", "BrowserUse", ("tables", "click_at"), "browser-use"),
}
