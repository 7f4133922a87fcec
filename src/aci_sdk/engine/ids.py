"""Identifiers that sort by the time of their making."""

import os
import time


def new_id(kind: str) -> str:
    return f"{kind}_{time.time_ns() // 1_000_000:011x}{os.urandom(4).hex()}"
