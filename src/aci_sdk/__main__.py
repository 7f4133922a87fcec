"""`python -m aci_sdk` is the `aci` command."""

from aci_sdk.cli import main

main()
