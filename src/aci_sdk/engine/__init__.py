"""The backend that runs computers in this process."""

from aci_sdk.engine.local import Engine, local_engine

__all__ = ["Engine", "local_engine"]
