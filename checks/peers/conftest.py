"""Stagehand sends traces only to an endpoint that it is given. browser-use is told to send nothing."""

import asyncio
import os
import tempfile

import pytest

from benchmarks.contenders.base import OFFLINE
from benchmarks.process import NO_TELEMETRY
from tests.support.own_chrome import full_browser
from tests.support.sites import Site

_scratch = tempfile.TemporaryDirectory()
os.environ |= NO_TELEMETRY | {"BROWSER_USE_CONFIG_DIR": _scratch.name, "ACI_HOME": f"{_scratch.name}/home"}


@pytest.fixture(scope="module")
def launch_options():
    return {"executable_path": full_browser(), "headless": True, "chromium_sandbox": False, "args": [OFFLINE]}


@pytest.fixture(scope="module")
def on_their_loop():
    """Runs a coroutine on a loop that goes on between calls, as a notebook's does."""
    from aci_sdk.threads import in_thread

    loop = asyncio.new_event_loop()
    in_thread(loop.run_forever, "peer")
    yield lambda work: asyncio.run_coroutine_threadsafe(work, loop).result(120)
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture
def site():
    with Site("127.0.0.1") as site:
        yield site
