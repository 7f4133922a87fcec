"""The base of every value that may cross a process boundary."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from aci_sdk.errors import InvalidInput, Issue


class Value(BaseModel):
    """Frozen, and equal to itself after a trip through JSON."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        hide_input_in_errors=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )

    @classmethod
    def checked(cls, what: str, /, **fields: object) -> Self:
        """Build one from a caller's arguments. A fault is an `InvalidInput` about `what`."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InvalidInput(f"Invalid {what}", Issue.all_in(error)) from None
