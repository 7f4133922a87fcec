"""Who may do what: allow, deny, or ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from aci_sdk.backend import Actor, Ask, Element
from aci_sdk.errors import ActionDenied, SiteNotAllowed
from aci_sdk.protocol import PolicyDecision
from aci_sdk.protocol.actions import Risk
from aci_sdk.safety.page_classes import judge
from aci_sdk.safety.uploads import outside
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.actions import ActionClass
from aci_sdk.toolset.classify import strictest

RISK: dict[ActionClass, Risk] = {"reversible": "low", "risky": "medium", "irreversible": "high"}


@dataclass(frozen=True)
class Verdict:
    policy: PolicyDecision
    action_class: ActionClass
    side_effect: str
    refusal: type[ActionDenied] = ActionDenied
    """What a denial raises."""


def destination(action: act.Action) -> str | None:
    """The address that the action opens, if it names one."""
    url = action.url if isinstance(action, act.Navigate | act.OpenTab | act.Download) else None
    return None if url in act.HISTORY_MOVES else url


def decide(action: act.Action, element: Element | None, actor: Actor, ask: Ask, uploads: Sequence[str]) -> Verdict:
    action_class, side_effect = judge(action, element)

    def verdict(decision: Literal["allow", "deny", "require_approval"], rule: str, reason: str) -> Verdict:
        policy = PolicyDecision(decision=decision, policy_id=rule, reason=reason, risk=RISK[action_class])
        return Verdict(policy, action_class, side_effect, SiteNotAllowed if rule == "scheme" else ActionDenied)

    if actor == "person":
        return verdict("allow", "person", "The person did it.")
    if (url := destination(action)) and url != "about:blank" and not url.startswith(("http:", "https:")):
        return verdict("deny", "scheme", f"An agent may open only http and https pages, not {url.split(':')[0]}:.")
    if isinstance(action, act.Upload) and (path := outside(action.paths, uploads)):
        return verdict(
            "deny", "uploads", f"An agent may upload only from the folders in Computer(uploads=), not {path}."
        )
    asks = strictest(action_class, ask) == action_class
    return verdict("require_approval" if asks else "allow", f"ask={ask}", f"The action is {action_class}.")
