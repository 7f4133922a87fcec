"""The `aci` command. Each subcommand has a file of its own."""

import sys

import typer

from aci_sdk.cli import conformance, demo, doctor, extension, lab, mcp, run, serve
from aci_sdk.cli.progress import harmless
from aci_sdk.errors import AciError

app = typer.Typer(
    help="Run computer-use agents from a notebook.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(lab.lab)
app.command()(run.run)
app.command()(serve.serve)
app.command()(mcp.mcp)
app.command()(conformance.conformance)
app.command()(extension.extension)
app.command()(doctor.doctor)


def main() -> None:
    try:
        app()
    except AciError as error:
        sys.exit(f"aci: {harmless(str(error))}")
