"""A shop to practise on, and an agent that can use it. Neither needs a key or a network."""

from typing import TYPE_CHECKING

from aci_sdk.demo.agents import approver, shopper

if TYPE_CHECKING:
    from aci_sdk.demo.server import Shop

__all__ = ["approver", "shop", "shopper"]


def shop(seed: int = 0) -> "Shop":
    """Start the shop on loopback. It has `.url`, `.orders`, `.products`, `.reset()` and `.close()`.

    Prices vary with `seed`. To sign in, use `demo` and `demo-password`.
    """
    from aci_sdk.demo.server import Shop

    return Shop(seed)
