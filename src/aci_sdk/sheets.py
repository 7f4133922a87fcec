"""A user's DataFrame, as a spreadsheet gives it."""

import re
import unicodedata
from typing import Any

import pandas as pd

LAYOUT_ADVICE = "If the file has a title above its header, or semicolons, read it with skiprows= or sep=."


def loosely(heading: object) -> str:
    """The same for `Start URL`, `start_url` and ` starturl`."""
    return re.sub(r"[\s\ufeff_-]", "", unicodedata.normalize("NFKC", str(heading))).casefold()


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """What `set_index` or `groupby` put in the index is data. Row numbers are not."""
    keys = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(level=keys) if keys else frame


def cell(value: Any) -> Any:
    """Without the spaces around it, and None if it is empty."""
    if isinstance(value, str):
        return value.strip() or None
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value
