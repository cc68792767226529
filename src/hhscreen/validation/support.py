"""How near a composition is to the measurements that a model was trained on."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hhscreen.chemistry.composition import Composition, parse_all
from hhscreen.chemistry.sites import SITES

SUPPORT_LEVELS = ("supported", "new_doping", "new_host")
KNOWN_HOST_COMPOSITIONS = 3


@dataclass(frozen=True)
class Evidence:
    """A summary of the training rows. It holds no measurement."""

    hosts: dict[str, int]  # measured compositions on each host
    elements: list[str]
    dopants: dict[str, dict[str, float]]  # the largest amount of each dopant, by site
    site_totals: dict[str, list[float]]  # each range is [lowest, highest]
    usual_electrons: list[float]  # the central 90 % of compositions
    electrons: list[float]
    temperatures: list[float]
    undoped_hosts: list[str]  # those measured without a dopant
    highest_zT: list[list[float]]  # temperatures 50 K apart, and the highest zT near each, to one twentieth

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        distinct = sorted(set(parse_all(rows["formula"].unique())), key=str)
        highest = rows["zT"].groupby((rows["temperature_K"] / 50).round() * 50).max()
        dopants: dict[str, dict[str, float]] = {site: {} for site in SITES}
        for composition in distinct:
            for site, element, amount in composition.dopants():
                dopants[site][element] = max(amount, dopants[site].get(element, 0))
        electrons = [composition.band_electrons for composition in distinct]
        return cls(
            hosts=dict(Counter(composition.host for composition in distinct)),
            elements=sorted({e for c in distinct for site in c.sites for e in site.elements}),
            dopants=dopants,
            site_totals={s: _range([c.sites[i].total for c in distinct]) for i, s in enumerate(SITES)},
            usual_electrons=np.quantile(electrons, [0.05, 0.95]).round(6).tolist(),
            electrons=_range(electrons),
            temperatures=_range(rows["temperature_K"]),
            undoped_hosts=[c.host for c in distinct if c.formula == c.host],
            highest_zT=[highest.index.tolist(), ((20 * highest).round() / 20).tolist()],
        )

    def knows_host(self, host: str) -> bool:
        return self.hosts.get(host, 0) >= KNOWN_HOST_COMPOSITIONS

    def knows_dopant(self, site: str, element: str, amount: float) -> bool:
        """Whether this dopant was measured on this site at this amount or more."""
        return amount <= self.dopants[site].get(element, 0)

    def support(self, composition: Composition) -> str:
        if not self.knows_host(composition.host):
            return "new_host"
        is_familiar = (
            _within(composition.band_electrons, self.usual_electrons)
            and all(self.knows_dopant(*dopant) for dopant in composition.dopants())
            and not self._unusual_sites(composition)
        )
        return "supported" if is_familiar else "new_doping"

    def flags(self, composition: Composition) -> list[str]:
        """Each way in which the composition lies outside the training range."""
        flags = []
        for site, element, amount in composition.dopants():
            if element in self.elements and not self.knows_dopant(site, element, amount):
                most = self.dopants[site].get(element)
                flags.append(f"{element} measured up to {most:g}" if most else f"{element} never measured as a dopant")
        unseen = [e for site in composition.sites for e in site.elements if e not in self.elements]
        flags += [f"{element} never measured" for element in unseen]
        flags += [f"site {site} total outside training range" for site in self._unusual_sites(composition)]
        if not _within(composition.band_electrons, self.electrons):
            flags.append("electron count outside training range")
        return flags

    def temperature_flags(self, kelvin: float) -> list[str]:
        return [] if _within(kelvin, self.temperatures) else ["temperature outside training range"]

    def _unusual_sites(self, composition: Composition) -> list[str]:
        sites = zip(SITES, composition.sites, strict=True)
        return [name for name, s in sites if not (s.is_full or _within(s.total, self.site_totals[name]))]


def _range(values: ArrayLike) -> list[float]:
    return [float(np.min(values)), float(np.max(values))]


def _within(value: float, bounds: list[float]) -> bool:
    return bounds[0] <= value <= bounds[1]
