"""Screening one host: its tables, its tree sums, and the entries that it offers to the lists."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np

from hhscreen.chemistry.composition import PARTS, Composition
from hhscreen.chemistry.features import Floats, electron_features, site_features
from hhscreen.chemistry.sites import SITES
from hhscreen.ensemble.model import Ensemble
from hhscreen.forms.curves import Curves
from hhscreen.forms.trees import Trees
from hhscreen.screening.branching import HostTables, Models, scratch_for, search_host
from hhscreen.screening.filters import Candidates, Limits, SiteFacts, list_candidates, material_maxima, mix
from hhscreen.screening.lists import Entry, TopLists
from hhscreen.screening.painting import Forest
from hhscreen.screening.polynomials import Polynomials
from hhscreen.screening.programs import compile_program
from hhscreen.screening.ridges import SiteInputs, compile_ridges, site_inputs
from hhscreen.screening.settings import Screening
from hhscreen.screening.terms import by_state, ridge_terms
from hhscreen.space.candidates import Host, Space
from hhscreen.space.states import SiteStates

# In zT. A loose bound is cheaper, and will do once the lists are full and most candidates fall far short.
TIGHT, LOOSE = 0.01, 0.2
_COLUMNS = {"k": np.uint16, "electrons": np.uint32, "levels": np.uint8}


class SiteTables(NamedTuple):
    states: SiteStates
    facts: SiteFacts
    fillings: list  # what each filler needs of the site
    ridge_inputs: SiteInputs
    program_inputs: Floats


class HostScreen:
    """The ensemble compiled for one space and objective. Rankings are its techniques, then the ensemble."""

    def __init__(self, ensemble: Ensemble, space: Space, settings: Screening) -> None:
        self.ensemble, self.space, self.settings = ensemble, space, settings
        kelvin, shares = settings.objective(ensemble.provenance.target_temperature)
        electrons = electron_features(np.array(space.lattice) / PARTS)
        techniques = [[m for m in ensemble.models if m.technique == name] for name in ensemble.weights]
        terms = [ridge_terms(models, ensemble.features, kelvin, shares) for models in techniques]
        ridges, self.ridge_weights = compile_ridges(terms, ensemble.features, electrons)
        program, self.program_names = compile_program(techniques, kelvin, shares, electrons)
        self.fillers: dict[int, Forest | Polynomials] = {}  # the techniques that have a row of `totals`
        for t, models in enumerate(techniques):
            if isinstance(models[0].form, Trees):
                self.fillers[t] = Forest(models, kelvin, shares, electrons)
            elif isinstance(models[0].form, Curves):
                self.fillers[t] = Polynomials(terms[t], ensemble.features, electrons)
        weights = np.vstack([np.eye(len(techniques)), list(ensemble.weights.values())])
        has_row = [*(t in self.fillers for t in range(len(techniques))), bool(self.fillers)]
        tensor_of = np.where(has_row, np.cumsum(has_row) - 1, -1)
        self.models = Models(ridges, program, weights, tensor_of, electrons["electron_excess"])
        self.scratch = scratch_for(self.models, len(space.settings.grid))
        self._sites: dict[tuple[int, str], SiteTables] = {}
        self._memory: dict[str, np.ndarray] = {}

    def screen(self, host: Host, least: Floats, lists: TopLists) -> np.ndarray:
        """Add the host's entries to `lists`, and count what is left after each of CANDIDATE_FILTERS."""
        sites = [self.site(*at) for at in enumerate(host)]
        known, new = self._levels("".join(host))
        least = np.maximum(least, lists.least(len(self.models.weights)))
        least[:, :, [level for level in range(least.shape[2]) if level not in (known, new)]] = np.inf
        tables, counts = self.tables(host, TIGHT if np.isneginf(least).any() else LOOSE)
        margin = -1.0 if self.settings.dopant_margin is None else self.settings.dopant_margin
        scores, states = search_host(
            self.models, tables, self.scratch, least, margin, self.space.constraints.max_dopants
        )
        for key in np.ndindex(scores.shape[:2]):
            found, best = scores[key], scores[key].max()
            entering = (found >= min(least[0][key], max(least[1][key], best))) & (found > -np.inf)
            pairs = zip(found[entering].tolist(), states[key][entering].tolist(), strict=True)
            if entries := [_entry(sites, score, cell) for score, cell in pairs]:
                lists.add((key[0], key[1]), entries)
        return np.append(counts, tables.counts[~tables.hidden].sum())

    def tables(self, host: Host, looseness: float) -> tuple[HostTables, np.ndarray]:
        """With the counts of `list_candidates`. The tables hold until the next call."""
        sites = [self.site(*at) for at in enumerate(host)]
        facts, rows = tuple(site.facts for site in sites), len(self.fillers) + bool(self.fillers)
        a, b, c = (len(site.parts) for site in facts)
        starts = np.empty((a, b, len(facts[2].starts)), np.int64)
        columns = (self._reused(name, a * b * c + 1, kind) for name, kind in _COLUMNS.items())
        candidates, (known, new) = Candidates(starts, *columns), self._levels("".join(host))
        counts = list_candidates(facts, self.space.stable_ends(host), self._limits(), known, new, candidates)
        totals = self._reused("totals", rows * counts[-1], np.int32).reshape(rows, counts[-1])
        if totals.size:
            for row, filler in enumerate(self.fillers.values()):
                filler.fill([site.fillings[row] for site in sites], candidates, totals[row], looseness)
            mix(totals, self.models.weights[-1, list(self.fillers)])
        ridge_inputs = tuple(site.ridge_inputs for site in sites)
        inputs = (*(site.program_inputs for site in sites), self.models.program.electron_features)
        maxima, sizes = material_maxima(facts, starts, totals)
        return HostTables(facts, ridge_inputs, inputs, candidates, totals, maxima, sizes, self._hidden(sites)), counts

    def _reused(self, name: str, size: int, kind: type) -> np.ndarray:
        """Memory kept from host to host, since fresh memory costs as much as filling it."""
        if name not in self._memory or len(self._memory[name]) < size:
            self._memory[name] = np.empty(size, kind)
        return self._memory[name][:size]

    def _levels(self, host: str) -> tuple[int, int]:
        """The index in SUPPORT_LEVELS of the host's familiar candidates, and of its others."""
        if not self.settings.by_support:
            return 0, 0
        return (0, 1) if self.ensemble.evidence.knows_host(host) else (2, 2)

    def _limits(self) -> Limits:
        lattice, constraints = self.space.lattice, self.space.constraints
        low, high = (round(count * PARTS, 4) for count in self.ensemble.evidence.usual_electrons)
        carrier = {
            None: (0, len(lattice)),
            "n": (bisect_right(lattice, 18 * PARTS), len(lattice)),
            "p": (0, bisect_left(lattice, 18 * PARTS)),
        }[constraints.carrier_type]
        usual = bisect_left(lattice, low), bisect_right(lattice, high)
        return Limits(constraints.max_dopants, (0, len(lattice)), carrier, usual)

    def _hidden(self, sites: list[SiteTables]) -> np.ndarray:
        hidden = np.zeros([len(site.states.groups) for site in sites], bool)
        groups = [{s.states.sites[i].elements: g for g, i in enumerate(s.states.starts[:-1])} for s in sites]
        for withheld in self.space.withheld_elements:
            at = [of_site.get(elements) for of_site, elements in zip(groups, withheld, strict=True)]
            if None not in at:
                hidden[tuple(at)] = True
        return hidden

    def site(self, index: int, element: str) -> SiteTables:
        if (index, element) not in self._sites:
            states, name, lattice = self.space.states(index, element), SITES[index], self.space.lattice
            columns = site_features(name, states.sites, self.ensemble.elements)
            knows, ceiling = self.ensemble.evidence.knows_dopant, self.space.constraints.max_price
            amounts = (dict(zip(site.elements, site.amounts, strict=True)) for site in states.sites)
            facts = SiteFacts(
                states.starts,
                states.parts,
                states.partner,
                (states.electrons - (lattice.start if index == 0 else 0)) // lattice.step,
                np.array([not all(knows(name, *dopant) for dopant in site.dopants.items()) for site in states.sites]),
                np.array([self.space.trade.overspend(a, ceiling) if ceiling else 0.0 for a in amounts]),
            )
            self._sites[index, element] = SiteTables(
                states,
                facts,
                [filler.prepare(columns) for filler in self.fillers.values()],
                site_inputs(self.models.ridges, self.ridge_weights, self.ensemble.features, columns),
                by_state(self.program_names, columns),
            )
        return self._sites[index, element]


def _entry(sites: list[SiteTables], score: float, cell: list[int]) -> Entry:
    composition = Composition(tuple(site.states.sites[state] for site, state in zip(sites, cell, strict=True)))
    parts = sum(int(site.facts.parts[state]) for site, state in zip(sites, cell, strict=True))
    return Entry(-score, sum(map(bool, cell)), parts, composition.formula, composition.host)
