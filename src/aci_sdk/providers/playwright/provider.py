"""The `local-playwright` provider: one browser context."""

import itertools
from collections.abc import Awaitable
from contextlib import AsyncExitStack

from playwright.async_api import BrowserContext, Dialog, Download, Error, Page
from pydantic import JsonValue

from aci_sdk import backend
from aci_sdk.backend import ComputerSpec
from aci_sdk.errors import ActionFailed
from aci_sdk.protocol import ProviderCapabilities, ProviderKind
from aci_sdk.providers.cdp.provider import CAPABILITIES, LIMITS, CdpProvider
from aci_sdk.providers.cdp.tab import Tab
from aci_sdk.providers.cdp.world import page_script
from aci_sdk.providers.interface import Folders, refuse_options
from aci_sdk.providers.playwright import contexts, downloads
from aci_sdk.providers.playwright.host import PageHost
from aci_sdk.threads import spawn
from aci_sdk.toolset.coordinates import Size

_DOWNLOAD_SECONDS = 10.0
"""How long a step waits for a file that it set off. One that takes longer is reported by a later step."""


class PlaywrightProvider(CdpProvider):
    name = "local-playwright"

    def __init__(self, spec: ComputerSpec, folders: Folders) -> None:
        super().__init__(Size(*spec.viewport), spec.device_scale)
        self.capabilities = ProviderCapabilities(
            provider=ProviderKind.LOCAL_PLAYWRIGHT,
            capabilities=CAPABILITIES,
            local=True,
            attached_to_user_session=bool(spec.cdp_url),
            supports_private_network=True,
            supports_persistent_profile=True,
            limits=LIMITS,
        )
        self._spec = spec
        self._folders = folders
        self._resources = AsyncExitStack()
        self._context: BrowserContext | None = None
        self._pages: dict[Page, tuple[Tab, PageHost]] = {}
        self._opening = False
        self._download_numbers = itertools.count(1)

    @classmethod
    async def open(cls, spec: ComputerSpec, folders: Folders) -> "PlaywrightProvider":
        if spec.cdp_url:
            refuse_options(spec, "A browser that is already running", allowed={"cdp_url", "downloads"})
        provider = cls(spec, folders)
        try:
            await (await provider.new_tab()).ready
            if spec.cdp_url:
                await provider.measure_screen()
        except BaseException:
            await provider.close()
            raise
        return provider

    async def _new_context(self) -> BrowserContext:
        await self._resources.aclose()
        if self._spec.cdp_url:
            opening = contexts.attached(self._spec.cdp_url)
        elif self._folders.profile:
            opening = contexts.profile(self._spec, self._folders.profile)
        else:
            opening = contexts.fresh(self._spec)
        context = await self._resources.enter_async_context(opening)
        context.on("page", self._appeared)
        context.on("dialog", self._dialog_opened)
        context.on("close", lambda _: setattr(self, "_context", None))
        # A popup or a frame runs before we can attach to it, so the hooks have to be there already.
        await context.add_init_script(page_script())
        return context

    async def new_tab(self) -> Tab:
        self._opening = True
        try:
            if self._context is None:
                self._context = await self._new_context()
                if already_open := [self._adopt(page) for page in self._context.pages]:
                    return already_open[-1]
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
            if self._spec.device_scale != 1:
                tab.ready = spawn(self._make_dense(tab, tab.ready))
            self._pages[page] = (tab, host)
            page.on("close", self._closed)
            page.on("crash", self._crashed)
            page.on("download", lambda download: self._download_started(tab, download))
        return self._pages[page][0]

    async def _make_dense(self, tab: Tab, attached: Awaitable[None]) -> None:
        """A screenshot follows the metrics of the session that takes it, and ours is not Playwright's."""
        await attached
        width, height = self._spec.viewport
        metrics = {"width": width, "height": height, "deviceScaleFactor": self._spec.device_scale, "mobile": False}
        await tab.session.send("Emulation.setDeviceMetricsOverride", **metrics)

    def _appeared(self, page: Page) -> None:
        if page.url or page in self._pages:
            self._adopt(page)
        else:  # a link with a target led to a file or to no content, and its tab would never draw
            spawn(PageHost(page).close())
            for tab in self.tabs.open.values():
                tab.activity.end("popup")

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

    def _download_started(self, tab: Tab, download: Download) -> None:
        id = f"download_{next(self._download_numbers)}"
        started = backend.Download(id=id, url=download.url[:2000], state="started")
        self.downloads.report(started)
        tab.activity.begin(id, _DOWNLOAD_SECONDS)
        tab.files.download_started()

        async def save() -> None:
            self.downloads.report(await downloads.save(download, started, self._folders.downloads))
            tab.activity.end(id)

        spawn(save())

    async def storage_state(self) -> dict[str, JsonValue]:
        await self._tab()
        assert self._context
        # Playwright reads each origin's storage through a page of its own, which is no tab of ours.
        self._context.remove_listener("page", self._appeared)
        try:
            return dict(await self._context.storage_state(indexed_db=True))  # type: ignore[arg-type]
        except Error as error:
            raise ActionFailed(f"Can't read the login state: {error.message.splitlines()[0]}") from None
        finally:
            self._context.on("page", self._appeared)

    async def close(self) -> None:
        await super().close()
        await self._resources.aclose()
