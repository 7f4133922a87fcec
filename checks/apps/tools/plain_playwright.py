"""Playwright's sync API, with its auto-waiting. Its page is the ARIA snapshot that it makes for models."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Error, Locator, TimeoutError, sync_playwright

from ..steps import Failed, NotApplicable, Step
from .base import HEIGHT, OFFLINE, WIDTH
from .peer import OPTION_ROLES, Peer

ACTION_MS = 10_000
"""As long as aci_sdk gives an action."""
KIND = "e => e.localName == 'select' ? 'select' : e.matches(':read-write') ? 'text' : e.type ?? ''"


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise Failed(error.message) from error


def first_of(locators: Iterable[Locator]) -> Locator | None:
    return next((locator.first for locator in locators if locator.count()), None)


class PlainPlaywright(Peer):
    def __init__(self) -> None:
        self.browser = (
            sync_playwright().start().chromium.launch(executable_path=os.environ["ACI_BROWSER"], args=[OFFLINE])
        )

    def reset(self, step: Step) -> None:
        for context in self.browser.contexts:
            context.close()
        self.page = self.browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        self.page.set_default_timeout(ACTION_MS)
        self.page.set_default_navigation_timeout(60_000)

    def look(self) -> str:
        return self.page.aria_snapshot(mode="ai")

    def locate(self, role: Any, name: str | None) -> Locator | None:
        page, self.label = self.page, name or ""
        ways = [page.get_by_role(role, name=name, exact=exact) for exact in (True, False) if role]
        if name:
            if role:  # A control with no name of its own, beside its label.
                ways.append(page.get_by_text(name, exact=True).locator("..").get_by_role(role))
            ways += [way(name).filter(visible=True) for way in (page.get_by_label, page.get_by_placeholder)]
            ways += [page.get_by_text(name, exact=exact).filter(visible=True) for exact in (True, False)]
        return first_of(ways)

    def locate_option(self, name: str) -> Locator | None:
        roles: Any = OPTION_ROLES
        ways = [self.page.get_by_role(role, name=name, exact=True) for role in roles]
        return first_of(way.filter(visible=True) for way in [*ways, self.page.get_by_text(name, exact=True)])

    def kind(self, target: Locator) -> str:
        return str(target.evaluate(KIND))

    def navigate(self, step: Step) -> str:
        self.page.goto(step.value)
        return self.look()

    @reported()
    def press_on(self, target: Locator) -> None:
        try:
            target.click()
        except TimeoutError:
            # Its documented remedy for an input that lies under its own styled label.
            target.click(force=True)

    def click_at(self, step: Step) -> str:
        self.page.mouse.click(*step.value)
        return self.look()

    @reported()
    def set_text(self, target: Locator, text: str, enter: bool) -> None:
        target.fill(text)
        if enter:
            self.press("Enter")

    @reported()
    def set_checked(self, target: Locator, checked: bool) -> None:
        for force in (False, True):
            try:
                return target.set_checked(checked, force=force)
            except Error as error:
                if "did not change" in error.message:
                    raise
        # The input is hidden or has no role. Every operation asks for a change, so a click on its label will do.
        return self.page.get_by_text(self.label, exact=True).first.click()

    @reported()
    def set_slider(self, target: Locator, value: float) -> None:
        if self.kind(target) != "range":
            raise NotApplicable("It sets only native sliders.")
        target.fill(str(value))

    @reported()
    def set_native_list(self, target: Locator, labels: list[str]) -> None:
        target.select_option(label=labels)

    def press(self, key: str) -> None:
        self.page.keyboard.press(key)

    @reported()
    def upload(self, step: Step) -> str:
        target = self.find(step.role, step.name)
        if self.kind(target) == "file":
            target.set_input_files(self.file)
        else:
            with self.page.expect_file_chooser() as chooser:
                self.press_on(target)
            chooser.value.set_files(self.file)
        return self.look()
