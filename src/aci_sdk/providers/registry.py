"""Providers by name. Each is imported only when it is first used."""

import sys

from aci_sdk.backend import ComputerSpec
from aci_sdk.errors import InvalidInput
from aci_sdk.providers.interface import Provider


async def open_provider(spec: ComputerSpec) -> Provider:
    if spec.provider == "local-playwright":
        from aci_sdk.providers.playwright.provider import PlaywrightProvider

        return await PlaywrightProvider.open(spec)
    raise InvalidInput(f"There is no provider {spec.provider!r}. Use 'local-playwright'.")


async def stop_providers() -> None:
    """End the processes that providers share."""
    if started := sys.modules.get("aci_sdk.providers.playwright.launcher"):
        await started.launcher().stop()
