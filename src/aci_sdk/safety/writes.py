"""Which requests change something, and which of those nobody would want to be asked about."""

import json
import re
from urllib.parse import urlsplit

from aci_sdk.backend import WebRequest
from aci_sdk.safety.sites import origin_of

_READS = ("GET", "HEAD", "OPTIONS")
_TELEMETRY = re.compile(
    r"(?<![\w-])(analytics|beacons?|collect|telemetry|track(ing)?|metrics|rum|vitals|stats|pixel|envelope|heartbeat|gen_204"
    r"|doubleclick|googletagmanager|segment|mixpanel|amplitude|hotjar|clarity|sentry|datadoghq|nr-data|posthog"
    r"|google-analytics)(?![\w-])",
    re.IGNORECASE,
)


def _only_queries(body: str) -> bool:
    """GraphQL sends its reads by POST too."""
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return False
    queries = [
        call.get("query") if isinstance(call, dict) else None
        for call in (parsed if isinstance(parsed, list) else [parsed])
    ]
    return bool(queries) and all(
        isinstance(query, str)
        and re.match(r"\s*(query\b[^{]*)?\{\s*\w", query)
        and not re.search(r"\bmutation\b", query)
        for query in queries
    )


def is_write(request: WebRequest) -> bool:
    if request.method in _READS:
        return False
    return not (
        request.method == "POST" and "graphql" in request.url.partition("?")[0].lower() and _only_queries(request.body)
    )


def fingerprint(request: WebRequest) -> str:
    """The same for a request that is sent again, but for a timestamp or a random number."""
    return re.sub(r"\d{10,}", "", f"{request.method} {request.url} {request.body}")


def shape(request: WebRequest) -> str:
    """The same for requests that differ only in their numbers and tokens. One address may serve many shapes."""
    return " ".join(re.findall(r"\b[A-Za-z_]+\b", f"{request.method} {request.url} {request.body[:1000]}"))


def is_telemetry(request: WebRequest, page_url: str) -> bool:
    """A wrong yes here only drops a write that could have been asked about. It never lets one through."""
    scripted = request.type in ("fetch", "other")
    address = request.url.partition("?")[0]
    if origin_of(address) == origin_of(page_url):  # the person's own dashboard may live at analytics.example.com
        address = urlsplit(address).path
    return request.type == "beacon" or (scripted and bool(_TELEMETRY.search(address)))
