"""The top lists as tables for people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hhscreen.chemistry.composition import Composition, parse_all
from hhscreen.chemistry.features import FEATURES, HOST_AND_DOPANT
from hhscreen.chemistry.sites import SITES
from hhscreen.ensemble.model import Ensemble
from hhscreen.measurements.neighbours import Neighbours
from hhscreen.screening.lists import Entry, Key
from hhscreen.screening.settings import Screening
from hhscreen.space.candidates import Space
from hhscreen.space.description import describe

COLUMNS = ["ranking", "support", "rank", "formula", "host", "zT", "zT_low", "zT_high", "zT_ensemble"]


def objective_scores(ensemble: Ensemble, compositions: Sequence[Composition], settings: Screening) -> pd.DataFrame:
    """What each ranking ranks by."""
    objective = zip(*settings.objective(ensemble.provenance.target_temperature), strict=True)
    return pd.DataFrame(sum(share * pd.DataFrame(ensemble.scores(compositions, t)) for t, share in objective))


def objective_values(ensemble: Ensemble, compositions: Sequence[Composition], settings: Screening) -> pd.DataFrame:
    """The scores as shown, with the ensemble's interval, support and flags."""
    kelvin, _ = settings.objective(ensemble.provenance.target_temperature)
    values = objective_scores(ensemble, compositions, settings).clip(lower=0)
    ends = [ensemble.predict_rows(compositions, t) for t in {kelvin[0], kelvin[-1]}]
    flags = [
        "; ".join(dict.fromkeys(filter(None, "; ".join(both).split("; "))))
        for both in zip(*(e["flags"] for e in ends), strict=True)
    ]
    low, high = ensemble.calibration.interval(values["ensemble"].to_numpy(), list(ends[0]["support"]))
    return values.assign(zT_low=low, zT_high=high, support=ends[0]["support"], flags=flags)


def tabulate(
    lists: dict[Key, list[Entry]],
    rankings: list[str],
    ensemble: Ensemble,
    space: Space,
    settings: Screening,
    neighbours: Neighbours,
) -> pd.DataFrame:
    """The ensemble's lists first, and within a ranking the best supported first.

    The interval is the ensemble's, stretched where needed to hold a single technique's own zT.
    """
    order = sorted(lists, key=lambda key: (rankings[key[0]] != "ensemble", key))
    rows = [(rankings[key[0]], rank, e.formula, e.host) for key in order for rank, e in enumerate(lists[key], 1)]
    table = pd.DataFrame(rows, columns=["ranking", "rank", "formula", "host"])
    at, formulas = pd.factorize(table["formula"])
    compositions = parse_all(formulas)
    middle = settings.objective(ensemble.provenance.target_temperature)[0].mean()
    facts = describe(compositions, ensemble.elements, space.hull, neighbours, np.full(len(compositions), middle))
    values = objective_values(ensemble, compositions, settings).iloc[at].reset_index(drop=True)
    zT = values[rankings].to_numpy()[table.index, table["ranking"].map(rankings.index).to_numpy(int)]
    blind = {name: _blind_sites(ensemble, name) for name in rankings}
    table = table.assign(
        support=values["support"],
        zT=zT,
        zT_low=np.minimum(values["zT_low"], zT),
        zT_high=np.maximum(values["zT_high"], zT),
        zT_ensemble=values["ensemble"],
    )
    undetermined = [
        " ".join(element for site, element, _ in compositions[i].dopants() if site in blind[name])
        for i, name in zip(at, table["ranking"], strict=True)
    ]
    table = table[COLUMNS].join(facts.iloc[at].reset_index(drop=True))
    return table.assign(undetermined=undetermined, flags=values["flags"])


def _blind_sites(ensemble: Ensemble, ranking: str) -> set[str]:
    """The sites whose dopant concentration no model of the ranking uses."""
    models = [model for model in ensemble.models if ranking in (model.technique, "ensemble")]
    sources = {FEATURES[name].source for m in models for name in m.used_features if name not in HOST_AND_DOPANT}
    return set() if "electrons" in sources else set(SITES) - sources
