"""Actions, the decisions made about them, and their receipts."""

from typing import Literal

from pydantic import Field

from aci_sdk.protocol.base import WireModel
from aci_sdk.protocol.enums import ActionKind
from aci_sdk.protocol.observations import ArtifactRef
from aci_sdk.protocol.scalars import FreeForm, Text, Timestamp, Version

Risk = Literal["low", "medium", "high", "critical"]
ReceiptOutcome = Literal["committed", "denied", "failed", "cancelled"]


class ActionIntent(WireModel):
    """One step that a provider should execute."""

    schema_version: Version
    action_id: Text
    run_id: Text
    session_id: Text
    kind: ActionKind
    reason: Text
    target_ref: Text | None = None
    target_description: Text | None = None
    input: FreeForm = Field(default={})
    idempotency_key: Text | None = None


class PolicyDecision(WireModel):
    """A policy's verdict on an action."""

    decision: Literal["allow", "deny", "require_approval"]
    policy_id: Text
    reason: Text
    risk: Risk


class ApprovalRequest(WireModel):
    """Asks a person whether an action may run."""

    approval_id: Text
    run_id: Text
    action_id: Text
    requested_at: Timestamp
    summary: Text
    side_effect: Text
    risk: Risk
    expires_at: Timestamp | None = None


class Receipt(WireModel):
    """The durable outcome of an action or a run."""

    receipt_id: Text
    run_id: Text
    action_id: Text | None = None
    previous_receipt_id: Text | None = None
    outcome: ReceiptOutcome
    evidence: list[ArtifactRef] = Field(default=[])
    issued_at: Timestamp
