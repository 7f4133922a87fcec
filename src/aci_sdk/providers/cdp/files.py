"""Signs that a tab is about to send or ask for a file."""

import asyncio
from time import monotonic

from aci_sdk.providers.cdp.activity import Activity
from aci_sdk.providers.cdp.session import Params, Session
from aci_sdk.providers.cdp.world import WORLD_NAME

_BINDING = "aciDownloadRequested"
_START_SECONDS = 5.0
_SAME_DOWNLOAD_SECONDS = 0.02


class Files:
    def __init__(self, activity: Activity) -> None:
        self.chooser: asyncio.Future[tuple[Session, Params]] | None = None
        """Set while an upload waits for the page to open its file chooser."""
        self._activity = activity
        self._answered: set[str] = set()
        self._last_download = 0.0

    async def follow(self, session: Session) -> None:
        session.on("Runtime.bindingCalled", lambda event: self._expect_download(event["name"] == _BINDING))
        session.on("Network.responseReceived", self._response)
        session.on("Network.loadingFinished", lambda event: self._answered.discard(event["requestId"]))
        session.on("Network.loadingFailed", self._failed)
        session.on("Page.fileChooserOpened", lambda event: self._chooser_opened(session, event))
        await session.send("Runtime.addBinding", name=_BINDING, executionContextName=WORLD_NAME)

    def _response(self, event: Params) -> None:
        if event["type"] == "Document" and event["response"]["status"] == 200:
            self._answered.add(event["requestId"])

    def _failed(self, event: Params) -> None:
        """A navigation that is answered, and then dropped for no new page, has become a download."""
        self._expect_download(event["requestId"] in self._answered and self._activity.navigating)
        self._answered.discard(event["requestId"])

    def _expect_download(self, expected: bool) -> None:
        if expected and monotonic() - self._last_download > _SAME_DOWNLOAD_SECONDS:
            self._activity.begin("download", _START_SECONDS)

    def download_started(self) -> None:
        self._last_download = monotonic()
        self._activity.end("download")

    def _chooser_opened(self, session: Session, event: Params) -> None:
        if self.chooser and not self.chooser.done():
            self.chooser.set_result((session, event))
