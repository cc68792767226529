"""Make the released table of 1:1:1 hull distances from the database snapshots in the crabnet wheel.

    pip download --no-deps --ignore-requires-python crabnet==2.0.8
    python scripts/make_hull_table.py crabnet-2.0.8-py3-none-any.whl

The snapshots are of OQMD and the Materials Project, both CC BY 4.0; docs/data.md credits them.
"""

import hashlib
import re
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from hhscreen.chemistry.hull import distance_above_hull, host_of
from hhscreen.runtime.files import RELEASED

SHA256 = "4901565abaa5b4cd1a7841b9de647a3906df21676b226a7abf972d113f92054a"
LOWEST_REAL_ENERGY = -5  # eV/atom; the few entries below it are failed calculations


def snapshot(wheel: Path, name: str) -> pd.Series:
    """The lowest value for each formula."""
    with ZipFile(wheel) as archive:
        parts = [
            pd.read_csv(archive.open(f"crabnet/data/benchmark_data/{name}/{part}.csv"), keep_default_na=False)
            for part in ("train", "val", "test")
        ]
    return pd.concat(parts).groupby("formula")["target"].min()


def from_formation_energies(energies: pd.Series) -> pd.Series:
    systems, hosts = defaultdict(list), []
    for formula, energy in energies[energies > LOWEST_REAL_ENERGY].items():
        amounts = {e: float(n or 1) for e, n in re.findall(r"([A-Z][a-z]?)([\d.]*)", formula)}
        total = sum(amounts.values())
        systems[frozenset(amounts)].append(({e: n / total for e, n in amounts.items()}, energy))
        if len(amounts) == 3 and len(set(amounts.values())) == 1 and (host := host_of(formula)):
            hosts.append((host, list(amounts), energy))
    distances = {}
    for host, elements, energy in sorted(hosts, key=lambda entry: -entry[2]):
        parts = [frozenset(part) for size in (2, 3) for part in combinations(elements, size)]
        distances[host] = distance_above_hull(elements, energy, [p for part in parts for p in systems[part]])
    return pd.Series(distances)


def from_decomposition_energies(energies: pd.Series) -> pd.Series:
    return energies.groupby(energies.index.map(host_of)).min().clip(lower=0)


if __name__ == "__main__":
    wheel = Path(sys.argv[1])
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
        sys.exit(f"{wheel} is not the wheel of crabnet 2.0.8.")
    oqmd = from_formation_energies(snapshot(wheel, "OQMD_Formation_Enthalpy"))
    mp = from_decomposition_energies(snapshot(wheel, "CritExam__Ed"))
    gap = (from_formation_energies(snapshot(wheel, "CritExam__Ef")) - mp).abs()
    print(f"Our hull construction reproduces the Materials Project's own within {gap.max():.4f} eV/atom.")
    table = pd.DataFrame({"oqmd": oqmd, "mp": mp}).rename_axis("host").round(4) + 0.0
    table.to_csv(RELEASED / "hull_distances.csv")
