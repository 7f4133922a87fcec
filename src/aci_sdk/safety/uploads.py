"""Which files an agent may hand to a page."""

from collections.abc import Sequence
from pathlib import Path


def outside(paths: Sequence[str], folders: Sequence[str]) -> str | None:
    """The first path that lies in none of the folders. Both must have had their links resolved."""
    return next((path for path in paths if not any(map(Path(path).is_relative_to, folders))), None)
