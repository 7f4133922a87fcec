"""A recording's effects as a workflow keeps them, and as a replay then expects them."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from aci_sdk.backend import Effects, Expectation, SentRequest
from aci_sdk.workflows import pages
from aci_sdk.workflows.parameters import fill, fill_url, template
from aci_sdk.workflows.steps import Step

_ONLY_LOOK = ("read", "read.text", "tables", "wait", "screenshot", "observe", "console", "network", "locate")


def lasting(effects: Effects, values: Mapping[str, str]) -> Effects:
    """Without the ids and inputs of the recorded run."""
    requests: dict[tuple[str, str, bool, bool], SentRequest] = {}
    for request in effects.requests:
        url = pages.shape(request.url, values)
        key = (request.method, url, request.writes, request.accepted)
        times = request.times + (requests[key].times if key in requests else 0)
        requests[key] = requests.get(key, request).model_copy(
            update={"url": url, "times": times if request.writes else 1}
        )
    # A write that the app gave up on, and sent again, says nothing of what may be refused.
    kept = [r for key, r in requests.items() if r.status or (*key[:3], True) not in requests]
    alerts = tuple(template(text, values) for text in effects.alerts)
    return effects.model_copy(update={"requests": tuple(kept), "alerts": alerts})


def is_input(step: Step) -> bool:
    return step.kind not in _ONLY_LOOK


def expectation(steps: Sequence[Step], step: Step, values: Mapping[str, str], patience: float) -> Expectation:
    earlier, later = steps[: step.number - 1], steps[step.number :]
    effects = step.hints.effects
    sent_before = {r.url for each in earlier if each.hints.effects for r in each.hints.effects.requests}
    first_writes = [r.url for r in effects.requests if r.writes and r.url not in sent_before] if effects else []
    if effects:
        requests = tuple(r.model_copy(update={"url": fill_url(r.url, values)}) for r in effects.requests)
        effects = effects.model_copy(update={"requests": requests})
    on_this_document = takewhile(lambda each: each.kind != "navigate", later)
    return Expectation(
        patience=patience,
        effects=effects,
        alerts=tuple(fill(text, values) for each in steps if each.hints.effects for text in each.hints.effects.alerts),
        inputs=tuple(values.values()),
        first_writes=tuple(fill_url(url, values) for url in first_writes),
        feeds_read=any(each.output is not None for each in on_this_document),
        settles=not step.hints.unsettled,
        last=not any(map(is_input, later)),
        blank=step.hints.blank,
    )
