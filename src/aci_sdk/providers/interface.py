"""What the executor needs from a driver. Points and boxes here are in the screen's own units."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from pydantic import JsonValue

from aci_sdk.backend import (
    ComputerSpec,
    ConsoleEntry,
    Dialog,
    Element,
    Frame,
    NetworkEntry,
    Observation,
    Picture,
    Ref,
    WebRequest,
)
from aci_sdk.errors import Unsupported
from aci_sdk.protocol import ProviderCapabilities
from aci_sdk.providers.traffic import Alerts, Traffic
from aci_sdk.toolset.actions import Action, Observe
from aci_sdk.toolset.coordinates import Size

_OF_THE_ENGINE = {"provider", "ask", "reads", "uploads", "settle"}

Cause = Literal["latest", "earlier"]
Reach = Literal["latest", "overdue", "due"]
"""What to wait for: the latest action's work; also the requests and busy signs that earlier ones gave up on; or only
the requests and timers, of any action, that could yet lead to a write."""

Objection = Callable[[Action, Element], str | None]
"""Why this input to this element would go beyond what the gate allowed, or None if it would not."""


def no_objection(action: Action, element: Element) -> None:
    return None


@dataclass(frozen=True)
class Resolved:
    """Where an action would land. A provider may subclass it to carry more to `perform`."""

    url: str
    element: Element | None = None
    point: tuple[float, float] | None = None
    onto: Element | None = None
    """Where a drag ends."""
    dialog: Dialog | None = None
    clipboard: str = field(default="", repr=False)
    """What a paste would enter."""
    links: tuple[Ref, ...] = ()
    """Those on the page that lead to the address which the action opens."""
    objection: Objection = field(default=no_objection, repr=False)
    """Set by the engine, for each click or key inside the action whose target could not be seen beforehand."""
    live: bool = False
    """Set by the engine: see `Request.live`."""


class RequestFilter(NamedTuple):
    """Which requests a provider must show to `review` before they leave: every page and frame, and these."""

    review: Callable[[WebRequest], Awaitable[bool]]
    sites: tuple[str, ...] | None
    """With a list, nothing may be prefetched out of `review`'s sight."""
    writes: bool = False
    ports: frozenset[int] = frozenset()
    messages: bool = False
    """Whether to show it the WebSocket messages that the next input causes."""


class Folders(NamedTuple):
    downloads: Path
    profile: Path | None


def refuse_options(spec: ComputerSpec, who: str, allowed: set[str]) -> None:
    """An option that a provider can't honour is an error, never ignored."""
    if refused := sorted(spec.model_dump(exclude_defaults=True).keys() - allowed - _OF_THE_ENGINE):
        raise Unsupported(f"{who} can't take {', '.join(f'{option}=' for option in refused)}. Leave that out.")


class Provider(Protocol):
    """One computer. The executor makes one call at a time, and may cancel it."""

    name: str
    resolves_targets: bool
    """Whether `resolve` finds elements. If not, the gate can't judge by the page."""

    can_reset: bool
    """Whether `recover` starts afresh, and erases nothing that its user keeps."""
    guards_network: bool
    """Whether `guard` honours its request filter."""

    @property
    def lost(self) -> bool:
        """Whether it is known to have crashed."""

    @property
    def capabilities(self) -> ProviderCapabilities | None:
        """None for a provider that the protocol has no name for."""

    @property
    def screen(self) -> Size: ...

    @property
    def image_size(self) -> Size:
        """The size of its screenshots, which a dense display makes larger than the screen."""

    @property
    def url(self) -> str: ...

    async def resolve(self, action: Action) -> Resolved:
        """Find the action's real target. It may scroll, and does nothing else."""

    async def perform(self, action: Action, resolved: Resolved) -> JsonValue:
        """Act, wait for what that started, and return any value that was read."""

    async def observe(self, options: Observe, *, reuse: bool = False) -> Observation:
        """Describe the screen. With `reuse`, one just made may serve, if nothing has changed since."""

    async def screenshot(self, tab_id: str | None) -> Observation:
        """An observation with a lossless picture and no outline."""

    async def hold(self, tab_id: str | None) -> Picture | None:
        """The action just resolved will wait for a person. Returns the screen to show them."""

    async def guard(self, request_filter: RequestFilter | None, secrets: str) -> None:
        """From now on, show requests to the filter, and paint over text that matches the regular expression."""

    async def pending(self, tab_id: str | None, seconds: float, reach: Reach) -> list[str]:
        """Wait at most this long for the app to finish, and say in words what it is still doing."""

    async def late_change(self) -> Observation | None:
        """The page's outline, if an action has changed it since it was last observed."""

    def follow_input(self) -> Traffic | None:
        """An input is about to be given. Returns what will hold its traffic, if the provider can see any."""

    async def alerts(self, *, awaiting: bool) -> Alerts:
        """The errors and alerts on the page. With `awaiting`, a quiet socket is known to have an answer still due."""

    async def caused(self, request: WebRequest) -> Cause | None:
        """Which action led to this request. None for a page's own routine."""

    async def resume(self) -> None:
        """A held request has been let go. Wait for what follows from it."""

    async def was_lost(self) -> bool:
        """After a failure: whether the cause was a crash, of which the news may still be on its way."""

    async def recover(self) -> None:
        """Start again after a crash, with a blank screen."""

    async def storage_state(self) -> dict[str, JsonValue]:
        """Its cookies and site storage."""

    def take_logs(self) -> tuple[list[NetworkEntry], list[ConsoleEntry]]:
        """The requests that ended, and what pages printed, since the last call."""

    def frames(self) -> AsyncGenerator[Frame, None]:
        """The live screen. Nothing is captured while nobody reads."""

    async def close(self) -> None: ...


class BlindProvider:
    """The answers of a provider that sees no elements, requests or logs, and that can't be started again."""

    resolves_targets = guards_network = can_reset = lost = False

    async def guard(self, request_filter: RequestFilter | None, secrets: str) -> None:
        """The options that would need this were refused."""

    async def pending(self, tab_id: str | None, seconds: float, reach: Reach) -> list[str]:
        if reach == "due":
            return []
        raise Unsupported("This provider can't tell when an app has finished. Wait for some seconds instead.")

    async def late_change(self) -> Observation | None:
        return None

    def follow_input(self) -> Traffic | None:
        return None

    async def alerts(self, *, awaiting: bool) -> Alerts:
        return Alerts([], False)

    async def caused(self, request: WebRequest) -> Cause | None:
        return None

    async def resume(self) -> None:
        """It holds no requests."""

    async def was_lost(self) -> bool:
        return False

    async def recover(self) -> None:
        """It is never known to be lost."""

    def take_logs(self) -> tuple[list[NetworkEntry], list[ConsoleEntry]]:
        return [], []
