"""Figures of the evaluation pipeline."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from hhscreen.reporting.figures.style import COLOURS, Panels, name_of

_DASHES = {"linear": "dot", "svr": "dash", "random_forest": "solid"}


def coupling_errors(errors: pd.DataFrame, target: str) -> go.Figure:
    subsets = dict(list(errors.dropna(subset="rmse").groupby("subset", sort=False)))
    names = [escape(str(name)) for name in subsets]
    panels = Panels(
        "Test error against coupling terms; 0 is the additive model",
        "Coupling terms",
        f"RMSE ({escape(target)})",
        names,
    )
    for panel, rows in enumerate(subsets.values()):
        line = rows[rows["model"] == "gprnn"]
        terms, bars = line["coupling_terms"].astype(int).astype(str), line["spread"] / line["splits"] ** 0.5
        panels.add(
            go.Scatter(
                x=terms,
                y=line["rmse"],
                error_y_array=bars,
                name="GPR-NN ± standard error",
                marker_color=COLOURS["gprnn"],
            ),
            panel,
        )
        for model, level in rows.loc[rows["model"] != "gprnn", ["model", "rmse"]].itertuples(index=False):
            style = {"color": COLOURS[model], "dash": _DASHES[model]}
            panels.add(
                go.Scatter(x=terms, y=[level] * len(terms), mode="lines", line=style, name=name_of(model)), panel
            )
    return panels.figure.update_xaxes(type="category").update_yaxes(type="log")
