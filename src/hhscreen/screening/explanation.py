"""Why a composition is, or is not, on the shortlist."""

from itertools import product

import pandas as pd

from hhscreen.chemistry.composition import PARTS, Composition, Site
from hhscreen.ensemble.model import Ensemble
from hhscreen.screening.settings import Screening
from hhscreen.screening.shortlist import objective_scores
from hhscreen.space.candidates import Space


def explain(
    composition: Composition, ensemble: Ensemble, space: Space, settings: Screening, shortlist: pd.DataFrame | None
) -> str:
    """For the ensemble's ranking. Without a current `shortlist`, it stops at the score."""
    score = objective_scores(ensemble, [composition], settings)["ensemble"][0]
    scored = f"scores {score:.3f} ({settings.describe(ensemble.provenance.target_temperature)})"
    if obstacle := space.obstacle(composition):
        return f"{scored}, but is no candidate: {obstacle}"
    level = ensemble.evidence.support(composition) if settings.by_support else None
    if (rival := _best(composition.sites, level, ensemble, space, settings)) and rival[1] > score + 1e-9:
        return f"{scored}; its material does best as {rival[0]}, with {rival[1]:.3f}"
    for index, site in enumerate(composition.sites):
        if site.dopants and settings.dopant_margin is not None:
            sites = (*composition.sites[:index], Site.doped(site.host, site.host, 0), *composition.sites[index + 1 :])
            parent = _best(sites, None, ensemble, space, settings)
            if parent and score < parent[1] + settings.dopant_margin:
                return (
                    f"{scored}, but {site.elements[1]} does not earn its place: {parent[0]} scores "
                    f"{parent[1]:.3f}, and the margin is {settings.dopant_margin:g}"
                )
    if shortlist is None:
        return f"{scored}, and passes every filter; run the screening pipeline to see its rank"
    rows = shortlist[(shortlist["ranking"] == "ensemble") & ((shortlist["support"] == level) | (level is None))]
    place, among = rows["rank"][rows["formula"] == composition.formula], f" of the {level} list" * bool(level)
    if len(place):
        return f"{scored}, and is number {place.iloc[0]}{among}"
    if score <= rows["zT"].min():
        return f"{scored}; number {len(rows)}{among}, the last, scores {rows['zT'].min():.3f}"
    return f"{scored}, and ties with a composition of its material that has less dopant"


def _best(
    sites: tuple[Site, ...], level: str | None, ensemble: Ensemble, space: Space, settings: Screening
) -> tuple[Composition, float] | None:
    """The best candidate with these elements, at one support level or at any."""
    grid = space.settings.grid
    states = [[Site.doped(s.host, s.elements[1], x / PARTS) for x in grid] if s.dopants else [s] for s in sites]
    material = Composition(sites).material
    options = [
        c
        for c in map(Composition, product(*states))
        if c.material == material
        and not space.obstacle(c, with_status=False)
        and level in (None, ensemble.evidence.support(c))
    ]
    if not options:
        return None
    scores = objective_scores(ensemble, options, settings)["ensemble"]
    return options[scores.idxmax()], scores.max()
