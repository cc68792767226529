"""Kedro looks here for the project's own `kedro run`."""

import click

from hhscreen.commands.kedro_run import run

__all__ = ["cli", "run"]
cli = click.Group("hhscreen", commands=[run])
