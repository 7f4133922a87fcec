"""A computer's latest status, and waiting for it to change."""

import asyncio

from aci_sdk.backend import ComputerStatus, Observation

_MAX_HOSTS = 20


class StatusFeed:
    def __init__(self) -> None:
        self.latest = ComputerStatus()
        self._changed = asyncio.Event()

    def update(self, **changes: object) -> None:
        self.latest = self.latest.model_copy(update={**changes, "version": self.latest.version + 1})
        self._changed.set()
        self._changed = asyncio.Event()

    def saw(self, page: Observation, *, whole: bool) -> None:
        picture = page.picture if whole and page.picture else self.latest.picture
        self.update(url=page.url, tabs=page.tabs, dialog=page.dialog, picture=picture)

    def blocked(self, host: str) -> None:
        if host not in (hosts := self.latest.blocked_hosts) and len(hosts) < _MAX_HOSTS:
            self.update(blocked_hosts=(*hosts, host))

    async def after(self, version: int | None) -> ComputerStatus:
        if version == self.latest.version:
            await self._changed.wait()
        return self.latest
