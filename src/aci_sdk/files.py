"""Files that only their user can read, and JSON files that users hand us."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from aci_sdk.errors import InvalidInput

AnyPath = str | os.PathLike[str]


def private_folder(path: Path) -> Path:
    if not path.parent.exists():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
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


def absolute(path: AnyPath) -> str:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InvalidInput(f"Expected a path, not {path!r}.")
    return str(Path(path).expanduser().resolve())


def all_absolute(paths: AnyPath | Iterable[AnyPath]) -> tuple[str, ...]:
    """One path or several."""
    return tuple(map(absolute, paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]))


def read_json(path: AnyPath) -> Any:
    try:
        return json.loads(Path(absolute(path)).read_bytes())
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid JSON: {error}.") from None
