"""Tables of the journal as DataFrames, with the same columns and dtypes whether full or empty."""

from typing import Any

import numpy as np
import pandas as pd

from aci_sdk.backend import Table

_NUMBERS = {
    **dict.fromkeys(("sequence", "steps", "step"), "int64"),
    **dict.fromkeys(("input_tokens", "output_tokens", "status_code"), "Int64"),
    **dict.fromkeys(("duration_ms", "wait_ms", "model_ms", "cost_usd"), "float64"),
}
_MAY_HAVE_NO_STEP = {"sequence", "label"}
"""A column of each table whose rows may be about a whole run."""


def _column(name: str, values: "np.ndarray[Any, Any]", table: Table) -> "pd.Series":
    if name.endswith("_at"):
        return pd.Series(pd.DatetimeIndex(values.astype("datetime64[us]"), tz="UTC"))
    optional = name == "step" and not _MAY_HAVE_NO_STEP.isdisjoint(table.columns)
    column: pd.Series = pd.Series(values, dtype="Int64" if optional else _NUMBERS.get(name, "string"))
    return column


def to_frame(table: Table) -> pd.DataFrame:
    cells = np.array(table.rows, dtype=object).reshape(-1, len(table.columns))
    columns = {name: _column(name, cells[:, n].copy(), table) for n, name in enumerate(table.columns)}
    return pd.DataFrame(columns, copy=False)
