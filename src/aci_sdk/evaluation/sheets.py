"""Reading tasks from a DataFrame, as a spreadsheet gives it."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from aci_sdk.errors import InvalidInput

_FIELDS = {name: name for name in ("id", "goal", "url", "check", "setup")} | {"taskid": "id", "starturl": "url"}


def _heading(column: object) -> str:
    text = str(column).replace("\ufeff", "").strip()
    return _FIELDS.get(re.sub(r"[\s_-]", "", text).lower(), text)


def _cell(value: Any) -> Any:
    """None for an empty cell. One such cell turns a column of whole numbers into floats, so 7.0 is 7."""
    if isinstance(value, str):
        return value.strip() or None
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    return int(value) if isinstance(value, float) and value.is_integer() else value


def task_fields(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The arguments of a `Task` for each row that is not empty."""
    if not isinstance(frame, pd.DataFrame):
        raise InvalidInput(f"Expected a DataFrame of tasks, not a {type(frame).__name__}.")
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    headings = [_heading(column) for column in frame.columns]
    if "goal" not in headings:
        raise InvalidInput(
            f"The tasks need a column named goal, and have {headings!r:.300}. If the file has a title above its "
            "header, or semicolons, read it with skiprows= or sep=."
        )
    if twice := [heading for heading in headings if heading and headings.count(heading) > 1]:
        raise InvalidInput(f"The tasks have two columns for {twice[0]}.")
    for number, cells in enumerate(frame.itertuples(index=False, name=None), 1):
        named = zip(headings, map(_cell, cells), strict=True)
        row = {heading: cell for heading, cell in named if heading and not heading.startswith("Unnamed: ")}
        if all(cell is None for cell in row.values()):
            continue
        row.setdefault("id", number)
        if empty := [name for name in ("id", "goal") if row[name] is None]:
            raise InvalidInput(f"Row {number} of the tasks has no {empty[0]}.")
        fields = {name: row[name] for name in _FIELDS.values() if row.get(name) is not None}
        if "url" not in fields and "url" in row:
            raise InvalidInput(f"Row {number} of the tasks has no url.")
        yield fields | {"id": str(row["id"]), "metadata": {k: v for k, v in row.items() if k not in _FIELDS}}
