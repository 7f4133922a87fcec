"""Tables of the journal as DataFrames, with the same columns and dtypes whether full or empty."""

import pandas as pd

from aci_sdk.backend import Table

_NUMBERS = {
    **dict.fromkeys(("sequence", "steps", "step"), "int64"),
    **dict.fromkeys(("input_tokens", "output_tokens"), "Int64"),
    **dict.fromkeys(("duration_ms", "wait_ms", "model_ms", "cost_usd"), "float64"),
}


def _column(name: str, values: tuple[object, ...], table: Table) -> "pd.Series":
    if name.endswith("_at"):
        return pd.to_datetime(pd.Series(values, dtype="Int64"), unit="us", utc=True).astype("datetime64[us, UTC]")
    # A run's own events belong to no step.
    optional = name == "step" and "sequence" in table.columns
    column: pd.Series = pd.Series(values, dtype="Int64" if optional else _NUMBERS.get(name, "string"))
    return column


def to_frame(table: Table) -> pd.DataFrame:
    columns = zip(*table.rows, strict=True) if table.rows else [()] * len(table.columns)
    return pd.DataFrame(
        {name: _column(name, values, table) for name, values in zip(table.columns, columns, strict=True)}
    )
