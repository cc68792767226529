"""The states of one site of one host. A candidate is one state of each site."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hhscreen.chemistry.composition import ATOMIC_NUMBER, PARTS, Site
from hhscreen.chemistry.sites import VALENCE

HALF = PARTS // 2


@dataclass(frozen=True)
class SiteStates:
    """The undoped site, then each dopant's concentrations. A group is the states of one dopant, or of none.

    Every other dopant runs downwards, so that like states are neighbours and a tree's leaf covers few runs.
    A 50:50 state belongs to the element with the lower atomic number, so each composition occurs once.
    """

    host: str
    elements: tuple[str, ...]  # all that the site may hold
    grid: tuple[int, ...]

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """Each group's element, and its amounts in parts."""
        groups = {self.host: [0]}
        for dopant in self.elements:
            amounts = [x for x in self.grid if x < HALF or ATOMIC_NUMBER[self.host] < ATOMIC_NUMBER[dopant]]
            if dopant != self.host and amounts:
                groups[dopant] = amounts if len(groups) % 2 else amounts[::-1]
        return groups

    @cached_property
    def sites(self) -> list[Site]:
        return [Site.doped(self.host, dopant, x / PARTS) for dopant, amounts in self.groups.items() for x in amounts]

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each group begins, and where the last ends."""
        return np.cumsum([0, *map(len, self.groups.values())])

    @cached_property
    def group(self) -> np.ndarray:
        return np.arange(len(self.groups)).repeat(np.diff(self.starts))

    @cached_property
    def parts(self) -> np.ndarray:
        return np.concatenate(list(self.groups.values()))

    @cached_property
    def electrons(self) -> np.ndarray:
        """In parts, so that they add exactly."""
        valences = np.array([VALENCE[element] for element in self.groups])[self.group]
        return VALENCE[self.host] * (PARTS - self.parts) + valences * self.parts

    @cached_property
    def partner(self) -> np.ndarray:
        """For a 50:50 state its dopant's group, whose element is an end member too; else 0."""
        return np.where(self.parts == HALF, self.group, 0)
