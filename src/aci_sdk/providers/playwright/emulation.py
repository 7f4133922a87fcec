"""A computer's options, as Playwright takes them for a browser context."""

import difflib
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from aci_sdk.backend import ComputerSpec
from aci_sdk.errors import InvalidInput
from aci_sdk.providers.playwright.launcher import launcher


def _device(name: str, devices: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    names = {known.casefold(): known for known in devices}
    if name.casefold() not in names:
        close = [names[each] for each in difflib.get_close_matches(name.casefold(), names)] or ["iPhone 15", "Pixel 7"]
        raise InvalidInput(f"There is no device {name!r}. Use a name of Playwright's: {', '.join(map(repr, close))}.")
    return {key: value for key, value in devices[names[name.casefold()]].items() if key != "default_browser_type"}


async def display(spec: ComputerSpec) -> dict[str, Any]:
    """The viewport and its density; for a device, also its user agent and whether it is a phone."""
    if spec.device is not None:
        return _device(spec.device, (await launcher().playwright()).devices)
    return {
        "viewport": {"width": spec.viewport[0], "height": spec.viewport[1]},
        "device_scale_factor": spec.device_scale,
    }


async def context_options(spec: ComputerSpec) -> dict[str, Any]:
    options: dict[str, Any] = {**await display(spec), "locale": spec.locale, "timezone_id": spec.timezone}
    if spec.geolocation:
        options |= {"geolocation": spec.geolocation.model_dump(), "permissions": ["geolocation"]}
    if spec.http_auth:
        options["http_credentials"] = [
            {"origin": origin, "username": user, "password": password}
            for origin, (user, password) in spec.http_auth.items()
        ]
    if spec.proxy:
        proxy = urlsplit(spec.proxy)
        options["proxy"] = {"server": f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}"}
        if proxy.username:
            options["proxy"] |= {"username": unquote(proxy.username), "password": unquote(proxy.password or "")}
    return options


def device_metrics(display: Mapping[str, Any]) -> dict[str, Any]:
    """What Playwright emulates, for `Emulation.setDeviceMetricsOverride`."""
    screen, mobile = display.get("screen", display["viewport"]), display.get("is_mobile", False)
    metrics = {**display["viewport"], "screenWidth": screen["width"], "screenHeight": screen["height"]}
    wide = screen["width"] > screen["height"]
    orientation = {
        "type": "landscapePrimary" if wide or not mobile else "portraitPrimary",
        "angle": 90 * (wide and mobile),
    }
    return metrics | {
        "deviceScaleFactor": display["device_scale_factor"],
        "mobile": mobile,
        "screenOrientation": orientation,
    }
