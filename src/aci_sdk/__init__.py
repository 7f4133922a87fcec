"""Run computer-use agents from a notebook: watch them live, approve what is risky, study them in pandas.

import aci_sdk as aci

computer = aci.Computer()
run = computer.run("Buy the cheapest kettle", agent=my_agent)
run.wait().to_frame()
"""

from aci_sdk import demo, protocol
from aci_sdk.backend import Download, Observation, Question, Ref, Tab
from aci_sdk.errors import (
    AciError,
    ActionDenied,
    ActionFailed,
    ComputerClosed,
    ControlledElsewhere,
    ElementNotFound,
    GrantExpired,
    InvalidInput,
    LimitReached,
    MemberDisabled,
    NotFound,
    ProtocolError,
    Revoked,
    RunCancelled,
    RunEnded,
    RunFailed,
    RunInProgress,
    SetupError,
    SiteNotAllowed,
    StaleRef,
    StillRunning,
    StoreError,
    UnknownMember,
    Unsupported,
)
from aci_sdk.sdk.agent import AgentHandle, AsyncAgentHandle, AsyncSteppedAgent, SteppedAgent
from aci_sdk.sdk.approvers import Decision, can_ask
from aci_sdk.sdk.capability import AsyncComputerUseCapability, ComputerUseCapability
from aci_sdk.sdk.computer import AsyncComputer, Computer, computers
from aci_sdk.sdk.history import History, history
from aci_sdk.sdk.run import Run
from aci_sdk.toolcalls import ToolResult
from aci_sdk.toolset.classify import classify_computer_action

__version__ = "0.1.0"

__all__ = [
    "AciError",
    "ActionDenied",
    "ActionFailed",
    "AgentHandle",
    "AsyncAgentHandle",
    "AsyncComputer",
    "AsyncComputerUseCapability",
    "AsyncSteppedAgent",
    "Computer",
    "ComputerClosed",
    "ComputerUseCapability",
    "ControlledElsewhere",
    "Decision",
    "Download",
    "ElementNotFound",
    "GrantExpired",
    "History",
    "InvalidInput",
    "LimitReached",
    "MemberDisabled",
    "NotFound",
    "Observation",
    "ProtocolError",
    "Question",
    "Ref",
    "Revoked",
    "Run",
    "RunCancelled",
    "RunEnded",
    "RunFailed",
    "RunInProgress",
    "SetupError",
    "SiteNotAllowed",
    "StaleRef",
    "SteppedAgent",
    "StillRunning",
    "StoreError",
    "Tab",
    "ToolResult",
    "UnknownMember",
    "Unsupported",
    "can_ask",
    "classify_computer_action",
    "computers",
    "demo",
    "history",
    "protocol",
]
