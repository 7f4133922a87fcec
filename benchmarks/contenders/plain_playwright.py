"""Playwright's sync API, used in the fastest way that gives a tree with refs and a screenshot."""

import re
import timeit

from playwright.sync_api import sync_playwright

from .base import VIEWPORT, Contender, Seen, launch_options


class PlainPlaywright(Contender):
    def __init__(self):
        self.playwright = sync_playwright().start()
        self.browser = self.playwright.chromium.launch(**launch_options())
        self.page = self.another().pages[0]
        self.format = "jpeg"

    def another(self):
        context = self.browser.new_context(viewport=VIEWPORT)
        context.new_page()
        return context

    def tune(self):
        def seconds(format):
            return min(timeit.repeat(lambda: self.page.screenshot(type=format), number=1, repeat=2))

        self.format = min(["jpeg", "png"], key=seconds)
        self.page.mouse.move(VIEWPORT["width"] / 2, VIEWPORT["height"] / 2)  # where the wheel scrolls the page

    def observe(self):
        # The screenshot comes first because it waits for a frame, and `mouse.wheel` does not.
        image = self.page.screenshot(type=self.format)
        self.tree = self.page.aria_snapshot(mode="ai")
        return Seen(self.tree, image)

    def navigate(self, url):
        self.page.goto(url)
        return self.observe()

    def find(self, role, name):
        ref = re.search(rf'{role} "{name}".*?\[ref=(\w+)\]', self.tree)[1]
        return self.page.locator(f"aria-ref={ref}")

    def click(self, target):
        target.click()
        return self.observe()

    def type(self, field, text):
        field.fill(text)
        return self.observe()

    def scroll(self, pixels):
        self.page.mouse.wheel(0, pixels)
        return self.observe()

    def close(self):
        self.browser.close()
        self.playwright.stop()
