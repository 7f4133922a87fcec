"""The seam between handles and computers, local or remote, and the values that cross it."""

from aci_sdk.backend.page import Box, Change, Dialog, Element, Form, Observation, Picture, Ref, Tab
from aci_sdk.backend.seam import Backend
from aci_sdk.backend.values import (
    Actor,
    Answer,
    Ask,
    ComputerInfo,
    ComputerSpec,
    Ending,
    Frame,
    Outcome,
    Question,
    Request,
    RunInfo,
    RunSpec,
    Table,
    TableName,
    Usage,
)

__all__ = [
    "Actor",
    "Answer",
    "Ask",
    "Backend",
    "Box",
    "Change",
    "ComputerInfo",
    "ComputerSpec",
    "Dialog",
    "Element",
    "Ending",
    "Form",
    "Frame",
    "Observation",
    "Outcome",
    "Picture",
    "Question",
    "Ref",
    "Request",
    "RunInfo",
    "RunSpec",
    "Tab",
    "Table",
    "TableName",
    "Usage",
]
