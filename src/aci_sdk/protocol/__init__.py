"""Computer Use Protocol 1.0: every schema, under its published type name.

run = BrowserRun.parse(document)      # a dict or JSON text; raises ProtocolError
BrowserRun.safe_parse(document)       # .success, .data, .error
run.run_id, run.to_wire(), BrowserRun.json_schema()
"""

from aci_sdk.errors import ProtocolError
from aci_sdk.protocol.actions import ActionIntent, ApprovalRequest, PolicyDecision, Receipt
from aci_sdk.protocol.base import ParseResult
from aci_sdk.protocol.enums import (
    ActionKind,
    ActionState,
    Capability,
    DeviceTrust,
    ProviderKind,
    RunState,
    Surface,
)
from aci_sdk.protocol.observations import ArtifactRef, BrowserObservation, ObservationRef
from aci_sdk.protocol.provider import BrowserProvider
from aci_sdk.protocol.runs import BrowserEvent, BrowserRun, ExecutionLease, HandoffRequest, ResumeCursor
from aci_sdk.protocol.scalars import COMPUTER_USE_PROTOCOL_VERSION
from aci_sdk.protocol.sessions import (
    PairedDevice,
    ProviderCapabilities,
    ProviderLimits,
    SessionSpec,
    SurfacePresence,
)
from aci_sdk.protocol.site_tools import (
    SitePluginManifest,
    SitePolicyProfile,
    SiteToolCall,
    SiteToolDescriptor,
    SiteToolInputSchema,
)
from aci_sdk.protocol.trajectories import (
    BrowserActionTrajectoryStep,
    BrowserToolCallTrajectoryStep,
    BrowserTrajectory,
    BrowserTrajectoryStep,
)
from aci_sdk.protocol.workflows import (
    BrowserSkillManifest,
    BrowserWorkflowInput,
    BrowserWorkflowSafety,
    BrowserWorkflowSpec,
    BrowserWorkflowStep,
    BrowserWorkflowTarget,
)

__all__ = [
    "COMPUTER_USE_PROTOCOL_VERSION",
    "ActionIntent",
    "ActionKind",
    "ActionState",
    "ApprovalRequest",
    "ArtifactRef",
    "BrowserActionTrajectoryStep",
    "BrowserEvent",
    "BrowserObservation",
    "BrowserProvider",
    "BrowserRun",
    "BrowserSkillManifest",
    "BrowserToolCallTrajectoryStep",
    "BrowserTrajectory",
    "BrowserTrajectoryStep",
    "BrowserWorkflowInput",
    "BrowserWorkflowSafety",
    "BrowserWorkflowSpec",
    "BrowserWorkflowStep",
    "BrowserWorkflowTarget",
    "Capability",
    "DeviceTrust",
    "ExecutionLease",
    "HandoffRequest",
    "ObservationRef",
    "PairedDevice",
    "ParseResult",
    "PolicyDecision",
    "ProtocolError",
    "ProviderCapabilities",
    "ProviderKind",
    "ProviderLimits",
    "Receipt",
    "ResumeCursor",
    "RunState",
    "SessionSpec",
    "SitePluginManifest",
    "SitePolicyProfile",
    "SiteToolCall",
    "SiteToolDescriptor",
    "SiteToolInputSchema",
    "Surface",
    "SurfacePresence",
]
