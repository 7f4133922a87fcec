"""Telling an agent's code from the person's, though both run in this process.

It stops an agent that reaches for the notebook's globals. It is no sandbox for hostile Python.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from aci_sdk.errors import ControlledElsewhere


@dataclass
class _Role:
    agent: bool


_role: ContextVar[_Role | None] = ContextVar("aci_role", default=None)
_inherited: WeakKeyDictionary[threading.Thread, _Role] = WeakKeyDictionary()


def _current() -> _Role | None:
    return _role.get() or _inherited.get(threading.current_thread())


@functools.cache
def _follow_threads() -> None:
    """A new thread gets no context variables, and Python keeps no note of which thread started it."""
    start = threading.Thread.start

    @functools.wraps(start)
    def start_in_role(thread: threading.Thread) -> None:
        if role := _current():
            _inherited[thread] = role
        start(thread)

    threading.Thread.start = start_in_role  # type: ignore[assignment, method-assign]


@contextmanager
def acting_as_agent(agent: bool) -> Iterator[None]:
    """Threads started meanwhile share the role until the block ends, after which a pool's may serve anyone."""
    _follow_threads()
    role = _Role(agent)
    token = _role.set(role)
    try:
        yield
    finally:
        role.agent = False
        _role.reset(token)


def is_agent() -> bool:
    return bool((role := _current()) and role.agent)


def person_only(what: str) -> None:
    if is_agent():
        raise ControlledElsewhere(f"An agent can't {what}. It acts only through the handle that it was given.")
