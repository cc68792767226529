"""The report: one HTML file that opens offline. Its data is JSON, and its script only ever writes text."""

import json
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from hhscreen.chemistry.composition import PARTS, Composition, parse_all
from hhscreen.ensemble.model import Ensemble
from hhscreen.measurements.neighbours import Neighbours
from hhscreen.planning.refinement import along

MAX_ROWS = 100  # of each list; the CSV files hold every row
TEMPERATURES = np.arange(300.0, 1101, 100)
AMOUNTS = np.array([50, 100, 200, 300, 500, 700, 1000, 1500, 2000, 2500, 3000, 4000, 5000])  # parts
_BAND = ["zT", "zT_low", "zT_high"]


def render(shortlist: pd.DataFrame, summary: dict[str, Any], ensemble: Ensemble, measurements: pd.DataFrame) -> str:
    rows = shortlist[shortlist["rank"] <= MAX_ROWS]
    compositions, neighbours = parse_all(rows["formula"].unique()), Neighbours(measurements)
    nearest = neighbours.nearest(compositions)
    by_temperature = ensemble.predict(compositions, TEMPERATURES)[_BAND].to_numpy().round(3)
    candidates = {
        c.formula: {"byTemperature": band.T.tolist(), "nearest": names, "byAmount": []}
        for c, band, names in zip(
            compositions, by_temperature.reshape(len(compositions), len(TEMPERATURES), 3), nearest, strict=True
        )
    }
    for formula, sweep in _sweeps(compositions, ensemble, neighbours, summary["kelvin"]):
        candidates[formula]["byAmount"].append(sweep)
    curves = {
        name: neighbours.curve(name)[["temperature_K", "zT", "doi", "sample"]].round(3).to_dict("list")
        for name in sorted({name for names in nearest for name in names})
    }
    data = {
        "rows": json.loads(rows.to_json(orient="records", double_precision=4)),
        "temperatures": TEMPERATURES.tolist(),
        "candidates": candidates,
        "curves": curves,
        "objective": summary["objective"],
        "kelvin": summary["kelvin"],
    }
    page = Environment(loader=PackageLoader("hhscreen.reporting"), autoescape=True).get_template("report.html")
    return page.render(data=data, summary=summary, ensemble=ensemble, max_rows=MAX_ROWS, plotly=get_plotlyjs())


def _sweeps(
    compositions: list[Composition], ensemble: Ensemble, neighbours: Neighbours, kelvin: float
) -> list[tuple[str, dict]]:
    """zT against the amount of each dopant, with the measurements that have this host and that dopant."""
    measured: dict[tuple[str, str], list] = {}
    for c in parse_all(neighbours.formulas):
        curve = neighbours.curve(c.formula)
        if curve["temperature_K"].min() - 30 <= kelvin <= curve["temperature_K"].max() + 30:
            zT = round(np.interp(kelvin, curve["temperature_K"], curve["zT"]), 3)
            for _, element, x in c.dopants():
                measured.setdefault((c.host, element), []).append((round(x, 4), zT, c.formula))
    doped = [(c, i, np.union1d(AMOUNTS, s.parts[1])) for c in compositions for i, s in enumerate(c.sites) if s.dopants]
    predicted = ensemble.predict([c for at in doped for c in along(*at)], kelvin)[_BAND].to_numpy().round(3)
    bands = np.split(predicted, np.cumsum([len(amounts) for _, _, amounts in doped]))
    return [
        (
            c.formula,
            {
                "element": (element := c.sites[i].elements[1]),
                "chosen": c.sites[i].amounts[1],
                "x": (amounts / PARTS).tolist(),
                "band": band.T.tolist(),
                "measured": measured.get((c.host, element), []),
            },
        )
        for (c, i, amounts), band in zip(doped, bands, strict=False)
    ]
