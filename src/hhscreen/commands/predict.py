"""`hhscreen predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hhscreen.commands.output import EnvOption, Format, FormatOption, note, show
from hhscreen.runtime.errors import InputError

if TYPE_CHECKING:
    from hhscreen.chemistry.composition import Composition
    from hhscreen.ensemble.model import Ensemble

MAX_ROWS = 5_000_000
CURVE = (300, 400, 500, 600, 700, 800, 900, 1000)


def predict(
    formulas: Annotated[list[str] | None, typer.Argument(metavar="FORMULA...")] = None,
    temperature: Annotated[
        list[float] | None, typer.Option("-T", "--temperature", help="Kelvin; repeat for more.")
    ] = None,
    curve: Annotated[bool, typer.Option("--curve", help="Every 100 K from 300 to 1000 K.")] = False,
    file: Annotated[Path | None, typer.Option(help="One formula a line, or a table with a formula column.")] = None,
    why: Annotated[bool, typer.Option("--why", help="Say why each formula is or is not on the shortlist.")] = False,
    ensemble_path: Annotated[Path | None, typer.Option("--ensemble", help="An ensemble.npz to use.")] = None,
    env: EnvOption = None,
    form: FormatOption = Format.table,
) -> None:
    """zT with its 90 % interval and support, by default at the ensemble's target temperature."""
    import pandas as pd

    from hhscreen.chemistry.composition import parse_all
    from hhscreen.chemistry.hull import by_host
    from hhscreen.ensemble.currency import require_current
    from hhscreen.ensemble.storage import load_ensemble
    from hhscreen.measurements.formula_lists import read_formulas
    from hhscreen.measurements.lab import read_folder
    from hhscreen.measurements.neighbours import Neighbours
    from hhscreen.runtime.files import RELEASED, data_folder, newest_version
    from hhscreen.space.description import describe

    compositions = parse_all(formulas or []) + (read_formulas(file) if file else [])
    kelvin = [*(temperature or []), *(CURVE if curve else [])]
    if not compositions:
        raise InputError("Give a formula, such as Nb0.8Ti0.2FeSb, or --file.")
    if len(compositions) * len(kelvin or [1]) > MAX_ROWS:
        raise InputError(f"That is over {MAX_ROWS:,} predictions. Split the file, or use the screening pipeline.")
    ensemble = load_ensemble(ensemble_path, env=env)
    saved = (newest_version(f"03_primary/{name}.parquet", env) for name in ("measurements", "hull_distances"))
    measurements, hull = (pd.read_parquet(path) if path else pd.DataFrame() for path in saved)
    lab = read_folder(data_folder(env if env == "demo" else None) / "01_raw")
    try:
        require_current(ensemble, measurements, lab.points)
    except InputError as stale:
        note(f"Note: {stale}")
    hosts = by_host(
        hull if len(hull) else pd.read_csv(RELEASED / "hull_distances.csv"), lab.hull, ensemble.evidence.hosts
    )
    table = ensemble.predict(compositions, kelvin or None)
    repeats = len(table) // len(compositions)
    rows = [composition for composition in compositions for _ in range(repeats)]
    facts = describe(rows, ensemble.elements, hosts, Neighbours(measurements), table["temperature_K"].to_numpy())
    table = table.drop(columns="flags").join(facts).join(table["flags"])
    if why:
        table["why"] = pd.Series(_reasons(compositions, ensemble, env)).repeat(repeats).to_numpy()
    if form == Format.table and len(compositions) <= 20:
        from hhscreen.reporting.terminal import as_cards

        print(as_cards(table))
    else:
        show(table, form)


def _reasons(compositions: "list[Composition]", ensemble: "Ensemble", env: str | None) -> list[str]:
    from hhscreen.pipelines.project import current_screen, study_catalog
    from hhscreen.screening.explanation import explain

    with study_catalog(env) as catalog:
        parameters, space, shortlist = current_screen(catalog, env, ensemble)
    return [explain(c, ensemble, space, parameters.screening, shortlist) for c in compositions]
