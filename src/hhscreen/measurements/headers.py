"""What a column's header means, and how to turn its unit into SI."""

import re
from typing import NamedTuple

from hhscreen.measurements.sheets import plain
from hhscreen.runtime.errors import InputError

_LABELS = {
    "formula": r"((chemical|nominal|pretty) )?(formula|composition)s?|compound",
    "zT": r"(figure of merit,? ?)?\(?z ?t\)?( value)?( ?[(\[]-?[)\]])?|figure of merit",
    "sample": r"sample( ?(name|id|no\.?))?|name|id",
    "doi": r"doi|source paper",
    "year": r"year",
    "status": r"(sample )?status",
    **{site.upper(): site for site in "abc"},
    **{f"{site.upper()}'": f"{site} ?('|prime)" for site in "abc"},
    **{f"x{site.upper()}": f"x ?[({{]?{site}'?[)}}]?" for site in "abc"},
}
# Quantity: (names, {unit: (factor, offset)}). Units are written as `_unit_key` reduces them.
_QUANTITIES: dict[str, tuple[str, dict[str, tuple[float, float]]]] = {
    "temperature": (
        r"temperature|temp\.?|t",
        {"k": (1, 0), "kelvin": (1, 0), "c": (1, 273.15), "celsius": (1, 273.15)},
    ),
    "seebeck": (
        r"seebeck( coefficient| coeff\.?)?( s)?|thermopower|s|α",
        {"vk": (1, 0), "mvk": (1e-3, 0), "uvk": (1e-6, 0)},
    ),
    "thermal conductivity": (
        r"(total )?thermal conductivity( κ)?|(kappa|κ|k)( ?tot(al)?)?",
        {"wmk": (1, 0), "wkm": (1, 0), "wcmk": (100, 0), "mwcmk": (0.1, 0), "mwmk": (1e-3, 0)},
    ),
    "electrical conductivity": (
        r"(electrical |electric )?conductivity( σ)?|sigma|σ",
        {"sm": (1, 0), "scm": (100, 0), "ksm": (1e3, 0), "kscm": (1e5, 0)},
    ),
    "resistivity": (
        r"(electrical )?resistivity( ρ)?|rho|ρ",
        {
            f"{prefix}ohm{length}": (scale * metres, 0)
            for prefix, scale in (("", 1), ("m", 1e-3), ("u", 1e-6))
            for length, metres in (("m", 1), ("cm", 0.01))
        },
    ),
}
_EXAMPLE_UNITS = dict(zip(_QUANTITIES, ["K or °C", "µV/K", "W/mK", "S/cm or S/m", "mΩ cm"], strict=True))


class Column(NamedTuple):
    position: int
    header: str
    factor: float | None = 1  # None where the unit is missing or unknown
    offset: float = 0


def recognise(header: list[str]) -> dict[str, list[Column]]:
    """The columns that hold each known quantity or label."""
    found: dict[str, list[Column]] = {}
    for position, text in enumerate(header):
        name = plain(text)
        for key, pattern in _LABELS.items():
            if re.fullmatch(pattern, name):
                found.setdefault(key, []).append(Column(position, text))
        for key, (pattern, units) in _QUANTITIES.items():
            if match := re.fullmatch(rf"(?:{pattern})(?P<unit>[ ,/(\[°].*)?", name):
                unit = match["unit"] or ""
                scale = _scale(unit, units)
                if scale or not re.match(r" [a-z]{3}", unit):  # "temperature of sintering" is another thing
                    found.setdefault(key, []).append(Column(position, text, *(scale or (None, 0))))
    return found


def only(found: dict[str, list[Column]], key: str) -> Column:
    """The one usable column for `key`. Columns in two different units are equivalent; the first is used."""
    usable = [column for column in found[key] if column.factor is not None]
    if not usable:
        header = found[key][0].header
        raise InputError(
            f"the header {header!r} gives no unit that can be read. Add one in brackets: {_EXAMPLE_UNITS[key]}"
        )
    if len({(column.factor, column.offset) for column in usable}) < len(usable):
        raise InputError(f"both {usable[0].header!r} and {usable[1].header!r} give the {key}. Keep one")
    return usable[0]


def _scale(unit: str, units: dict) -> tuple[float, float] | None:
    """A power of ten may lead the unit, as in "10^4 S/m"."""
    unit = unit.replace("−", "-")
    power = re.search(r"(?:[x×] ?)?(?:10\^?|1e)\{?([+-]?\d)\}? ?", unit)
    key = _unit_key(unit.replace(power[0], "") if power else unit)
    if key not in units:
        return None
    return units[key][0] * 10.0 ** int(power[1] if power else 0), units[key][1]


def _unit_key(unit: str) -> str:
    unit = re.sub(r"(ω|ohm)\^?-1|1/ ?\(?(ω|ohm)", "s", unit)
    unit = re.sub(r"\b(in|per)\b|\bdeg(rees?)?|\^?-1", "", unit).replace("μ", "u").replace("ω", "ohm")
    return re.sub(r"[^a-z0-9]", "", unit)
