"""A run's events, folded into a protocol trajectory."""

from typing import Any

from aci_sdk.errors import Unsupported
from aci_sdk.protocol import BrowserTrajectory, ProviderKind
from aci_sdk.protocol.scalars import timestamp
from aci_sdk.trajectories.formats.registry import Export, exports
from aci_sdk.trajectories.record import RunRecord
from aci_sdk.trajectories.writing import as_json, as_json_lines


@exports("protocol", ".json", ".protocol.jsonl")
def _render(export: Export) -> bytes:
    documents = [to_trajectory(record).to_wire() for record in export.records]
    if export.path.name.lower().endswith((".jsonl", ".ndjson")):
        return as_json_lines(documents)
    return as_json(documents if export.several else documents[0])


def to_trajectory(record: RunRecord) -> BrowserTrajectory:
    run = record.info
    if run.provider not in list(ProviderKind):
        raise Unsupported(
            f"A protocol trajectory must name one of the protocol's browser providers, and {run.provider!r} is none "
            "of them. Use run.to_frame(), or export another format."
        )
    steps: dict[str, dict[str, Any]] = {}
    observations, receipts = [], []
    for event in record.events:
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
