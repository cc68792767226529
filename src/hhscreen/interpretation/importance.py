"""Importance by every method on one scale, and the paper's claim put to it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hhscreen.chemistry.elements import PROPERTIES
from hhscreen.chemistry.features import FEATURES
from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.curves import Curves
from hhscreen.forms.expression import Expression
from hhscreen.validation.folds import Fold

CLAIMED = {"T": "temperature", "x_A'": "A-site dopant concentration", "HV_A": "A-site heat of vaporisation"}
LEADING = 10  # the paper's argument is that each stands in the SHAP plot of all three techniques


def component_functions(models: Sequence[FoldModel], folds: Sequence[Fold]) -> pd.DataFrame:
    """GPR-NN's one-feature components, centred, at the training values, with their standard deviation."""
    parts, rows = [], {fold.number: fold.rows for fold in folds}
    for model in models:
        if isinstance(model.form, Curves):
            X = rows[model.fold][model.features].to_numpy()
            components = model.form.components(X)[:, : X.shape[1]]
            for name, values, component in zip(model.features, X.T, components.T, strict=True):
                at, first = np.unique(values, return_index=True)
                curve = {"value": at, "component": component[first] - component.mean(), "importance": component.std()}
                parts.append(pd.DataFrame({"fold": model.fold, "feature": name} | curve))
    return pd.concat(parts) if parts else pd.DataFrame(columns=["fold", "feature", "value", "component", "importance"])


def compare(
    ranking: pd.DataFrame, shap: pd.DataFrame, models: Sequence[FoldModel], components: pd.DataFrame
) -> pd.DataFrame:
    """By feature, site and property: each method's mean share of its total, and the spread of that over folds."""
    uses = [(m.fold, name, 1.0) for m in models if isinstance(m.form, Expression) for name in m.used_features]
    keys = ["fold", "feature"]
    methods = {
        "pearson": ranking.set_index(keys)["r"],
        **{
            f"shap_{name}": rows["shap"].abs().groupby([rows[k] for k in keys]).mean()
            for name, rows in shap.groupby("technique")
        },
        "sisso": pd.DataFrame(uses, columns=[*keys, "used"]).set_index(keys)["used"],
        "gprnn": components.groupby(keys)["importance"].first(),
    }
    raw = pd.DataFrame({name: values for name, values in methods.items() if len(values)}).fillna(0.0)
    shares = (raw / raw.groupby("fold").sum()).unstack("fold", fill_value=0.0)
    features = [FEATURES[name] for name in shares.index]
    groupings = {
        "feature": list(shares.index),
        "site": [feature.source for feature in features],
        "property": [PROPERTIES[f.quantity].name if f.quantity in PROPERTIES else f.quantity for f in features],
    }
    tables = {}
    for level, labels in groupings.items():
        over_folds = shares.groupby(np.array(labels)).sum().T.groupby(level=0, sort=False)
        means, spreads = over_folds.mean().T, over_folds.std().T.add_suffix("_spread")
        tables[level] = means.join(spreads).loc[means.mean(axis=1).sort_values(ascending=False).index]
    return pd.concat(tables, names=["level", "name"]).reset_index()


def judge_claim(importances: pd.DataFrame) -> dict[str, Any]:
    """Whether temperature, x_A′ and HV_A are among the leading features of every SHAP ranking."""
    shares = importances[importances["level"] == "feature"].set_index("name").filter(regex="^(?!level)(?!.*_spread)")
    if not CLAIMED.keys() <= set(shares.index):
        return {"verdict": "The claim is about the paper's features. Run `kedro run --env=paper` to test it."}
    ranks = shares.where(shares > 0).rank(ascending=False, method="min")
    drivers = {}
    for name, meaning in CLAIMED.items():
        of_shap = ranks.loc[name].filter(like="shap_")
        drivers[meaning] = {
            "holds": bool(len(of_shap) and (of_shap <= LEADING).all()),
            "rank": {method: None if np.isnan(rank) else int(rank) for method, rank in ranks.loc[name].items()},
            "share": shares.loc[name].round(4).to_dict(),
        }
    verdict = "; ".join(f"{'holds' if d['holds'] else 'does not hold'} for {meaning}" for meaning, d in drivers.items())
    return {
        "verdict": f"The claim {verdict}.",
        "rule": f"A driver is among the first {LEADING} features of every SHAP ranking. A null rank means unused.",
        "drivers": drivers,
        "leading": {method: shares[method].nlargest(5).index.tolist() for method in shares},
    }
