"""The network events of a tab's web workers, which its own session does not report."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from aci_sdk.providers.cdp.session import CdpError, Params, Session
from aci_sdk.threads import spawn

_ENABLE = {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 2000}


class WorkerEvents:
    """Playwright gives no session for a worker, so its messages travel inside those of the tab's session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._listeners: dict[str, list[Callable[[Params], None]]] = defaultdict(list)

    def on(self, event: str, listener: Callable[[Params], None]) -> None:
        self._listeners[event].append(listener)

    async def start(self) -> None:
        self._session.on("Target.attachedToTarget", self._attached)
        self._session.on("Target.receivedMessageFromTarget", self._received)
        await self._session.send(
            "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=False, filter=[{"type": "worker"}]
        )

    def _attached(self, event: Params) -> None:
        spawn(self._enable(event["sessionId"]))

    async def _enable(self, worker: str) -> None:
        message = json.dumps({"id": 1, "method": "Network.enable", "params": _ENABLE})
        with suppress(CdpError):  # it has ended already
            await self._session.send("Target.sendMessageToTarget", sessionId=worker, message=message)

    def _received(self, event: Params) -> None:
        message = json.loads(event["message"])
        for listener in self._listeners.get(message.get("method"), ()):
            listener(message["params"])
