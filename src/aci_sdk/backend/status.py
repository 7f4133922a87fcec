"""A computer's current status, for the live view."""

from aci_sdk.backend.page import Dialog, Picture, Tab
from aci_sdk.values import Value


class ComputerStatus(Value):
    """Looking takes no step. The page's parts are those of the last observation."""

    version: int = 0
    taken: bool = False
    """Whether the person has control."""
    run_id: str | None = None
    """The latest agent's run, which may have ended."""
    url: str = ""
    tabs: tuple[Tab, ...] = ()
    dialog: Dialog | None = None
    picture: Picture | None = None
    blocked_hosts: tuple[str, ...] = ()
    """Those whose pages the site list has kept from the person since they took control."""
