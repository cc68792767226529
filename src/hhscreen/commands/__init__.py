"""The `hhscreen` command line. Each command imports what it needs when it runs, to start quickly."""

import typer

from hhscreen.commands.failures import short_errors

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def hhscreen() -> None:
    """Which half-Heusler thermoelectrics to make next, and how far to trust that advice."""


def main() -> None:
    with short_errors():
        app()
