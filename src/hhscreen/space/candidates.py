"""The space of candidates under its filters, counted without being built."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import ceil, floor, gcd, prod

import numpy as np
import pandas as pd

from hhscreen.chemistry.composition import PARTS, Composition
from hhscreen.chemistry.hull import OTHER_STRUCTURE
from hhscreen.chemistry.sites import SITES
from hhscreen.space.settings import Constraints, SpaceSettings
from hhscreen.space.states import HALF, SiteStates
from hhscreen.space.trade import Trade

Host = tuple[str, ...]
# What the screen's kernel counts for each host, in this order.
CANDIDATE_FILTERS = ("max_dopants", "electron_window", "carrier_type", "max_price", "sample_status")

site_states = cache(SiteStates)


@dataclass(frozen=True, eq=False)
class Space:
    settings: SpaceSettings
    constraints: Constraints
    hull: pd.DataFrame  # as `hull.by_host` gives it
    elements: pd.DataFrame
    measured_hosts: Collection[str]
    status: dict[str, str]  # by formula; their materials are not proposed again

    @cached_property
    def withheld_elements(self) -> dict[tuple[tuple[str, ...], ...], str]:
        """The status of each material that is not to be proposed, by the elements on its sites."""
        return {_elements(Composition.parse(formula)): status for formula, status in self.status.items()}

    @cached_property
    def trade(self) -> Trade:
        return Trade(self.elements)

    @cached_property
    def element_filters(self) -> dict[str, set[str]]:
        """The elements that each filter removes."""
        c, risks = self.constraints, self.elements["supply_risk"]
        return {
            "excluded_elements": set(self.settings.excluded),
            "allowed_elements": set() if c.allowed_elements is None else set(risks.index) - set(c.allowed_elements),
            "banned_elements": set(c.banned_elements),
            "toxic_elements": set(c.toxic_elements if c.avoid_toxic else ()),
            "max_supply_risk": set(risks.index[risks > (c.max_supply_risk or np.inf)]),
        }

    @cached_property
    def site_elements(self) -> list[tuple[str, ...]]:
        return self._without(set().union(*self.element_filters.values()))

    @cached_property
    def cutoffs(self) -> pd.Series:
        """The hull distance, by database, at which a host stops counting as stable."""
        if self.settings.stability.rule == "fixed":
            return pd.Series(self.settings.stability.max_hull_distance, ["oqmd", "mp"])
        return self.hull.reindex(list(self.measured_hosts))[["oqmd", "mp"]].max()

    @cached_property
    def host_filters(self) -> dict[str, set[str]]:
        """The hosts that are left after each filter. A 50:50 candidate passes if any end member does."""
        distances = self.hull[["oqmd", "mp"]]
        if self.settings.stability.rule == "training_hosts":
            stable = set(self.hull.index[(distances < self.cutoffs).any(axis=1)])
            return {"stability": stable, "known_structure": stable}
        stable = set(self.hull.index[(distances <= self.cutoffs).any(axis=1)]) | set(self.measured_hosts)
        foreign = set(self.hull.index[self.hull["structure"] == OTHER_STRUCTURE]) - set(self.measured_hosts)
        return {"stability": stable, "known_structure": stable - foreign}

    @cached_property
    def lattice(self) -> range:
        """Every electron count, in parts, that the grid can give inside the window."""
        step, (low, high) = (gcd(PARTS, *self.settings.grid), (round(n * PARTS) for n in self.settings.electrons))
        return range((floor(low / step) + 1) * step, ceil(high / step) * step, step)

    def states(self, site: int, host: str) -> SiteStates:
        return site_states(host, self.site_elements[site], tuple(self.settings.grid))

    def stable_ends(self, host: Host, stage: str = "known_structure") -> np.ndarray:
        """By the `partner` of each site's state, whether any end member passes a host filter."""
        passes = self._passing[stage][np.ix_(*(self._members(site, e) for site, e in enumerate(host)))]
        for axis in range(3):
            passes = passes | passes.take([0], axis)
        return passes

    def hosts(self) -> list[Host]:
        """Those with a candidate that passes the element and host filters."""
        return [host for host in self._chosen_hosts() if self._count(host, "known_structure")]

    def funnel(self) -> dict[str, int]:
        """The count of all compositions, and of those left after each element and host filter."""
        counts, removed = {"all": self._count_all(self._without(set()))}, set()
        for name, elements in self.element_filters.items():
            removed |= elements
            counts[name] = self._count_all(self._without(removed))
        hosts = list(self._chosen_hosts())
        counts["hosts"] = sum(prod(len(self.states(*at).parts) for at in enumerate(host)) for host in hosts)
        return counts | {stage: sum(self._count(host, stage) for host in hosts) for stage in self.host_filters}

    def obstacle(self, composition: Composition, on_grid: bool = True, with_status: bool = True) -> str | None:
        """Why the composition is no candidate, or None if it is one."""
        return next((cause for blocked, cause in self._obstacles(composition, on_grid, with_status) if blocked), None)

    def _obstacles(self, composition: Composition, on_grid: bool, with_status: bool) -> Iterator[tuple[object, str]]:
        c, sites, electrons = self.constraints, composition.sites, composition.electrons
        yield not composition.fits_paper, "the screen covers full sites with one dopant each"
        for name, site in zip(SITES, sites, strict=True):
            for element in site.elements:
                yield (
                    element not in self.settings.listed(name),
                    f"{element} is not listed under space.elements.{name}",
                )
                for stage, removed in self.element_filters.items():
                    yield element in removed, f"{stage} removes {element}"
        yield (c.hosts is not None and composition.host not in c.hosts, f"hosts does not list {composition.host}")
        members = (site.elements if site.parts[0] == HALF else site.elements[:1] for site in sites)
        ends = {"".join(end) for end in product(*members)}
        for stage, passing in self.host_filters.items():
            yield ends.isdisjoint(passing), f"{stage} removes the host {composition.host}"
        dopants = list(composition.dopants())
        yield len(dopants) > c.max_dopants, f"max_dopants is {c.max_dopants}"
        low, high = self.settings.electrons
        yield not low < electrons < high, f"electron_window removes {electrons:g} electrons"
        yield (c.carrier_type and c.carrier_type != carrier_type(electrons), f"carrier_type is {c.carrier_type}")
        costly = c.max_price and self.trade.overspend(composition.amounts, c.max_price) > 0
        yield costly, f"max_price is {c.max_price} USD/kg"
        status = self.withheld_elements.get(_elements(composition))
        yield with_status and status, f"sample_status marks this material {status!r}"
        for _, element, x in dopants if on_grid else ():
            yield (round(x * PARTS) not in self.settings.grid, f"{x:g} of {element} is not on the concentration grid")

    def _without(self, removed: set[str]) -> list[tuple[str, ...]]:
        return [tuple(e for e in self.settings.listed(site) if e not in removed) for site in SITES]

    def _count_all(self, site_elements: list[tuple[str, ...]]) -> int:
        grid = tuple(self.settings.grid)
        return prod(sum(len(site_states(e, listed, grid).parts) for e in listed) for listed in site_elements)

    def _chosen_hosts(self) -> Iterator[Host]:
        chosen = self.constraints.hosts
        return (host for host in product(*self.site_elements) if chosen is None or "".join(host) in chosen)

    def _members(self, site: int, host: str) -> list[int]:
        return [self.site_elements[site].index(element) for element in self.states(site, host).groups]

    @cached_property
    def _passing(self) -> dict[str, np.ndarray]:
        names = np.reshape(["".join(host) for host in product(*self.site_elements)], list(map(len, self.site_elements)))
        return {stage: np.isin(names, list(passing)) for stage, passing in self.host_filters.items()}

    def _count(self, host: Host, stage: str) -> int:
        states = [self.states(*at) for at in enumerate(host)]
        a, b, c = (np.bincount(site.partner, minlength=len(site.groups)) for site in states)
        return int(a @ (self.stable_ends(host, stage) @ c) @ b)


def _elements(composition: Composition) -> tuple[tuple[str, ...], ...]:
    return tuple(site.elements for site in composition.sites)


def carrier_type(electrons: float) -> str:
    """A heuristic: electrons beyond 18 fill the conduction band, and missing ones leave holes."""
    return "n" if electrons > 18 else "p" if electrons < 18 else "intrinsic"
