"""Runs, their events, and how they move between surfaces."""

from typing import Literal

from pydantic import Field

from aci_sdk.protocol.base import WireModel
from aci_sdk.protocol.enums import ProviderKind, RunState, Surface
from aci_sdk.protocol.scalars import Count, FreeForm, LongText, Positive, Text, Timestamp, Version

EventType = Literal[
    "run.started",
    "run.paused",
    "run.resumed",
    "run.completed",
    "run.failed",
    "run.cancelled",
    "action.state_changed",
    "tool.called",
    "observation.created",
    "approval.required",
    "approval.resolved",
    "artifact.created",
    "receipt.issued",
    "handoff.requested",
    "handoff.completed",
]


class BrowserRun(WireModel):
    """The top-level record of a task."""

    schema_version: Version
    run_id: Text
    conversation_id: Text
    account_id: Text
    session_id: Text
    objective: Text
    state: RunState
    started_by: Surface
    provider: ProviderKind
    created_at: Timestamp
    updated_at: Timestamp
    last_sequence: Count = 0


class BrowserEvent(WireModel):
    """One entry in a run's ordered log."""

    schema_version: Version
    event_id: Text
    run_id: Text
    session_id: Text
    sequence: Count
    emitted_at: Timestamp
    source_surface: Surface | None = None
    type: EventType
    payload: FreeForm = Field(default={})


class ExecutionLease(WireModel):
    """Gives one surface control of a run. A lower epoch is stale."""

    lease_id: Text
    run_id: Text
    owner_surface_instance_id: Text
    owner_device_id: Text | None = None
    issued_at: Timestamp
    expires_at: Timestamp
    epoch: Positive
    nonce: LongText


class HandoffRequest(WireModel):
    """Asks to move a run to another surface."""

    handoff_id: Text
    run_id: Text
    from_surface_instance_id: Text
    to_surface_instance_id: Text
    requested_at: Timestamp
    last_acknowledged_sequence: Count
    reason: Text | None = None


class ResumeCursor(WireModel):
    """Where a surface picks up a run's events."""

    run_id: Text
    surface_instance_id: Text
    after_sequence: Count
    lease_epoch: Positive | None = None
