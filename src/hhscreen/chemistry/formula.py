"""From a formula as people write it to the amount of each element on each site."""

import re
import unicodedata
from itertools import accumulate, product
from math import isclose, isfinite
from statistics import median

from pymatgen.core import Composition as ElementAmounts
from pymatgen.core import Element

from hhscreen.chemistry.sites import SITE_ELEMENTS, SITES, VALENCE
from hhscreen.runtime.errors import InputError

MAX_LENGTH = 200
MAX_NESTING = 5
ROUNDING = 0.005  # a site total this close to 1 is a full site
ACCEPTED_TOTALS = {"A": (0.75, 1.1), "B": (0.9, 1.3), "C": (0.75, 1.1)}

Amounts = dict[str, float]

_SITES_OF = {element: [site for site in SITES if element in SITE_ELEMENTS[site]] for element in VALENCE}
_SYMBOL = re.compile(r"[A-Z][a-z]*")
_SUBSCRIPT_MARKUP = re.compile(r"</?sub>|\$|_\{([^{}]*)\}|_(?=[\d.])")
_FAULTS = [
    (re.compile(pattern), cause)
    for pattern, cause in [
        (r"(?<![A-Z])[xyzδ](?![a-z])|[A-Z][xδ](?![a-z])(?<!Xx)", "has a variable in place of an amount"),
        (r"[+/%@&]|-\s*[\d.]*\s*[A-Z(]", "is a composite; give the half-Heusler phase alone"),
        (r",", "lists elements without their amounts"),
        (r"\.\d*\.", "has an amount with two decimal points"),
        (r"[\d.]\s+[\d.]", "has a blank inside an amount"),
        (r"(?<![\d.])0\d", "has an amount that lost its decimal point"),
        (r"(?<![A-Za-z])[a-z]", "has a lower-case letter where an element should begin"),
        (r"[^A-Za-z0-9.()\[\]{}\s]", "has a character that belongs in no formula"),
    ]
]


class FormulaError(InputError):
    """Text that is not a half-Heusler formula."""

    def __init__(self, text: str, cause: str) -> None:
        super().__init__(text, cause)
        self.text, self.cause = text, cause

    def __str__(self) -> str:
        return f"{self.text[:MAX_LENGTH]!r} {self.cause}"


def parse_sites(text: str) -> list[Amounts]:
    """The amounts on A, B and C, scaled so that the median site total is 1."""
    sites = _place_on_sites(_element_amounts(text))
    for name, site in zip(SITES, sites, strict=True):
        if not site:
            raise FormulaError(text, f"is not a half-Heusler: it has no element for site {name}")
    scale = median(_totals(sites))
    if len({round(total, 6) for total in _totals(sites)}) > 1:
        sites = [dict.fromkeys(site, 1 / 3) if [*site.values()] == [0.33] * 3 else site for site in sites]
        scale = median(_totals(sites))
    sites = [{element: amount / scale for element, amount in site.items()} for site in sites]
    for name, total in zip(SITES, _totals(sites), strict=True):
        low, high = ACCEPTED_TOTALS[name]
        if not low <= round(total, 6) <= high:
            raise FormulaError(text, f"is not a half-Heusler: site {name} totals {total:.3g}, outside {low} to {high}")
    return sites


def _element_amounts(text: str) -> Amounts:
    if len(text) > MAX_LENGTH:
        raise FormulaError(text, f"is longer than {MAX_LENGTH} characters")
    plain = _SUBSCRIPT_MARKUP.sub(r"\1", unicodedata.normalize("NFKC", text)).strip()
    plain = re.sub(r"(?<=\d),(?=\d)", ".", plain)
    if not plain:
        raise FormulaError(text, "is empty; give a formula such as Nb0.8Ti0.2FeSb")
    plain = _restore_case(plain)
    for pattern, cause in _FAULTS:
        if pattern.search(plain):
            raise FormulaError(text, cause)
    if max(accumulate((char in "([{") - (char in ")]}") for char in plain)) > MAX_NESTING:
        raise FormulaError(text, f"nests brackets deeper than {MAX_NESTING}")
    for symbol in _SYMBOL.findall(plain):
        if symbol not in VALENCE and not Element.is_valid_symbol(symbol):
            raise FormulaError(text, f"holds {symbol}, which is not an element")
    if _is_two_formulas(plain.split()):
        raise FormulaError(text, "is two formulas side by side, a composite; give one")
    try:
        amounts = ElementAmounts("".join(plain.split()), strict=True).get_el_amt_dict()
    except ValueError as error:
        raise FormulaError(text, "cannot be read as a formula; check its brackets and amounts") from error
    for element, amount in amounts.items():
        if element not in VALENCE:
            raise FormulaError(text, f"holds {element}, which has no site in a half-Heusler")
        if not isfinite(amount):
            raise FormulaError(text, f"has no finite amount of {element}")
    return amounts


def _restore_case(text: str) -> str:
    """NBFESB or nbfesb as NbFeSb, if each run of letters spells site elements in one way only."""

    def spellings(letters: str) -> list[str]:
        heads = {letters[:size].capitalize() for size in (1, 2)} & VALENCE.keys()
        return [head + rest for head in heads for rest in spellings(letters[len(head) :])[:2]] if letters else [""]

    def restore(run: re.Match) -> str:
        options = spellings(run[0]) if len(run[0]) <= 20 else []
        return options[0] if len(options) == 1 else run[0]

    return re.sub("[A-Za-z]+", restore, text) if text.isupper() or text.islower() else text


def _is_two_formulas(words: list[str]) -> bool:
    """Whether a compound follows, after a blank, words that already fill all three sites."""

    def sites_of(text: str) -> set[str]:
        return {_SITES_OF.get(symbol, [symbol])[0] for symbol in _SYMBOL.findall(text)}

    return any(
        sites_of("".join(words[:split])) >= set(SITES)
        and (len(sites_of(words[split])) > 1 or sites_of("".join(words[split:])) >= set(SITES))
        for split in range(1, len(words))
    )


def _place_on_sites(amounts: Amounts) -> list[Amounts]:
    """Put each element on its site. Cr and Mn go where the amounts balance; a tie goes to B."""
    placements = [
        [{e: amounts[e] for e, at in zip(amounts, choice, strict=True) if at == site} for site in SITES]
        for choice in product(*(reversed(_SITES_OF[element]) for element in amounts))
    ]
    if len(placements) == 1:
        return placements[0]
    a, b, c = placements[0]
    room, excess = sum(c.values()) - sum(a.values()), sum(b.values()) - sum(c.values())
    for element in b:
        if len(_SITES_OF[element]) > 1 and 0 < room < b[element] and isclose(room, excess):
            placements.append([{**a, element: room}, {**b, element: b[element] - room}, c])
    return min(placements, key=_imbalance)


def _imbalance(sites: list[Amounts]) -> float:
    totals = _totals(sites)
    return round(sum(abs(total - median(totals)) for total in totals), 9)


def _totals(sites: list[Amounts]) -> list[float]:
    return [sum(site.values()) for site in sites]
