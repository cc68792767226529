"""The parameters that define the space, and the user's constraints on it."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from hhscreen.chemistry.composition import PARTS
from hhscreen.chemistry.hull import host_of
from hhscreen.chemistry.sites import LANTHANIDES, SITE_ELEMENTS, SITES, VALENCE
from hhscreen.runtime.errors import did_you_mean
from hhscreen.runtime.settings import Settings

MAX_CONCENTRATIONS = 50


def _element(symbol: str) -> str:
    if symbol.capitalize() not in VALENCE:
        raise ValueError(f"{symbol!r} is no element of a half-Heusler site. {did_you_mean(symbol, VALENCE)}")
    return symbol.capitalize()


def _host(formula: str) -> str:
    if (host := host_of(formula)) is None:
        raise ValueError(f"{formula!r} is not a 1:1:1 host such as NbFeSb")
    return host


def _words(value: Any) -> Any:
    """Kedro splits --params at commas, so a list may also be given as words."""
    return value.split() if isinstance(value, str) else [value] if isinstance(value, int | float) else value


Words = BeforeValidator(_words)
Element = Annotated[str, AfterValidator(_element)]
Elements = Annotated[list[Element], Words]


class Stability(Settings):
    rule: Literal["fixed", "training_hosts"]  # the latter is the paper's: cutoffs from the training hosts
    max_hull_distance: float = Field(ge=0)  # eV/atom, for the fixed rule


class SpaceSettings(Settings):
    elements: dict[str, Elements]
    lanthanides: bool
    excluded: Elements
    concentrations: Annotated[list[Annotated[float, Field(ge=0, le=0.5)]], Words]
    uniform_step: float | None = Field(ge=0.5 / MAX_CONCENTRATIONS, le=0.5)  # replaces `concentrations`
    electrons: Annotated[tuple[float, float], Words]  # both ends are excluded
    stability: Stability

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.elements.keys() != set(SITES):
            raise ValueError("elements needs the lists A, B and C, and no other")
        for site in SITES:
            for element in set(self.elements[site]) - set(SITE_ELEMENTS[site]):
                raise ValueError(f"{element} cannot sit on site {site}. Choose from: {' '.join(SITE_ELEMENTS[site])}")
        for element in set(self.elements["A"]) & set(self.elements["B"]):
            raise ValueError(f"{element} is listed on both A and B; keep it on one")
        if len(self.grid) > MAX_CONCENTRATIONS:
            raise ValueError(f"the grid has {len(self.grid)} concentrations, and the limit is {MAX_CONCENTRATIONS}")
        if not 10 <= self.electrons[0] < self.electrons[1] <= 26:
            raise ValueError("electrons must be a rising pair within 10 to 26, such as [17, 19]")
        return self

    @cached_property
    def grid(self) -> list[int]:
        """The dopant amounts above zero, in parts."""
        step = self.uniform_step
        amounts = np.arange(step, 0.5 + 1e-9, step) if step else self.concentrations
        return sorted({round(x * PARTS) for x in amounts} - {0})

    def listed(self, site: str) -> list[str]:
        return list(dict.fromkeys([*self.elements[site], *(LANTHANIDES if self.lanthanides and site == "A" else ())]))


class Constraints(Settings):
    allowed_elements: Elements | None = None
    banned_elements: Elements = Field(default_factory=list)
    avoid_toxic: bool = False
    toxic_elements: Elements = Field(default_factory=list)
    max_supply_risk: PositiveFloat | None = None  # of any element; an unknown risk passes
    hosts: Annotated[list[Annotated[str, AfterValidator(_host)]], Words] | None = None
    max_dopants: int = Field(3, ge=0, le=3)
    carrier_type: Literal["n", "p"] | None = None
    max_price: PositiveFloat | None = None  # USD per kg of the elements; an unknown price counts as nothing
