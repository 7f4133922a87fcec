"""Each request to a model, stored as what it adds to the last, with screenshots by name."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from aci_sdk.agents.adapter import Json
from aci_sdk.backend import Picture

_SHORTEST_IMAGE = 200
_URL_SAFE = str.maketrans("+/", "-_")


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, list):
        return [_map_leaves(item, change) for item in value]
    if isinstance(value, dict) and "$image" not in value:
        return {key: _map_leaves(item, change) for key, item in value.items()}
    return change(value)


class Transcript:
    def __init__(self) -> None:
        self._last: Json = {}
        self._names: dict[str, str] = {}

    def showing(self, pictures: Iterable[Picture]) -> None:
        """These are in the store already, as steps' screenshots, and may be in the next request."""
        self._names = {picture.to_base64(): picture.name for picture in pictures}

    def _by_name(self, value: Any) -> Any:
        if not isinstance(value, str) or len(value) < _SHORTEST_IMAGE:
            return value
        prefix, _, encoded = value.rpartition(",") if value.startswith("data:") else ("", "", value)
        for known, name in self._names.items():
            if len(known) == len(encoded) and (known == encoded or known.translate(_URL_SAFE) == encoded):
                return {"$image": name, "prefix": prefix and f"{prefix},", "url_safe": known != encoded}
        return value

    def difference(self, request: Json) -> Json:
        """For each field: how many items it keeps of the last request's, and what follows them."""
        changes: Json = {}
        for key, value in request.items():
            before = self._last.get(key)
            if isinstance(value, list) and isinstance(before, list):
                kept = next(
                    (i for i, (a, b) in enumerate(zip(before, value, strict=False)) if a is not b and a != b),
                    min(len(before), len(value)),
                )
                changes[key] = {"kept": kept, "new": _map_leaves(value[kept:], self._by_name)}
            else:
                changes[key] = (
                    {} if key in self._last and before == value else {"new": _map_leaves(value, self._by_name)}
                )
        self._last = {key: list(value) if isinstance(value, list) else value for key, value in request.items()}
        return changes


def requests(differences: Iterable[str], load: Callable[[str], Picture] | None) -> Iterator[Json]:
    """The requests again. With no way to `load` them, screenshots are given by name."""

    def restore(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if load is None:
            return f"<screenshot {value['$image']}>"
        encoded = load(value["$image"]).to_base64()
        return value["prefix"] + (encoded.translate(_URL_SAFE) if value["url_safe"] else encoded)

    request: Json = {}
    for text in differences:
        last, request = request, {}
        for key, change in json.loads(text).items():
            new = _map_leaves(change["new"], restore) if change else last[key]
            request[key] = last[key][: change["kept"]] + new if "kept" in change else new
        yield request
