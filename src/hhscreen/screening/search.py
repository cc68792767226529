"""The whole screen: hosts in shards, and shards in rounds, each round pruned by the lists so far."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import joblib
import numpy as np

from hhscreen.chemistry.composition import Composition, Site
from hhscreen.chemistry.features import Floats
from hhscreen.ensemble.model import Ensemble
from hhscreen.runtime.errors import InputError
from hhscreen.runtime.jobs import Compute, run_jobs
from hhscreen.screening.hosts import HostScreen
from hhscreen.screening.lists import TopLists
from hhscreen.screening.settings import Screening
from hhscreen.space.candidates import CANDIDATE_FILTERS, Host, Space

SHARD_HOSTS = 12
FIRST_ROUND, ROUND_GROWTH = 24, 3

_compiled: dict[str, HostScreen] = {}  # a worker keeps the tables of its current screen between shards


@dataclass(frozen=True, eq=False)
class Result:
    rankings: list[str]
    lists: TopLists
    removed: dict[str, int]  # by each filter, in order
    candidates: int
    hosts: int


def screen(ensemble: Ensemble, space: Space, settings: Screening, compute: Compute) -> Result:
    """The exact top lists. Sharding only changes how soon a hopeless candidate is dropped."""
    token = joblib.hash((ensemble, space, settings))
    left = space.funnel()
    _require_candidates(left | {"electron_window": len(space.lattice)})
    hosts, rankings = _by_promise(space.hosts(), ensemble), [*ensemble.weights, "ensemble"]
    work = partial(_screen_shard, token, ensemble, space, settings)
    lists, counts, done = TopLists(settings.top_n), [], 0
    for part in _rounds(hosts):
        shards = np.array_split(np.arange(len(part)), -(-len(part) // SHARD_HOSTS))
        jobs = [([part[i] for i in shard], lists.least(len(rankings))) for shard in shards]
        label = f"Screening hosts {done + 1}–{(done := done + len(part))} of {len(hosts)}"
        for found, shard_counts in run_jobs(work, jobs, compute, label, key=token):
            lists.merge(found)
            counts += shard_counts
    left |= dict(zip(CANDIDATE_FILTERS, np.sum(counts, axis=0).tolist(), strict=True))
    _require_candidates(left)
    removed = {name: before - after for (_, before), (name, after) in pairwise(left.items())}
    return Result(rankings, lists, removed, left[CANDIDATE_FILTERS[-1]], sum(int(c[-1] > 0) for c in counts))


def _screen_shard(
    token: str, ensemble: Ensemble, space: Space, settings: Screening, job: tuple[list[Host], Floats]
) -> tuple[TopLists, list[np.ndarray]]:
    # Taken out while in use, since the threads of a Dask worker must not share scratch memory.
    compiled = _compiled.pop(token, None) or HostScreen(ensemble, space, settings)
    (hosts, least), lists = job, TopLists(settings.top_n)
    counts = [compiled.screen(host, least, lists) for host in hosts]
    _compiled.clear()
    _compiled[token] = compiled
    return lists, counts


def _rounds(hosts: list[Host]) -> Iterator[list[Host]]:
    start, end = 0, FIRST_ROUND
    while start < len(hosts):
        yield hosts[start:end]
        start, end = end, end * ROUND_GROWTH


def _by_promise(hosts: list[Host], ensemble: Ensemble) -> list[Host]:
    """Measured hosts first, then by the undoped host's zT, so that the lists fill with good entries early."""
    undoped = [Composition(tuple(Site.doped(element, element, 0) for element in host)) for host in hosts]
    scores = ensemble.scores(undoped, ensemble.provenance.target_temperature)["ensemble"]
    known = [ensemble.evidence.knows_host(composition.host) for composition in undoped]
    return [hosts[i] for i in np.lexsort((scores, np.array(known)))[::-1]]


def _require_candidates(left: dict[str, int]) -> None:
    for name, count in left.items():
        if not count:
            cause = (
                "space.elements leaves a site empty" if name == "all" else f"the filter `{name}` removed the last ones"
            )
            raise InputError(
                f"No candidate is left: {cause}. Loosen it, under `space` or `constraints` in the parameters."
            )
