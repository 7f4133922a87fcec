"""Adapters by vendor. Each is imported only when it is first used."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from aci_sdk.agents.adapter import Adapter
from aci_sdk.errors import InvalidInput

_CLASSES = {
    "anthropic": "AnthropicAdapter",
    "openai": "OpenAIAdapter",
    "gemini": "GeminiAdapter",
    "chat": "ChatAdapter",
}
_ALIASES = {"claude": "anthropic", "google": "gemini"}


def adapter_for(
    name: str, *, client: Any = None, base_url: str | None = None, settings: Mapping[str, Any] | None = None
) -> Adapter:
    """The adapter for `"vendor:model"`. With a `base_url`, a name with no vendor is an OpenAI-compatible server's."""
    vendor, _, model = name.partition(":")
    vendor = _ALIASES.get(vendor, vendor)
    if vendor not in _CLASSES and base_url:
        vendor, model = "chat", name
    if vendor not in _CLASSES or not model:
        raise InvalidInput(
            f"Can't tell whose model {name!r} is. Write 'anthropic:<model>', 'openai:<model>' or 'gemini:<model>', "
            "or give base_url= for an OpenAI-compatible server."
        )
    kind: type[Adapter] = getattr(import_module(f"{__name__}.{vendor}"), _CLASSES[vendor])
    return kind(model, client=client, base_url=base_url, settings=settings)
