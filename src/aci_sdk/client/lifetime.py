"""Which computers are open. One that nothing refers to closes."""

import os
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from itertools import takewhile
from typing import TYPE_CHECKING

from aci_sdk.backend import Backend, ComputerInfo
from aci_sdk.threads import submit

if TYPE_CHECKING:
    from aci_sdk.client.computer import AsyncComputer, Computer

_open: "weakref.WeakKeyDictionary[AsyncComputer, Callable[[], Computer | None]]" = weakref.WeakKeyDictionary()
"""The oldest first, each with a way to its sync form."""


def _close_soon(backend: Backend, opening: Future[ComputerInfo], process: int) -> None:
    """The collector may call this on any thread, at any moment, so it waits for nothing."""

    def close(opened: Future[ComputerInfo]) -> None:
        if not opened.cancelled() and not opened.exception():
            submit(backend.close(opened.result().id))

    if process == os.getpid():
        opening.add_done_callback(close)


def track(computer: "AsyncComputer") -> None:
    weakref.finalize(computer, _close_soon, computer._backend, computer._opening, os.getpid()).atexit = False
    _open[computer] = lambda: None


def forget(computer: "AsyncComputer") -> bool:
    """Whether it was open until now."""
    return _open.pop(computer, None) is not None


def forget_replaced_by(computer: "AsyncComputer") -> None:
    """To open a profile, a backend closes the computer that had it."""
    if is_open(computer):
        for older in takewhile(lambda other: other is not computer, list(_open)):
            if older._backend is computer._backend and older._spec.profile == computer._spec.profile:
                forget(older)


def is_open(computer: "AsyncComputer") -> bool:
    return computer in _open


def sync_form(twin: "AsyncComputer") -> "Computer | None":
    return _open[twin]() if is_open(twin) else None


def note_sync_form(computer: "Computer") -> None:
    if is_open(computer._twin):
        _open[computer._twin] = weakref.ref(computer)


def computers() -> "list[Computer | AsyncComputer]":
    """The computers that are open in this process."""
    return [face() or twin for twin, face in list(_open.items())]
