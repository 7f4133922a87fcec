"""A run's events, folded into a protocol trajectory."""

from typing import Any

from aci_sdk.backend import RunInfo
from aci_sdk.errors import Unsupported
from aci_sdk.protocol import BrowserEvent, BrowserTrajectory, ProviderKind
from aci_sdk.protocol.scalars import timestamp


def to_trajectory(run: RunInfo, events: list[BrowserEvent]) -> BrowserTrajectory:
    if run.provider not in list(ProviderKind):
        raise Unsupported(
            f"A protocol trajectory must name one of the protocol's browser providers, and {run.provider!r} is none "
            "of them. Use run.to_frame(), or export another format."
        )
    steps: dict[str, dict[str, Any]] = {}
    observations, receipts = [], []
    for event in events:
        payload = event.payload
        if event.type == "action.state_changed" and payload["state"] == "planned":
            step_id = f"step_{payload['actionId'].rpartition('_')[2]}"
            steps[payload["actionId"]] = {"stepId": step_id, "action": payload["action"], "status": "skipped"}
        elif event.type == "action.state_changed" and payload.get("error"):
            steps[payload["actionId"]]["note"] = payload["error"]
        elif event.type == "observation.created":
            observations.append(payload["observation"])
            steps[payload["actionId"]].setdefault("observationId", payload["observation"]["observationId"])
        elif event.type == "receipt.issued":
            receipt = payload["receipt"]
            receipts.append(receipt)
            if step := steps.get(receipt.get("actionId")):
                step["receiptId"] = receipt["receiptId"]
                if receipt["outcome"] in ("committed", "failed"):
                    step["status"] = receipt["outcome"]
    return BrowserTrajectory.parse(
        {
            "schemaVersion": "1.0",
            "trajectoryId": f"trajectory_{run.id}",
            "runId": run.id,
            "sessionId": run.computer_id,
            "objective": run.spec.goal,
            "createdAt": timestamp(run.started_at),
            "provider": run.provider,
            "steps": list(steps.values()),
            "observations": observations,
            "receipts": receipts,
        }
    )
