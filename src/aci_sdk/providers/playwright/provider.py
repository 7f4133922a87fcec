"""The `local-playwright` provider: one browser context."""

import asyncio
from contextlib import suppress

from playwright.async_api import BrowserContext, Dialog, Error, Page

from aci_sdk import backend
from aci_sdk.backend import ComputerSpec
from aci_sdk.errors import ActionFailed
from aci_sdk.providers.cdp.provider import CdpProvider
from aci_sdk.providers.cdp.tab import Tab
from aci_sdk.providers.cdp.world import page_script
from aci_sdk.providers.playwright.discovery import get_browser
from aci_sdk.providers.playwright.host import PageHost
from aci_sdk.providers.playwright.launcher import launcher
from aci_sdk.threads import in_thread, spawn
from aci_sdk.toolset.coordinates import Size


class PlaywrightProvider(CdpProvider):
    name = "local-playwright"

    def __init__(self, spec: ComputerSpec) -> None:
        super().__init__(Size(*spec.viewport))
        self._spec = spec
        self._context: BrowserContext | None = None
        self._pages: dict[Page, tuple[Tab, PageHost]] = {}
        self._opening = False

    @classmethod
    async def open(cls, spec: ComputerSpec) -> "PlaywrightProvider":
        provider = cls(spec)
        try:
            await (await provider.new_tab()).ready
        except BaseException:
            await provider.close()
            raise
        return provider

    async def _new_context(self) -> BrowserContext:
        spec = self._spec
        path = await asyncio.wrap_future(in_thread(lambda: get_browser(spec.headless), "aci-find-browser"))
        browser = await launcher().shared(path, spec.headless)
        context = await browser.new_context(viewport={"width": spec.viewport[0], "height": spec.viewport[1]})
        context.on("page", self._appeared)
        context.on("dialog", self._dialog_opened)
        context.on("close", lambda _: setattr(self, "_context", None))
        # A popup or a frame runs before we can attach to it, so the hooks have to be there already.
        await context.add_init_script(page_script())
        return context

    async def new_tab(self) -> Tab:
        self._opening = True
        try:
            self._context = self._context or await self._new_context()
            return self._adopt(await self._context.new_page())
        except Error as error:
            raise ActionFailed(f"Can't open a tab: {error.message.splitlines()[0]}") from None
        finally:
            self._opening = False

    def _adopt(self, page: Page) -> Tab:
        if page not in self._pages:
            host = PageHost(page)
            tab = self.tabs.adopt(host, None if self._opening else self.tabs.active)
            tab.url = page.url or tab.url
            self._pages[page] = (tab, host)
            page.on("close", self._closed)
            page.on("crash", self._crashed)
        return self._pages[page][0]

    def _appeared(self, page: Page) -> None:
        self._adopt(page)

    def _closed(self, page: Page) -> None:
        if known := self._pages.pop(page, None):
            self.tabs.remove(known[0])

    def _crashed(self, page: Page) -> None:
        tab, host = self._pages.pop(page)
        self.tabs.remove(tab, ActionFailed(f"{tab.id} crashed while showing {tab.url}, and was closed."))
        spawn(host.close())

    def _dialog_opened(self, dialog: Dialog) -> None:
        # Playwright would dismiss the dialog if nobody listened.
        if dialog.page:
            self._adopt(dialog.page)
            tab, host = self._pages[dialog.page]
            host.dialog = dialog
            tab.dialog_opened(backend.Dialog(type=dialog.type, message=dialog.message[:2000]))

    async def close(self) -> None:
        await super().close()
        if self._context:
            with suppress(Error):
                await self._context.close()
