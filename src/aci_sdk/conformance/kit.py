"""Running the checks, and tabling what they found."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from aci_sdk.conformance import browser
from aci_sdk.errors import InvalidInput
from aci_sdk.sdk.computer import Computer

if TYPE_CHECKING:
    import pandas as pd


def _made(make: Callable[[], Computer]) -> Computer:
    if not isinstance(computer := make() if callable(make) else None, Computer):
        raise InvalidInput("Give a function that returns a Computer, such as `lambda: aci.Computer(provider=Mine())`.")
    return computer


def check_provider(make: Callable[[], Computer], *, patience: float = 10) -> "pd.DataFrame":
    """Try each capability that a provider advertises, on a page that reports what really happened.

    Returns a row for each capability: its `result` is `"passed"`, `"failed"` or `"not advertised"`,
    and `detail` says why it failed.

    Args:
        make: returns a new computer. It is called again after a failure, so that one fault fails one row.
        patience: how many seconds an action's effect may take to arrive.

    Example:
        aci.check_provider(lambda: aci.Computer(provider=MyProvider()))
    """
    import pandas as pd

    computer, spoiled = _made(make), False
    try:
        advertised = computer.capabilities.capabilities if computer.capabilities else ()
        rows = dict.fromkeys(browser.CHECKS, ("not advertised", ""))
        for name in [name for name in rows if name in advertised]:
            if spoiled:
                computer.close()
                computer, spoiled = _made(make), False
            try:
                browser.check(name, computer, patience)
                rows[name] = ("passed", "")
            except Exception as error:  # the provider is the user's code, and any fault of its own is a finding
                rows[name], spoiled = ("failed", f"{type(error).__name__}: {error}"), True
    finally:
        computer.close()
    return pd.DataFrame.from_dict(rows, orient="index", columns=["result", "detail"]).rename_axis("capability")
