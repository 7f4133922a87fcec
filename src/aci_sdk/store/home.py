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


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_private(path: Path, data: bytes) -> None:
    """Write a file that only its user can read. A reader sees all of it or none."""
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        draft.touch(mode=0o600)
        draft.write_bytes(data)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


@contextmanager
def store_errors(home: Path) -> Iterator[None]:
    """Report a failure of the disk or the database as a `StoreError`."""
    try:
        yield
    except (OSError, SqliteError) as error:
        raise StoreError(
            f"Can't use the store at {home}: {error}. Check that the disk has space and the folder can be "
            "written, or set ACI_HOME to another folder."
        ) from error
