"""`hhscreen suggest`."""

import os
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from hhscreen.commands.output import EnvOption, Format, FormatOption, note, show
from hhscreen.runtime.errors import InputError

SHOWN_MOVES = 10


def suggest(
    batch: Annotated[int | None, typer.Option(help="Samples, the control included.")] = None,
    mass: Annotated[float | None, typer.Option(help="Grams of each sample.")] = None,
    purity: Annotated[list[str] | None, typer.Option(help="Such as Sb=0.999; repeat for more.")] = None,
    excess: Annotated[list[str] | None, typer.Option(help="Against evaporation, such as Sb=0.03.")] = None,
    env: EnvOption = None,
    form: FormatOption = Format.table,
) -> None:
    """Propose the next batch and write its weighing sheet. It screens first if the shortlist is out of date."""
    from kedro.runner import SequentialRunner

    from hhscreen.datasets.atomic import path_of
    from hhscreen.pipelines import planning, screening
    from hhscreen.pipelines.project import current_screen, study_catalog
    from hhscreen.reporting.terminal import as_text

    given = {"batch": batch, "mass": mass, "purity": _by_element(purity), "excess": _by_element(excess)}
    options = {name: value for name, value in given.items() if value is not None}
    with study_catalog(env) as catalog:
        parameters, _, shortlist = current_screen(catalog, env, catalog.load("ensemble"), planning=options)
        catalog["parameters"] = parameters.model_dump()
        stale = [screening.create_pipeline()] if shortlist is None else []
        with redirect_stdout(sys.stderr):
            SequentialRunner().run(sum(stale, planning.create_pipeline()), catalog)
        table, outcomes, moves = (catalog.load(name) for name in ("batch", "suggestion_outcomes", "shortlist_moves"))
        files = {name: path_of(catalog[name]) for name in ("batch", "weighing_sheet")}
    show(table.fillna({"flags": "", "nearly_as_good": ""}), form)
    if len(settled := outcomes[outcomes["outcome"] != "open"]):
        note(f"\nEarlier suggestions, predicted against measured\n{as_text(settled)}")
    if len(moves):
        note(
            f"\nWhat the retraining moved on the shortlist (all in shortlist_moves)\n{as_text(moves.head(SHOWN_MOVES))}"
        )
    note("".join(f"\n{name}: {os.path.relpath(path)}" for name, path in files.items()))


def _by_element(pairs: list[str] | None) -> dict[str, str] | None:
    if not pairs:
        return None
    if odd := [pair for pair in pairs if pair.count("=") != 1]:
        raise InputError(f"{odd[0]!r} should be an element and a fraction, such as Sb=0.03.")
    return dict(pair.replace(",", ".").split("=") for pair in pairs)
