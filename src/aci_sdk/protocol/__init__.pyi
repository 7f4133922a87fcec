# The public names. Each is imported on first use.

from .actions import (
    ActionIntent as ActionIntent,
    ApprovalRequest as ApprovalRequest,
    PolicyDecision as PolicyDecision,
    Receipt as Receipt,
)
from .base import ParseResult as ParseResult
from .enums import (
    ActionKind as ActionKind,
    ActionState as ActionState,
    Capability as Capability,
    DeviceTrust as DeviceTrust,
    ProviderKind as ProviderKind,
    RunState as RunState,
    Surface as Surface,
)
from .observations import (
    ArtifactRef as ArtifactRef,
    BrowserObservation as BrowserObservation,
    ObservationRef as ObservationRef,
)
from .provider import BrowserProvider as BrowserProvider
from .runs import (
    BrowserEvent as BrowserEvent,
    BrowserRun as BrowserRun,
    ExecutionLease as ExecutionLease,
    HandoffRequest as HandoffRequest,
    ResumeCursor as ResumeCursor,
)
from .scalars import COMPUTER_USE_PROTOCOL_VERSION as COMPUTER_USE_PROTOCOL_VERSION
from .sessions import (
    PairedDevice as PairedDevice,
    ProviderCapabilities as ProviderCapabilities,
    ProviderLimits as ProviderLimits,
    SessionSpec as SessionSpec,
    SurfacePresence as SurfacePresence,
)
from .site_tools import (
    SitePluginManifest as SitePluginManifest,
    SitePolicyProfile as SitePolicyProfile,
    SiteToolCall as SiteToolCall,
    SiteToolDescriptor as SiteToolDescriptor,
    SiteToolInputSchema as SiteToolInputSchema,
)
from .trajectories import (
    BrowserActionTrajectoryStep as BrowserActionTrajectoryStep,
    BrowserToolCallTrajectoryStep as BrowserToolCallTrajectoryStep,
    BrowserTrajectory as BrowserTrajectory,
    BrowserTrajectoryStep as BrowserTrajectoryStep,
)
from .workflows import (
    BrowserSkillManifest as BrowserSkillManifest,
    BrowserWorkflowInput as BrowserWorkflowInput,
    BrowserWorkflowSafety as BrowserWorkflowSafety,
    BrowserWorkflowSpec as BrowserWorkflowSpec,
    BrowserWorkflowStep as BrowserWorkflowStep,
    BrowserWorkflowTarget as BrowserWorkflowTarget,
)
