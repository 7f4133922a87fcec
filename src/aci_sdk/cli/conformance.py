"""`aci conformance`"""

import pkgutil
import sys
from typing import Annotated

import typer

from aci_sdk.cli.progress import harmless
from aci_sdk.client.computer import Computer
from aci_sdk.conformance.kit import check_desktop, check_provider
from aci_sdk.errors import InvalidInput


def _computer(provider: str) -> Computer:
    if ":" not in provider:
        return Computer(provider=provider)
    sys.path.insert(0, "")
    try:
        make = pkgutil.resolve_name(provider)
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidInput(f"Can't load {provider}: {error}. Write it as module:function.") from None
    made = make() if callable(make) else make
    return made if isinstance(made, Computer) else Computer(provider=made)


def conformance(
    provider: Annotated[
        str, typer.Argument(help="A provider's name, or module:function that returns a Computer or a provider.")
    ] = "local-playwright",
    patience: Annotated[float, typer.Option(min=0, help="Seconds that an action's effect may take.")] = 10,
) -> None:
    """Check that a provider does what it advertises. Exits with 1 if it does not."""
    if provider == "desktop":
        table = check_desktop(patience=patience)
    else:
        table = check_provider(lambda: _computer(provider), patience=patience)
    for name, result, detail in table.itertuples():
        print(harmless(f"{name:<22} {result:<15} {detail}".rstrip()))
    if (table.result == "failed").any():
        raise typer.Exit(1)
