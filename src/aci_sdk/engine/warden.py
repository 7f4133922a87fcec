"""The gate in the network layer: it sees requests before they leave, and passes, blocks or holds each."""

import asyncio
import socket
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import lru_cache
from time import monotonic
from typing import TypeVar

from aci_sdk.backend import ComputerSpec, WebRequest
from aci_sdk.engine.approver_origins import approver_origins, approver_ports
from aci_sdk.engine.lease import Control
from aci_sdk.engine.run import LiveRun
from aci_sdk.providers.interface import Cause, Fence
from aci_sdk.safety import policy
from aci_sdk.safety.policy import Reach, Verdict
from aci_sdk.safety.sites import Origin, Sites, is_private, origin_of, site_name
from aci_sdk.safety.writes import fingerprint, is_telemetry, is_write, shape

T = TypeVar("T")

_DOCUMENTS = ("page", "frame")
_EARLIER = "an earlier step"


def _resolves_privately(host: str) -> bool:
    """An answer is kept for a minute at most, since a name leads elsewhere once a VPN is up."""
    return _looked_up(host, minute=monotonic() // 60)


@lru_cache(maxsize=1000)
def _looked_up(host: str, minute: float) -> bool:
    try:
        return any(is_private(str(info[4][0]).partition("%")[0]) for info in socket.getaddrinfo(host, None))
    except (OSError, UnicodeError):
        return False


def _brief(request: WebRequest) -> str:
    address = request.url.partition("?")[0]
    return f"{request.method} {address if len(address) <= 200 else '(a long address)'}"


@dataclass
class Held:
    request: WebRequest
    verdict: Verdict
    released: asyncio.Future[bool] = field(default_factory=lambda: asyncio.get_running_loop().create_future())

    def release(self, passes: bool) -> None:
        if not self.released.done():
            self.released.set_result(passes)


@dataclass
class Watch:
    """The requests that one step causes."""

    run: LiveRun
    approved: bool
    """Whether the person said yes to the action itself, and so to its writes."""
    impatient: bool = False
    """Whether the action would wait in vain, as a download does, once any request of its is stopped."""
    url: str = ""
    """The page that the action is made on, or opens."""
    after: str | None = None
    """For requests that came late: the summary of the step that had returned already."""
    held: list[Held] = field(default_factory=list)
    blocked: Verdict | None = None
    """Why a tab was kept from a page."""
    sent: set[str] = field(default_factory=set)
    """The fingerprints of those that were let go."""
    frozen: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when a tab's next page is held, during which its present one answers nothing."""

    async def unless_frozen(self, work: Awaitable[T]) -> T | None:
        task, freezing = asyncio.ensure_future(work), asyncio.ensure_future(self.frozen.wait())
        try:
            await asyncio.wait([task, freezing], return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            task.cancel()
            freezing.cancel()

    def drop_all(self) -> None:
        while self.held:
            self.held.pop().release(False)


class Warden:
    def __init__(
        self, spec: ComputerSpec, control: Control, caused: Callable[[WebRequest], Awaitable[Cause | None]]
    ) -> None:
        self.sites = Sites.parse(spec.allowed_sites) if spec.allowed_sites else None
        self.watch: Watch | None = None
        self.last_to_act: LiveRun | None = None
        self.notes: deque[str] = deque(maxlen=5)
        """What was blocked, for the next observation to mention."""
        self._control = control
        self._caused = caused
        # Behind a proxy it is the proxy that looks names up, and we must not leak them.
        self._look_up_names = not spec.proxy
        self._approver_ports = frozenset(spec.approver_ports)
        self._approver_urls = spec.approver_urls
        self._opened: set[Origin] = set()
        self._background: set[str] = set()
        self._since_input: set[str] = set()

    def _run(self) -> LiveRun | None:
        """The run that answers for a request now. None for the person."""
        # A tool holds no lease, yet what its click set off may come after the step has ended.
        between_steps = None if self._control.taken else self._control.run or self.last_to_act
        run = self.watch.run if self.watch else between_steps
        return run if run and run.spec.actor != "person" and (self.watch or not run.ending) else None

    def fence(self) -> Fence:
        """What the provider must show us."""
        run = self._run()
        if run is None:
            # Even with nothing to stop: a page that loads with no fence up would escape that of a later run.
            return Fence(self.review, self.sites.names if self.sites else None)
        origins = approver_origins(self._approver_urls)
        ports = approver_ports() | self._approver_ports | {origin.port for origin in origins if origin.port}
        return Fence(self.review, run.spec.allowed_sites, run.ask == "writes", frozenset(ports))

    def input_given(self) -> None:
        self._since_input.clear()

    def opened_by_person(self, url: str) -> None:
        if origin := origin_of(url):
            self._opened.add(origin)

    async def reach(self, url: str, run: LiveRun, *, only_approver: bool = False) -> Reach:
        origin = origin_of(url)
        if origin is None or run.spec.actor == "person":
            return "open"
        # A list of sites decides alone. Looking up a name that is not on it would itself send a message out.
        by_list = run.sites is not None and (run.spec.sites_trusted or run.sites.forbids(url))
        decided = only_approver or origin in self._opened or origin in run.origins or by_list
        if origin in approver_origins(self._approver_urls):
            return "approver"
        if origin.port in approver_ports() | self._approver_ports:
            return "approver" if await self._is_private(origin.host) else "open"
        return "private" if not decided and await self._is_private(origin.host) else "open"

    async def _is_private(self, host: str) -> bool:
        known = is_private(host)
        if known is None and self._look_up_names:
            return await asyncio.to_thread(_resolves_privately, host)
        return bool(known)

    async def review(self, request: WebRequest) -> bool:
        """Whether the request may leave. For one that is held, this waits for the answer."""
        run, watch, url = self._run(), self.watch, request.url
        sites, document = run.sites if run else self.sites, request.type in _DOCUMENTS
        if sites and (document or request.type == "connection") and sites.forbids(url):
            if document and self._control.taken:
                self._control.glances.blocked(site_name(url))
            return self._block(request, watch, "allowed_sites", sites.refusal(url))
        if run is None:
            return True
        reach = await self.reach(url, run, only_approver=not document)
        if reach == "approver":
            return self._block(request, watch, "approver", policy.approver_refusal(url))
        if reach == "private" and document:
            return await self._hold(Held(request, Verdict.private_origin()), watch)
        if run.ask == "writes" and is_write(request):
            return await self._review_write(request, run, watch)
        return True

    async def _review_write(self, request: WebRequest, run: LiveRun, watch: Watch | None) -> bool:
        step = run.last_input
        cause = await self._cause(request) if (watch.approved if watch else step) else None
        if watch is None and cause and step and isinstance(step.watch, Watch):
            watch = self.watch or self._late_watch(run, step.watch, step.summary if cause == "latest" else _EARLIER)
        # A yes covers the writes of its own step, and not those that another step sends meanwhile.
        if watch and ((watch.approved and cause != "earlier") or origin_of(request.url) in run.trusted):
            return True
        if is_telemetry(request, watch.url if watch else ""):
            if watch and request.type != "beacon":
                self._note(f"Blocked {_brief(request)}, which looks like analytics.")
            return False
        if request.type != "page":
            unprompted = watch is None or fingerprint(request) in watch.sent
            if unprompted and len(self._background) + len(self._since_input) < 1000:
                # Once after an input may be an autosave, which the Save button sends too. Twice is a poll.
                repeats = watch or shape(request) in self._since_input
                (self._background if repeats else self._since_input).add(shape(request))
            # A page that sends this by itself would raise the question at every step.
            watch = None if unprompted or shape(request) in self._background else watch
        effect = "It asks the site to change something. It has not been sent."
        verdict = Verdict.of("require_approval", "ask=writes", "The request is a write.", "risky", effect)
        return await self._hold(Held(request, verdict), watch)

    async def _cause(self, request: WebRequest) -> Cause | None:
        # A page that is about to be replaced answers no question, and none sends a form as a matter of routine.
        return "latest" if request.type == "page" else await self._caused(request) if request.type == "fetch" else None

    def _late_watch(self, run: LiveRun, earlier: Watch, summary: str) -> Watch:
        """A yes to the step holds for its late writes too. The others are asked about before the run goes on."""
        late = self.late_for(run) or Watch(run, earlier.approved, url=earlier.url, after=summary, sent=earlier.sent)
        run.late = late
        return late

    @staticmethod
    def late_for(run: LiveRun) -> Watch | None:
        return run.late if isinstance(run.late, Watch) and run.late.held else None

    async def _hold(self, held: Held, watch: Watch | None) -> bool:
        request = held.request
        if watch is None or (watch is not self.watch and watch is not watch.run.late) or watch.run.ending:
            self._note(f"Blocked {_brief(request)}, which the page sent by itself.")
            return False
        watch.held.append(held)
        if request.type in _DOCUMENTS or watch.impatient:
            watch.frozen.set()
        return await held.released

    def _block(self, request: WebRequest, watch: Watch | None, rule: str, reason: str) -> bool:
        if watch and request.type == "page":
            watch.blocked = Verdict.blocked(rule, reason)
            if watch.impatient:
                watch.frozen.set()
        if request.type in _DOCUMENTS:
            self._note(f"A {request.type} was blocked: {reason}")
        return False

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
