"""The full record of a run."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, StrictStr, TypeAdapter, ValidationError, ValidationInfo, WrapValidator
from pydantic_core import PydanticCustomError

from aci_sdk.errors import Issue
from aci_sdk.protocol.actions import ActionIntent, Receipt
from aci_sdk.protocol.base import WIRE, WireModel
from aci_sdk.protocol.enums import ProviderKind
from aci_sdk.protocol.observations import BrowserObservation
from aci_sdk.protocol.scalars import Text, Timestamp, Version
from aci_sdk.protocol.site_tools import SiteToolCall

_FORMAT_FAULTS = {"string_too_short", "string_pattern_mismatch", "greater_than_equal", "value_error"}


class BrowserTrajectoryStep(WireModel):
    """A step of either kind. `parse` gives an action step or a tool-call step."""

    step_id: Text
    status: Literal["committed", "failed", "skipped"]
    note: StrictStr | None = None

    @classmethod
    def _adapter(cls) -> TypeAdapter[Any]:
        return _either_step() if cls is BrowserTrajectoryStep else super()._adapter()


class BrowserActionTrajectoryStep(BrowserTrajectoryStep):
    """A step in which the browser acted."""

    kind: Literal["action"] = "action"
    action: ActionIntent
    observation_id: Text | None = None
    receipt_id: Text | None = None


class BrowserToolCallTrajectoryStep(BrowserTrajectoryStep):
    """A step in which a site tool was called."""

    kind: Literal["tool_call"]
    tool_call: SiteToolCall


def _choose_step(value: object, _union: object, info: ValidationInfo) -> BrowserTrajectoryStep:
    """Report faults as a Zod union does: a bad format at its field, a bad shape at the step."""
    if isinstance(value, BrowserActionTrajectoryStep | BrowserToolCallTrajectoryStep):
        return value
    calls_tool = isinstance(value, dict) and value.get("kind") == "tool_call"
    model = BrowserToolCallTrajectoryStep if calls_tool else BrowserActionTrajectoryStep
    try:
        return model.model_validate(value, context=info.context, by_name=info.context != WIRE)
    except ValidationError as error:
        if all(fault["type"] in _FORMAT_FAULTS for fault in error.errors()):
            raise
        faults = "; ".join(map(str, Issue.all_in(error)))
        raise PydanticCustomError("step", "not a valid step ({faults})", {"faults": faults}) from None


_Step = Annotated[BrowserActionTrajectoryStep | BrowserToolCallTrajectoryStep, WrapValidator(_choose_step)]


@cache
def _either_step() -> TypeAdapter[Any]:
    return TypeAdapter(_Step)


class BrowserTrajectory(WireModel):
    """Every action, observation and receipt of a run."""

    schema_version: Version
    trajectory_id: Text
    run_id: Text
    session_id: Text
    objective: Text
    created_at: Timestamp
    provider: ProviderKind
    steps: list[_Step]
    observations: list[BrowserObservation] = Field(default=[])
    receipts: list[Receipt] = Field(default=[])
