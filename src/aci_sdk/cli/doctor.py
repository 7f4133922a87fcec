"""`aci doctor`"""

import platform
import subprocess
from collections.abc import Callable
from typing import Annotated

import typer

from aci_sdk.client.computer import Computer
from aci_sdk.client.history import history
from aci_sdk.errors import AciError, SetupError
from aci_sdk.extras import install_command, is_installed
from aci_sdk.providers.playwright import discovery
from aci_sdk.store.home import find_home

_EXTRAS = {
    "lab": "jupyterlab",
    "anthropic": "anthropic",
    "openai": "openai",
    "gemini": "google.genai",
    "server": "fastapi",
    "mcp": "mcp",
    "code": "quickjs_rs",
    "dask": "distributed",
    "miniwob": "miniwob",
    "desktop": "cua_driver",
    "extension": "websockets",
}


def _install(package: dict[str, str]) -> bool:
    if command := discovery.package_command(package):
        print(f"Installing from the system's packages:\n    {command}", flush=True)
        subprocess.run(command, shell=True, check=False)
    return bool(command)


def _install_browser() -> None:
    if "libatomic" in (discovery.driver_fault() or ""):
        _install(discovery.LIBATOMIC)
    try:
        discovery.get_browser()
    except SetupError:
        discovery.check_driver()
        if discovery.find_browser() or not _install(discovery.BROWSER):
            raise
        _install(discovery.HEADLESS_SHELL)  # it is faster, but not every system that has Chromium has it


def _browser() -> str:
    path = discovery.find_browser()
    if path is None:
        raise SetupError(f"None is installed. {discovery.how_to_install()}")
    with Computer():
        from aci_sdk.providers.playwright.launcher import launcher

        why = "as Chromium has none for root" if discovery.is_root() else "as this system does not allow it"
        return f"{path} (sandbox {'on' if launcher().sandboxed else f'off, {why}'})"


def _store() -> str:
    return f"{find_home()} ({len(history().runs())} runs)"


def _passes(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"ok       {name}: {check()}")
    except AciError as error:
        print(f"MISSING  {name}: {error}")
        return False
    return True


def doctor(
    install: Annotated[
        bool, typer.Option("--install", help="Get a browser: download one, or use the system's packages.")
    ] = False,
) -> None:
    """Say what is missing, and how to get it."""
    if install:
        _install_browser()
    passed = [
        _passes("Python", platform.python_version),
        _passes("store", _store),
        _passes("browser", _browser),
    ]
    for extra, module in _EXTRAS.items():
        print(
            f"ok       {extra} extra" if is_installed(module) else f"optional {extra} extra: {install_command(extra)}"
        )
    if not all(passed):
        raise typer.Exit(1)
