"""Providers by name. Each is imported only when it is first used."""

import sys

from aci_sdk.backend import ComputerSpec
from aci_sdk.errors import InvalidInput
from aci_sdk.protocol import BrowserProvider
from aci_sdk.providers.interface import Folders, Provider


async def open_provider(spec: ComputerSpec, folders: Folders, driver: BrowserProvider | None) -> Provider:
    if driver is not None:
        from aci_sdk.providers.published import PublishedProvider

        return PublishedProvider(driver, spec)
    if spec.provider == "local-playwright":
        from aci_sdk.providers.playwright.provider import PlaywrightProvider

        return await PlaywrightProvider.open(spec, folders)
    raise InvalidInput(f"There is no provider {spec.provider!r}. Use 'local-playwright', or a BrowserProvider.")


async def stop_providers() -> None:
    """End the processes that providers share."""
    if started := sys.modules.get("aci_sdk.providers.playwright.launcher"):
        await started.launcher().stop()
