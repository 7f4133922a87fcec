"""What a run's model has used, against the run's limits on money and tokens."""

from aci_sdk.backend import Ending, RunSpec, Usage

COST_UNKNOWN = Ending(
    state="failed",
    reason="cost_unknown",
    error="The cost limit can't be kept, since a model call came with no cost: the model reported no usage, or has no "
    "known price. Give a price= to aci.ModelAgent or a cost_usd= to log(), or limit the run by max_tokens instead.",
    error_type="SetupError",
)


class Spending:
    def __init__(self, spec: RunSpec) -> None:
        self._spec = spec
        self._cost = 0.0
        self._tokens = 0

    def add(self, usage: Usage) -> None:
        self._cost += usage.cost_usd or 0
        reported = (usage.input_tokens or 0) + (usage.output_tokens or 0)
        self._tokens += reported or (usage.call.estimated_tokens if usage.call else 0)

    @property
    def reached(self) -> str | None:
        """The name of a limit that has been used up."""
        spent = {"max_cost": self._cost, "max_tokens": self._tokens}
        return next((name for name, used in spent.items() if used >= (getattr(self._spec, name) or float("inf"))), None)

    def is_uncounted(self, usage: Usage) -> bool:
        """Whether a model was used at an unknown cost, under a cost limit that the user set."""
        was_used = usage.input_tokens or usage.output_tokens or (usage.call and not usage.call.error)
        return bool(self._spec.requires_cost and was_used and usage.cost_usd is None)
