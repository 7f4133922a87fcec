"""The backend that runs computers in this process. It loads on first use, so that a browser can start meanwhile."""

import os
from typing import TYPE_CHECKING

from aci_sdk.providers.registry import head_start

if TYPE_CHECKING:
    from aci_sdk.engine.local import Engine

__all__ = ["head_start", "local_engine"]


def local_engine(home: str | os.PathLike[str] | None = None) -> "Engine":
    """This process's engine for a store."""
    from aci_sdk.engine.registry import engine_for

    return engine_for(home)
