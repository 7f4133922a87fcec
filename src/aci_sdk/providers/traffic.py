"""What a page sent, heard and complained of after one input. A provider adds to it as things happen."""

import re
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal, NamedTuple
from urllib.parse import unquote_plus

from aci_sdk.backend import WebRequest

MOST_ENTRIES = 300
BAD_NEWS = re.compile(
    r"(?<!\bno )(?<!\b0 )\b(errors?|fail(ed|ure)|invalid|incorrect|denied|refused|rejected|forbidden|unable to"
    r"|(could|can) ?n[o'\u2019]?t|can['\u2019]t|went wrong|not (be )?(saved|sent|found|allowed|valid)"
    r"|already (been )?(taken|exists?|used|in use)|is required|try again)\b",
    re.IGNORECASE,
)

Cause = Literal["input", "loading", "routine"]


@dataclass
class Exchange:
    request: WebRequest
    page_url: str
    cause: Cause = "input"
    began: float = field(default_factory=monotonic)
    carries_input: bool = False
    """Whether its body has what was typed, as that of an autosave on a clock does."""
    status: int | None = None
    error: str | None = None
    cancelled: bool = False
    """Whether the page itself gave up on it."""

    @property
    def is_open(self) -> bool:
        return self.status is None and self.error is None

    @property
    def is_refused(self) -> bool:
        return self.status >= 400 if self.status else bool(self.error) and not self.cancelled


class Alert(NamedTuple):
    text: str
    tone: Literal["error", "alert", "plain"]
    """Marked as an error; announced, with nothing to say whether the news is good; or text like any other."""

    @property
    def is_noteworthy(self) -> bool:
        return self.tone != "plain" or bool(BAD_NEWS.search(self.text))


class Alerts(NamedTuple):
    shown: list[Alert]
    signalled: bool
    """Whether the app raised a busy sign for the latest input, and has taken it down."""


@dataclass
class Traffic:
    typed: str = field(default="", repr=False)
    exchanges: list[Exchange] = field(default_factory=list)
    sent_message: bool = False
    heard: list[str] = field(default_factory=list)
    """The kind of each socket message that may be an answer."""
    shown_after: int = 0
    """How many of those had come when the page's text last changed with one."""
    signalled: bool = False
    alerts: dict[str, None] = field(default_factory=dict)
    returned: float | None = None
    """When its step returned."""

    def add(self, exchange: Exchange) -> None:
        """On a page that never stops, its reads and its routine make room."""
        body = exchange.request.body
        exchange.carries_input = len(self.typed) > 1 and any(self.typed in text for text in (body, unquote_plus(body)))
        self.exchanges.append(exchange)
        if len(self.exchanges) > MOST_ENTRIES:
            spare = (e for e in self.exchanges if e.cause == "routine" or e.request.method == "GET")
            self.exchanges.remove(next(spare, self.exchanges[0]))
