"""`kedro run` and `hhscreen run`: Kedro's command, with short errors and a quiet `--pipeline`."""

from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run

from hhscreen.commands.failures import short_errors


@click.command("run", params=kedro_run.params)
@click.pass_context
def run(context: click.Context, /, **options: Any) -> None:
    """Run the pipeline."""
    if options["pipeline"]:
        options |= {"pipelines": [options["pipeline"], *options["pipelines"]], "pipeline": None}
    with short_errors():
        context.invoke(kedro_run, **options)
