"""Converting between what an agent returned or raised and its run's `Ending`."""

import json
from typing import Any

from pydantic_core import to_json

from aci_sdk.backend import Ending
from aci_sdk.errors import AciError, ActionDenied, LimitReached, RunFailed


def _as_json(answer: object) -> Any:
    def fallback(value: Any) -> object:
        if hasattr(value, "to_dict"):  # pandas
            return value.to_dict("records") if hasattr(value, "columns") else value.to_dict()
        return value.tolist() if hasattr(value, "tolist") else repr(value)

    try:
        return json.loads(to_json(answer, fallback=fallback, inf_nan_mode="null", bytes_mode="base64"))
    except (ValueError, TypeError):
        return ascii(answer)


def completed(answer: object) -> Ending:
    return Ending(state="completed", reason="done", answer=_as_json(answer))


def _reason(error: BaseException) -> str:
    if isinstance(error, LimitReached):
        return error.limit
    return "denied" if isinstance(error, ActionDenied) else "error"


def error_of(ending: Ending) -> AciError:
    """What to raise for a run that failed or was cancelled."""
    kind, message = AciError.named(ending.error_type, RunFailed), ending.error or ending.reason
    return LimitReached(message, ending.reason) if kind is LimitReached else kind(message)


def failed(error: BaseException) -> Ending:
    message = str(error) if isinstance(error, AciError) else f"{type(error).__name__}: {error}"
    text = message.encode(errors="backslashreplace").decode()
    return Ending(state="failed", reason=_reason(error), error=text, error_type=type(error).__name__)
