"""Bundled tasks. Each episode keeps to a site on loopback, so they need no approval policy."""

from aci_sdk.evaluation.suites.shopping import shop
from aci_sdk.evaluation.suites.wob import miniwob

__all__ = ["miniwob", "shop"]
