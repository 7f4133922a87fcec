"""Field types with the rules of the protocol's Zod schemas: no coercion, and values come back unchanged."""

import calendar
import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from ada_url import check_url
from pydantic import AfterValidator, BeforeValidator, Field, Strict, StrictStr, WithJsonSchema

COMPUTER_USE_PROTOCOL_VERSION: Literal["1.0"] = "1.0"

_TIMESTAMP = r"^([0-9]{4})-(0[1-9]|1[0-2])-([0-9]{2})T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?Z$"


def timestamp(moment: datetime) -> str:
    """A moment in the protocol's form, such as `2027-01-02T09:30:00.000Z`."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _check_timestamp(text: str) -> str:
    match = re.fullmatch(_TIMESTAMP, text)
    if not match or not 1 <= int(match[3]) <= calendar.monthrange(int(match[1]), int(match[2]))[1]:
        raise ValueError("expected a real UTC time such as 2027-01-02T09:30:00Z")
    return text


def _check_url(text: str) -> str:
    if not check_url(text):
        raise ValueError("expected an absolute URL")
    return text


def _check_long(text: str) -> str:
    if len(text.encode("utf-16-le", "surrogatepass")) < 32:
        raise ValueError("expected at least 16 characters")
    return text


def _whole(value: object) -> object:
    """JSON has one number type, so 1.0 is an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Version = Literal["1.0"]
Text = Annotated[str, Strict(), Field(min_length=1)]
# Length counts UTF-16 units; JSON Schema counts code points, of which 8 can be enough.
LongText = Annotated[StrictStr, AfterValidator(_check_long), WithJsonSchema({"type": "string", "minLength": 8})]
Timestamp = Annotated[
    StrictStr, AfterValidator(_check_timestamp), WithJsonSchema({"type": "string", "pattern": _TIMESTAMP})
]
Url = Annotated[StrictStr, AfterValidator(_check_url), WithJsonSchema({"type": "string", "format": "uri"})]
Sha256 = Annotated[str, Strict(), Field(pattern=r"^[0-9a-fA-F]{64}$")]
Count = Annotated[int, Strict(), Field(ge=0), BeforeValidator(_whole)]
Positive = Annotated[int, Strict(), Field(ge=1), BeforeValidator(_whole)]
Duration = Annotated[float, Strict(), Field(ge=0, allow_inf_nan=False)]
FreeForm = dict[StrictStr, Any]
