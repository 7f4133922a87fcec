"""Computer Use Protocol 1.0: every schema, under its published type name.

    run = BrowserRun.parse(document)      # a dict or JSON text; raises ProtocolError
    BrowserRun.safe_parse(document)       # .success, .data, .error
    run.run_id, run.to_wire(), BrowserRun.json_schema()
"""

from aci_sdk.errors import ProtocolError
from aci_sdk.protocol.actions import ActionIntent, PolicyDecision, ApprovalRequest, Receipt
from aci_sdk.protocol.base import ParseResult
from aci_sdk.protocol.enums import Surface, ProviderKind, Capability, DeviceTrust, RunState, ActionKind, ActionState
from aci_sdk.protocol.observations import ObservationRef, ArtifactRef, BrowserObservation
from aci_sdk.protocol.provider import BrowserProvider
from aci_sdk.protocol.runs import BrowserRun, BrowserEvent, ExecutionLease, HandoffRequest, ResumeCursor
from aci_sdk.protocol.scalars import COMPUTER_USE_PROTOCOL_VERSION
from aci_sdk.protocol.sessions import ProviderLimits, ProviderCapabilities, SessionSpec, PairedDevice, SurfacePresence
from aci_sdk.protocol.site_tools import SiteToolInputSchema, SiteToolDescriptor, SiteToolCall, SitePolicyProfile, SitePluginManifest
from aci_sdk.protocol.trajectories import BrowserTrajectoryStep, BrowserActionTrajectoryStep, BrowserToolCallTrajectoryStep, BrowserTrajectory
from aci_sdk.protocol.workflows import BrowserWorkflowInput, BrowserWorkflowTarget, BrowserWorkflowStep, BrowserWorkflowSafety, BrowserWorkflowSpec, BrowserSkillManifest

__all__ = ['ActionIntent', 'ActionKind', 'ActionState', 'ApprovalRequest', 'ArtifactRef', 'BrowserActionTrajectoryStep', 'BrowserEvent', 'BrowserObservation', 'BrowserProvider', 'BrowserRun', 'BrowserSkillManifest', 'BrowserToolCallTrajectoryStep', 'BrowserTrajectory', 'BrowserTrajectoryStep', 'BrowserWorkflowInput', 'BrowserWorkflowSafety', 'BrowserWorkflowSpec', 'BrowserWorkflowStep', 'BrowserWorkflowTarget', 'COMPUTER_USE_PROTOCOL_VERSION', 'Capability', 'DeviceTrust', 'ExecutionLease', 'HandoffRequest', 'ObservationRef', 'PairedDevice', 'ParseResult', 'PolicyDecision', 'ProtocolError', 'ProviderCapabilities', 'ProviderKind', 'ProviderLimits', 'Receipt', 'ResumeCursor', 'RunState', 'SessionSpec', 'SitePluginManifest', 'SitePolicyProfile', 'SiteToolCall', 'SiteToolDescriptor', 'SiteToolInputSchema', 'Surface', 'SurfacePresence']
