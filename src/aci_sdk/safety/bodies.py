"""A request's body as the person who is asked about it sees it."""

import re
from urllib.parse import unquote_plus

from aci_sdk.safety.masking import SECRET_FIELD
from aci_sdk.safety.secrets import MASK, Vault
from aci_sdk.safety.summaries import shortened, visible

_CARD_FIELD = re.compile(r"card.?n(um|o)|cc.?num|api.?key|authorization", re.IGNORECASE)
_FORM = re.compile(r"[^\s=&{\"]+=[^\s&]*(&[^\s=&]*(=[^\s&]*)?)*")
_NAMED_VALUES = (
    re.compile(r'(?P<name>"[^"\\]{1,80}"\s*:\s*)(?:"(?:\\.|[^"\\])*"?|[\d.]+|\[[^\[\]{}]*\])'),
    re.compile(r'(?P<name>\\"[^"\\]{1,80}\\"\s*:\s*)\\".*?(?<!\\)\\"'),  # JSON inside a JSON string
    re.compile(r'(?P<name>\bname="[^"]{1,80}"\r\n\r\n).*?(?=\r\n--|\Z)', re.DOTALL),
    re.compile(r"(?P<name><[\w:-]{1,80}>)[^<]+"),
)


def _is_private(name: str) -> bool:
    return bool(SECRET_FIELD.search(name) or _CARD_FIELD.search(name))


def _masked(text: str) -> str:
    for pattern in _NAMED_VALUES:
        text = pattern.sub(lambda found: found["name"] + MASK if _is_private(found["name"]) else found[0], text)
    return text


def shown(body: str, vault: Vault) -> str:
    """One line of bounded length, without secrets or the values of fields that are named as private."""
    body = vault.scrub(body)
    if _FORM.fullmatch(body):
        fields = (map(unquote_plus, field.partition("=")) for field in body.split("&"))
        body = " & ".join(name + sign + (MASK if _is_private(name) else value) for name, sign, value in fields)
    return visible(shortened(" ".join(_masked(body).split())))
