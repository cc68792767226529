"""The top lists, by material and by host, for each ranking and support level."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hhscreen.chemistry.features import Floats
from hhscreen.screening.branching import LEVELS

Key = tuple[int, int]  # a ranking and a level


class Entry(NamedTuple):
    """Entries sort best first: ties go to fewer dopants, then less dopant, then by name."""

    negative_score: float
    dopants: int
    parts: int
    formula: str
    host: str


class TopLists:
    def __init__(self, size: int) -> None:
        self.size = size
        self.by_material: dict[Key, list[Entry]] = defaultdict(list)
        self.by_host: dict[Key, list[Entry]] = defaultdict(list)

    def add(self, key: Key, entries: Iterable[Entry]) -> None:
        entries = set(entries)
        self.by_material[key] = sorted([*self.by_material[key], *entries])[: self.size]
        best_last = sorted([*self.by_host[key], *entries], reverse=True)
        self.by_host[key] = sorted({entry.host: entry for entry in best_last}.values())[: self.size]

    def merge(self, other: "TopLists") -> None:
        """With the lists of other hosts."""
        for key, entries in other.by_material.items():
            self.add(key, entries + other.by_host[key])

    def least(self, rankings: int) -> Floats:
        """As (view, ranking, level), the score that a newcomer needs: −inf while a list has room."""
        least = np.full((2, rankings, LEVELS), -np.inf)
        for view, lists in enumerate((self.by_material, self.by_host)):
            for (ranking, level), entries in lists.items():
                if len(entries) == self.size:
                    least[view, ranking, level] = -entries[-1].negative_score
        return least
