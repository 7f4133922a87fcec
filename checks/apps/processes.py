"""Child processes that have no telemetry, and that end when we do."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

ROOT = Path(__file__).parents[2]
STARTING_SECONDS = 240
NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_HINTS": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "DO_NOT_TRACK": "true",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "NO_UPDATE_NOTIFIER": "1",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def child(command: Sequence[Any], env: dict[str, str] | None = None, **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Run a command, and on leaving end it and all that it started."""
    # In a session of its own, Ctrl-C can't end it before we have listed its children.
    process = subprocess.Popen(
        list(map(str, command)),
        env=os.environ | NO_TELEMETRY | (env or {}),
        start_new_session=True,
        text=True,
        **options,
    )
    try:
        yield process
    finally:
        _end(process)


def _end(process: subprocess.Popen[str]) -> None:
    # A second Ctrl-C must not cut this short.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    family = []
    if process.poll() is None:
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    signal.signal(signal.SIGINT, handler)


@contextmanager
def server(command: Sequence[Any], url: str, folder: Path, env: dict[str, str] | None = None) -> Iterator[None]:
    """Run a server in `folder`, and go on once `url` answers."""
    log = folder / "server.log"
    with (
        log.open("w") as out,
        child(command, env, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=out) as process,
    ):
        deadline = time.monotonic() + STARTING_SECONDS
        while not _answers(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.3)
        yield


def _answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False
