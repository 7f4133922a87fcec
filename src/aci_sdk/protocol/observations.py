"""Observations and the artifacts that they carry."""

from typing import Literal

from pydantic import Field, StrictBool, StrictStr

from aci_sdk.protocol.base import WireModel
from aci_sdk.protocol.scalars import Sha256, Text, Timestamp, Url, Version

ObservationFormat = Literal["accessibility", "dom", "screenshot", "hybrid"]


class ObservationRef(WireModel):
    """An element that an action can aim at."""

    ref: Text
    role: Text
    name: StrictStr
    selector: Text | None = None
    frame_id: Text | None = None
    disabled: StrictBool | None = None


class ArtifactRef(WireModel):
    """Points at a piece of evidence, such as a screenshot."""

    artifact_id: Text
    kind: Literal["screenshot", "download", "upload", "trace", "recording", "receipt"]
    media_type: Text
    uri: Text
    sha256: Sha256 | None = None
    redacted: StrictBool = False


class BrowserObservation(WireModel):
    """The state of the browser at one moment."""

    schema_version: Version
    observation_id: Text
    session_id: Text
    url: Url
    title: StrictStr
    captured_at: Timestamp
    format: ObservationFormat
    text: StrictStr | None = None
    refs: list[ObservationRef] = Field(default=[])
    artifacts: list[ArtifactRef] = Field(default=[])
    truncated: StrictBool = False
    redactions: list[StrictStr] = Field(default=[])
