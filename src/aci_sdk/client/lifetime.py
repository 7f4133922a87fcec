"""Which computers are open. One that nothing refers to closes."""

import os
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from itertools import takewhile
from typing import Any, Protocol

from aci_sdk.backend import Backend, ComputerInfo, ComputerSpec
from aci_sdk.threads import submit


class Tracked(Protocol):
    _backend: Backend
    _opening: Future[ComputerInfo]
    _spec: ComputerSpec


_open: weakref.WeakKeyDictionary[Tracked, Callable[[], Any]] = weakref.WeakKeyDictionary()
"""The oldest first, each with a way to its sync form."""


def _close_soon(backend: Backend, opening: Future[ComputerInfo], process: int) -> None:
    """The collector may call this on any thread, at any moment, so it waits for nothing."""

    def close(opened: Future[ComputerInfo]) -> None:
        if not opened.cancelled() and not opened.exception():
            submit(backend.close(opened.result().id))

    if process == os.getpid():
        opening.add_done_callback(close)


def track(computer: Tracked) -> None:
    weakref.finalize(computer, _close_soon, computer._backend, computer._opening, os.getpid()).atexit = False
    _open[computer] = lambda: None


def forget(computer: Tracked) -> bool:
    """Whether it was open until now."""
    return _open.pop(computer, None) is not None


def forget_replaced_by(computer: Tracked) -> None:
    """To open a profile, a backend closes the computer that had it."""
    if is_open(computer):
        for older in takewhile(lambda other: other is not computer, list(_open)):
            if older._backend is computer._backend and older._spec.profile == computer._spec.profile:
                forget(older)


def is_open(computer: Tracked) -> bool:
    return computer in _open


def sync_form(twin: Tracked) -> Any:
    return _open[twin]() if is_open(twin) else None


def note_sync_form(twin: Tracked, computer: object) -> None:
    if is_open(twin):
        _open[twin] = weakref.ref(computer)


def open_computers() -> list[Any]:
    return [sync() or twin for twin, sync in list(_open.items())]
