"""The requests, socket messages and alerts that followed one input."""

import re
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal, NamedTuple
from urllib.parse import unquote_plus

from aci_sdk.backend import WebRequest

MOST_ENTRIES = 300
REFUSAL = "refusal"
BAD_NEWS = re.compile(
    r"(?<!\bno )(?<!\b0 )\b(errors?|fail(ed|ure)|invalid|incorrect|denied|refused|rejected|forbidden|unable to"
    r"|(could|can) ?n[o'\u2019]?t|can['\u2019]t|went wrong|not (be )?(saved|sent|found|allowed|valid)"
    r"|already (been )?(taken|exists?|used|in use)|is required|try again)\b",
    re.IGNORECASE,
)

Cause = Literal["input", "loading", "routine"]
Tone = Literal["error", "field", "alert", "plain"]
"""Marked as an error; a field that is marked invalid; announced, for good or ill; or only worded as bad news."""


@dataclass
class Exchange:
    request: WebRequest
    page_url: str
    cause: Cause = "input"
    began: float = field(default_factory=monotonic)
    carries_input: bool = False
    """Whether its body has what was typed, as that of an autosave on a clock does."""
    has_entry: bool = False
    """Whether it has what any of the last few inputs typed, as that of a form does."""
    status: int | None = None
    declined: bool = False
    """Whether the body of its answer says that it failed, whatever the status."""
    error: str | None = None
    cancelled: bool = False
    """Whether the page itself gave up on it."""

    @property
    def is_open(self) -> bool:
        return self.status is None and self.error is None

    @property
    def is_refused(self) -> bool:
        return (self.status >= 400 or self.declined) if self.status else bool(self.error) and not self.cancelled


class Alert(NamedTuple):
    text: str
    tone: Tone


class Alerts(NamedTuple):
    shown: list[Alert]
    signalled: bool
    """Whether the app raised a busy sign for the latest input, and has taken it down."""


@dataclass
class Traffic:
    typed: tuple[str, ...] = field(default=("",), repr=False)
    """What the run's last few inputs typed, this one's last."""
    exchanges: list[Exchange] = field(default_factory=list)
    sent_message: bool = False
    sent_input: bool = False
    """Whether such a message had what was typed."""
    heard: list[str] = field(default_factory=list)
    """The kind of each socket message that may be an answer. It is `REFUSAL` if its JSON says so."""
    shown_after: int = 0
    """How many of those had come when the page's text last changed with one."""
    signalled: bool = False
    alerts: dict[str, Tone] = field(default_factory=dict)
    returned: float | None = None
    """When its step returned."""
    changed_after: float | None = None
    """How many seconds after that the page was first seen to have changed."""

    def has_typed(self, body: str, *, ever: bool = False) -> bool:
        texts = [text for text in (self.typed if ever else self.typed[-1:]) if len(text) > 1]
        return any(text in body or text in unquote_plus(body) for text in texts)

    def hand_on(self, later: "Traffic") -> None:
        """A page hears no answer while a dialog is open, so its open requests go to the step that closes that."""
        later.exchanges += [exchange for exchange in self.exchanges if exchange.is_open]
        self.exchanges = [exchange for exchange in self.exchanges if not exchange.is_open]

    def add(self, exchange: Exchange) -> None:
        """On a page that never stops, its reads and its routine make room."""
        exchange.carries_input = self.has_typed(exchange.request.body)
        exchange.has_entry = self.has_typed(exchange.request.body, ever=True)
        self.exchanges.append(exchange)
        if len(self.exchanges) > MOST_ENTRIES:
            spare = (e for e in self.exchanges if e.cause == "routine" or e.request.method == "GET")
            self.exchanges.remove(next(spare, self.exchanges[0]))
