"""Where the store lives, and how its files stay private."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Error as SqliteError

import platformdirs

from aci_sdk.errors import StoreError


def find_home(home: str | os.PathLike[str] | None = None) -> Path:
    """The folder given, else `ACI_HOME`, else the user's data folder."""
    chosen = home or os.environ.get("ACI_HOME") or platformdirs.user_data_dir("aci", appauthor=False)
    return Path(chosen).expanduser().resolve()


@contextmanager
def store_errors(home: Path) -> Iterator[None]:
    """Report a failure of the disk or the database as a `StoreError`."""
    try:
        yield
    except (OSError, SqliteError) as error:
        raise StoreError(
            f"Can't use the store at {home}: {error}. Check that the disk has space and the folder can be "
            "written, or set ACI_HOME to another folder. aci.history().prune() deletes old runs."
        ) from error
