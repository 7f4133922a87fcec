"""A computer's logins, on their way to and from a file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aci_sdk.errors import InvalidInput
from aci_sdk.files import AnyPath, absolute, read_json, write_private


def read(given: AnyPath | Mapping[str, Any]) -> object:
    state = dict(given) if isinstance(given, Mapping) else read_json(given)
    if not isinstance(state, dict) or not {"cookies", "origins"} & state.keys():
        raise InvalidInput("storage_state needs an object with 'cookies' and 'origins', as storage_state() writes.")
    return state


def write(state: Mapping[str, Any], path: AnyPath) -> None:
    try:
        write_private(Path(absolute(path)), json.dumps(state).encode())
    except OSError as error:
        raise InvalidInput(f"Can't write {path}: {error.strerror}.") from None
