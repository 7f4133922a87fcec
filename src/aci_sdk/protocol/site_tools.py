"""Tools that a site offers to agents, and the plug-ins that declare them."""

from typing import Any, Literal

from pydantic import ConfigDict, Field, SerializerFunctionWrapHandler, StrictBool, StrictStr, model_serializer

from aci_sdk.protocol.base import WireModel
from aci_sdk.protocol.scalars import Count, Duration, FreeForm, Text, Timestamp, Version


class SiteToolInputSchema(WireModel):
    """A tool's arguments as JSON Schema. Unlike every other document, it keeps unknown keys."""

    model_config = ConfigDict(extra="allow")

    type: Literal["object"] = "object"
    properties: FreeForm = Field(default={})
    required: list[StrictStr] = Field(default=[])
    additional_properties: StrictBool = False

    @model_serializer(mode="wrap")
    def _keep_nulls(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A null under an unknown key, such as `default`, is a value and not an absent field."""
        fields: dict[str, Any] = serialize(self)
        return fields | {key: None for key, value in (self.model_extra or {}).items() if value is None}


class SiteToolDescriptor(WireModel):
    """Describes a site tool to a model."""

    name: Text
    description: Text
    input_schema: SiteToolInputSchema


class SiteToolCall(WireModel):
    """One call of a site tool."""

    schema_version: Version
    tool_call_id: Text
    run_id: Text
    session_id: Text
    tool_name: Text
    args: FreeForm = Field(default={})
    result_summary: StrictStr | None = None
    latency_ms: Duration | None = None
    error: StrictStr | None = None
    redacted: StrictBool = False
    invoked_at: Timestamp


class SitePolicyProfile(WireModel):
    """What a plug-in may do. Its keys are snake_case on the wire too."""

    model_config = ConfigDict(alias_generator=str)

    max_destructive_actions: Count
    requires_approval: StrictBool
    allowed_domains: list[Text] = Field(min_length=1)
    blocked_actions: list[Text] = Field(default=[])


class SitePluginManifest(WireModel):
    """Declares a site plug-in. Its keys are snake_case on the wire too."""

    model_config = ConfigDict(alias_generator=str)

    id: Text
    name: Text
    version: Text
    description: Text
    policy_profile: SitePolicyProfile
    cookbooks: list[Text] = Field(default=[])
    production_status: StrictStr | None = None
