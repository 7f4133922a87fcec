"""Showing each computer's fence the requests that it asks for.

This works on the browser's own session. One on a page would attach too late for a popup, and never see a worker.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakSet

from aci_sdk.backend import Dialog, WebRequest
from aci_sdk.providers.cdp.session import CdpError, Params, Session
from aci_sdk.providers.cdp.tab import Tab
from aci_sdk.providers.cdp.tabs import Tabs
from aci_sdk.providers.interface import Fence
from aci_sdk.threads import spawn

_TYPES = {"XHR": "fetch", "Fetch": "fetch", "Ping": "beacon", "CSPViolationReport": "beacon"}
_MAY_WRITE = ("XHR", "Ping", "CSPViolationReport", "Other")
_HELD_AFTER_SECONDS = 0.02
_BLOCKED_AFTER_SECONDS = 1.5
_CUT_SHORT = "The page stopped everything to wait for its request, so check that the action was completed."

every_window: WeakSet[Tabs] = WeakSet()
"""The tabs of every computer, since one with no fence must not have its frames taken for another's."""


@dataclass(eq=False)
class Member:
    """A computer that shares the browser."""

    tabs: Tabs
    context_id: str
    fence: Fence | None = None


def _patterns(fence: Fence) -> list[Params]:
    types = ("Document", *(_MAY_WRITE if fence.writes else ()))
    patterns: list[Params] = [{"resourceType": type} for type in types]
    patterns += [{"urlPattern": f"*:{port}/*"} for port in fence.ports if port not in (80, 443)]
    return patterns + ([{"resourceType": "Other", "requestStage": "Response"}] if fence.sites else [])


async def _hold_if_blocked(tabs: Tabs, tab: Tab) -> None:
    """A synchronous request stops its page's scripts for as long as it is held. That must not pass for a hang."""

    async def answers() -> None:
        with suppress(CdpError):
            await tab.session.send("Runtime.evaluate", expression="0")

    probe = spawn(answers())
    await asyncio.wait([probe], timeout=_BLOCKED_AFTER_SECONDS)
    if probe.done() or tab.dialog or tab.held or tab.activity.navigating:
        return
    tab.held += 1
    try:
        # It blocks as a dialog does, so whoever waits on the page is let go in the same way.
        tab.dialog_opened(Dialog(type="request", message=_CUT_SHORT))
        tab.dialog_closed()
        tabs.note(_CUT_SHORT)
        await asyncio.wait([probe])
    finally:
        tab.held -= 1


class Interception:
    def __init__(self, session: Session) -> None:
        self.members: list[Member] = []
        self._session = session
        self._enabled: list[Params] = []
        session.on("Fetch.requestPaused", self._paused)

    async def update(self) -> None:
        wanted = [pattern for member in self.members if member.fence for pattern in _patterns(member.fence)]
        wanted = sorted({str(pattern): pattern for pattern in wanted}.values(), key=str)
        # It is never turned off, since that would let go of the requests that are being held.
        if wanted and wanted != self._enabled:
            await self._session.send("Fetch.enable", patterns=wanted)
            self._enabled = wanted

    def _paused(self, event: Params) -> None:
        spawn(self._answer(event))

    async def _answer(self, event: Params) -> None:
        passes = False
        try:
            passes = await self._review(event)
        finally:
            # Unlike the other reasons, this one leaves the page as it was.
            reply = ("Fetch.continueRequest", {}) if passes else ("Fetch.failRequest", {"errorReason": "Aborted"})
            with suppress(CdpError):
                await self._session.send(reply[0], requestId=event["requestId"], **reply[1])

    async def _review(self, event: Params) -> bool:
        if "responseStatusCode" in event or "responseErrorReason" in event:
            # A header can name speculation rules too, and they would prefetch unseen.
            return not any("speculationrules" in header["value"] for header in event.get("responseHeaders", ()))
        members, tab, top = await self._source(event["frameId"])
        request, kind = event["request"], event["resourceType"]
        type = ("page" if top else "frame") if kind == "Document" else _TYPES.get(kind, "other")
        seen = WebRequest(request["method"], request["url"], type, request.get("postData", "")[:100_000])
        for member in members:
            if member.fence and not await self._ask(member, member.fence, seen, tab, event.get("networkId", "")):
                if type == "page" and tab is None:
                    spawn(self._close_popup(member, event["frameId"]))
                return False
        return True

    async def _close_popup(self, member: Member, target_id: str) -> None:
        """One that was refused its first page would never appear, and its opener would wait for it."""
        with suppress(CdpError):
            target = (await self._session.send("Target.getTargetInfo", targetId=target_id))["targetInfo"]
            if not target["url"] and not self._known(target_id):
                await self._session.send("Target.closeTarget", targetId=target_id)
        for tab in member.tabs.open.values():
            tab.activity.end("popup")

    @staticmethod
    async def _ask(member: Member, fence: Fence, request: WebRequest, tab: Tab | None, key: str) -> bool:
        review = spawn(fence.review(request))
        await asyncio.wait([review], timeout=_HELD_AFTER_SECONDS)
        if review.done() or tab is None:
            return await review
        tab.activity.hold(key, scripted=request.type == "fetch")
        tab.held += request.type == "page"
        watching = spawn(_hold_if_blocked(member.tabs, tab))
        try:
            return await review
        finally:
            watching.cancel()
            tab.activity.held.discard(key)
            tab.held -= request.type == "page"
            if review.done() and not review.cancelled() and not review.exception() and review.result():
                tab.activity.released(page=request.type == "page")

    def _known(self, frame_id: str) -> tuple[list[Member], Tab, bool] | None:
        for tabs in every_window:
            for tab in tabs.open.values():
                if frame_id == tab.activity.main_frame or frame_id in tab.frames:
                    owners = [member for member in self.members if member.tabs is tabs]
                    return owners, tab, frame_id == tab.activity.main_frame
        return None

    async def _source(self, frame_id: str) -> tuple[list[Member], Tab | None, bool]:
        """Whose request it is, from which tab, and whether from its top. If unknown, every fence has its say."""
        for pause in (0.005, 0.05, 0.5, 0):
            if known := self._known(frame_id):
                return known
            with suppress(CdpError):
                target = (await self._session.send("Target.getTargetInfo", targetId=frame_id))["targetInfo"]
                owners = [member for member in self.members if member.context_id == target.get("browserContextId")]
                return owners, None, target["type"] == "page"
            await asyncio.sleep(pause)
        return list(self.members), None, False
