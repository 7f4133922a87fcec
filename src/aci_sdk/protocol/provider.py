"""The published interface of a browser driver."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from aci_sdk.protocol.actions import ActionIntent
from aci_sdk.protocol.observations import BrowserObservation
from aci_sdk.protocol.runs import BrowserEvent
from aci_sdk.protocol.sessions import ProviderCapabilities


@runtime_checkable
class BrowserProvider(Protocol):
    """A driver of your own. Each document may be a protocol model or its wire form."""

    @property
    def capabilities(self) -> ProviderCapabilities | Mapping[str, Any]: ...

    async def observe(self, session_id: str) -> BrowserObservation | Mapping[str, Any]:
        """Describe the page as it is now."""

    async def execute(self, action: ActionIntent) -> Sequence[BrowserEvent | Mapping[str, Any]]:
        """Perform the action. A failure is an `action.state_changed` event whose state is `failed`."""

    async def close(self, session_id: str) -> None:
        """Release what the session holds."""
