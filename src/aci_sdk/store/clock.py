"""Times as the journal keeps them: microseconds since 1970."""

import time
from datetime import UTC, datetime, timedelta


def now() -> int:
    return time.time_ns() // 1000


def moment(microseconds: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)


def microseconds(at: datetime) -> int:
    return round(at.timestamp() * 1e6)
