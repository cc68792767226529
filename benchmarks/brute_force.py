"""The top lists by scoring every candidate with `Ensemble.scores`: the oracle for the screen.

It shares no code with the screen's kernels. Tests use it on small spaces, and screening.py on whole hosts.
"""

from collections import defaultdict
from itertools import product

import numpy as np

from hhscreen.chemistry.composition import PARTS, Composition, Site
from hhscreen.ensemble.model import Ensemble
from hhscreen.screening.lists import Entry, TopLists
from hhscreen.screening.settings import Screening
from hhscreen.screening.shortlist import objective_scores
from hhscreen.space.candidates import Space
from hhscreen.validation.support import SUPPORT_LEVELS

Material = tuple[tuple[str, ...], ...]


def brute_force(ensemble: Ensemble, space: Space, settings: Screening) -> tuple[TopLists, int]:
    """The lists, and the number of candidates."""
    groups = [defaultdict(set) for _ in "ABC"]
    for name, site in zip("ABC", groups, strict=True):
        listed = space.settings.listed(name)
        for host, dopant, parts in product(listed, listed, [0, *space.settings.grid]):
            state = Site.doped(host, dopant, parts / PARTS)
            site[state.elements].add(state)
    best: dict[Material, dict[tuple[int, int], Entry]] = {}
    withheld, count, hosts = (
        {Composition.parse(formula).material for formula in space.status},
        0,
        space.constraints.hosts,
    )
    low, high = np.add(space.settings.electrons, [-0.01, 0.01])  # a rough first cut; `obstacle` decides
    for material in product(*groups):
        if hosts is None or "".join(site[0] for site in material) in hosts:
            states = product(*(site[key] for site, key in zip(groups, material, strict=True)))
            options = (
                Composition((a, b, c)) for a, b, c in states if low < a.electrons + b.electrons + c.electrons < high
            )
            if allowed := [c for c in options if not space.obstacle(c, with_status=False)]:
                best[material] = _best_of(allowed, ensemble, settings)
                count += len(allowed) * (allowed[0].material not in withheld)
    entries = defaultdict(list)
    for material, own in best.items():
        parents = [(*material[:i], site[:1], *material[i + 1 :]) for i, site in enumerate(material) if site[1:]]
        for key, entry in own.items():
            rivals = [-e.negative_score for p in parents for (r, _), e in best.get(p, {}).items() if r == key[0]]
            margin = settings.dopant_margin
            earns = margin is None or all(-entry.negative_score >= round(rival + margin, 9) for rival in rivals)
            if earns and Composition.parse(entry.formula).material not in withheld:
                entries[key].append(entry)
    lists = TopLists(settings.top_n)
    for key, found in entries.items():
        lists.add(key, found)
    return lists, count


def _best_of(options: list[Composition], ensemble: Ensemble, settings: Screening) -> dict[tuple[int, int], Entry]:
    """One material's best composition for each ranking and level."""
    parts = {c: [sum(site.parts[1:]) for site in c.sites] for c in options}
    options = sorted(options, key=lambda c: (sum(parts[c]), parts[c]))
    levels = np.array([SUPPORT_LEVELS.index(ensemble.evidence.support(c)) * settings.by_support for c in options])
    scores, best = objective_scores(ensemble, options, settings).round(9).to_numpy(), {}
    for ranking, level in product(range(scores.shape[1]), set(levels.tolist())):
        index = int(np.argmax(np.where(levels == level, scores[:, ranking], -np.inf)))
        c = options[index]
        best[ranking, level] = Entry(
            -scores[index, ranking], np.count_nonzero(parts[c]), sum(parts[c]), c.formula, c.host
        )
    return best
