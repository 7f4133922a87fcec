"""Running agents on many tasks, and measuring how they did."""

from aci_sdk.evaluation import suites

__all__ = ["suites"]
