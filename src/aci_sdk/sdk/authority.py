"""Telling an agent's code from the person's, though both run in this process.

It stops an agent that reaches for the notebook's globals. It is no sandbox for hostile Python.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from aci_sdk.errors import ControlledElsewhere

_in_agent = ContextVar("aci_in_agent", default=False)


@contextmanager
def acting_as_agent(agent: bool) -> Iterator[None]:
    token = _in_agent.set(agent)
    try:
        yield
    finally:
        _in_agent.reset(token)


def person_only(what: str) -> None:
    if _in_agent.get():
        raise ControlledElsewhere(f"An agent can't {what}. It acts only through the handle that it was given.")
