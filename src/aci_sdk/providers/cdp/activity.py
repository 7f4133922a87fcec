"""The requests and navigations that an action started, each with a time after which we stop waiting."""

import asyncio
import re
from contextlib import suppress
from time import monotonic

from aci_sdk.providers.cdp.session import Params, Session

NAVIGATION_SECONDS = 30.0
"""For the server to answer the page's own request."""
_PARSING_SECONDS = 10.0
_REQUEST_SECONDS = 2.0
"""For any other request; one that takes longer may be a long poll."""
_ALL_REQUESTS_SECONDS = 3.0
_BODY_SECONDS = 0.4
_ANNOUNCED_SECONDS = 0.5
"""For a navigation that was announced to begin; some never do, such as `mailto:`."""
_CHAIN_SECONDS = 0.45
_MOST_TO_ONE_PATH = 6
_NEVER_ENDING = {"EventSource", "WebSocket", "Media", "Ping", "Prefetch", "Other", "CSPViolationReport"}


class Activity:
    def __init__(self) -> None:
        self.main_frame = ""
        self.started = 0
        """Rises whenever there is something new to wait for."""
        self._navigating_until = 0.0
        self._deadlines: dict[str, float] = {}
        self._chains: dict[str, tuple[float, int]] = {}
        """For each kind of request: when the first was sent, and how many have been."""
        self._armed_at = monotonic()
        self._changed = asyncio.Event()

    def follow(self, session: Session) -> None:
        session.on("Page.frameRequestedNavigation", self._announced)
        session.on("Page.frameStartedLoading", self._loading)
        session.on("Page.frameNavigated", self._committed)
        session.on("Page.domContentEventFired", lambda _: self.end("parsing"))
        for event in ("Page.frameStoppedLoading", "Page.frameDetached"):
            session.on(event, self._stopped)
        session.on("Page.navigatedWithinDocument", lambda event: self.end(f"announced {event['frameId']}"))
        session.on("Network.requestWillBeSent", self._sent)
        session.on("Network.responseReceived", self._answered)
        for event in ("Network.loadingFinished", "Network.loadingFailed"):
            session.on(event, lambda event: self.end(event["requestId"]))

    def arm(self) -> None:
        """An action is about to start. What is under way already is not its doing."""
        self._armed_at = monotonic()
        self._deadlines.clear()
        self._chains.clear()

    @property
    def navigating(self) -> bool:
        """Whether the page waits for its next document. Until that comes, it answers no script."""
        return bool(self._navigating_until)

    @property
    def overdue(self) -> bool:
        return self.navigating and monotonic() >= self._navigating_until

    @property
    def busy(self) -> bool:
        return self._last_deadline() > monotonic()

    def begin(self, key: str, seconds: float) -> None:
        self._deadlines[key] = monotonic() + seconds
        self.started += 1

    def end(self, key: str) -> None:
        self._deadlines.pop(key, None)
        self._changed.set()

    def released(self, key: str, *, page: bool) -> None:
        """A request that waited for a person has only now been sent."""
        self._armed_at = monotonic()
        if page:
            self._navigating_until = monotonic() + NAVIGATION_SECONDS
        else:
            self.begin(key, _REQUEST_SECONDS)

    def _last_deadline(self) -> float:
        return max(self._navigating_until, *self._deadlines.values(), 0.0)

    async def drained(self) -> None:
        while (left := self._last_deadline() - monotonic()) > 0:
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._changed.wait()

    def _patience(self) -> float:
        return min(_REQUEST_SECONDS, self._armed_at + _ALL_REQUESTS_SECONDS - monotonic())

    def _announced(self, event: Params) -> None:
        if event["disposition"] == "currentTab" and self._patience() > 0:
            self.begin(f"announced {event['frameId']}", _ANNOUNCED_SECONDS)

    def _loading(self, event: Params) -> None:
        self.end(f"announced {event['frameId']}")
        if event["frameId"] == self.main_frame:
            self._navigating_until = monotonic() + NAVIGATION_SECONDS
            self.started += 1
        elif (patience := self._patience()) > 0:
            self.begin(event["frameId"], patience)

    def _committed(self, event: Params) -> None:
        if event["frame"]["id"] == self.main_frame:
            self._navigating_until = 0.0
            self.arm()
            self.begin("parsing", _PARSING_SECONDS)
            self._changed.set()

    def _stopped(self, event: Params) -> None:
        if event["frameId"] == self.main_frame:
            self._navigating_until = 0.0
            self.end("parsing")
        self.end(event["frameId"])

    def _sent(self, event: Params) -> None:
        request, kind = event["request"], event.get("type")
        # A worker's own script is reported as sent here, and as finished elsewhere.
        if kind in _NEVER_ENDING or kind == "Document" or not event["loaderId"]:
            return
        if (patience := self._patience()) <= 0:
            return
        # A poll sends one request again and again, give or take a counter; or many to one path, each with a token.
        url = request["url"][:500]
        repeats = self._is_poll("request " + re.sub(r"\d+", "", url + request.get("postData", "")[:500]), 1)
        crowds = self._is_poll("path " + url.partition("?")[0], _MOST_TO_ONE_PATH)
        if not (repeats or crowds):
            self.begin(event["requestId"], patience)

    def _is_poll(self, kind: str, most: int) -> bool:
        since, count = self._chains.get(kind, (monotonic(), 0))
        self._chains[kind] = (since, count + 1)
        return count >= most and monotonic() - since > _CHAIN_SECONDS

    def _answered(self, event: Params) -> None:
        # A fetch whose body nobody reads, or that streams, never finishes.
        if event["type"] == "Fetch" and event["requestId"] in self._deadlines:
            key = event["requestId"]
            self._deadlines[key] = min(self._deadlines[key], monotonic() + _BODY_SECONDS)
            self._changed.set()
