"""Which elements sit on the sites A, B and C, and how many valence electrons each brings."""

SITES = ("A", "B", "C")

# The lanthanides that may be screened; Pm and Eu are not among them.
LANTHANIDES = ("La", "Ce", "Pr", "Nd", "Sm", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu")

_BY_VALENCE = {
    "A": {
        1: "Li",
        2: "Mg Ca",
        3: "Sc Y " + " ".join(LANTHANIDES),
        4: "Ti Zr Hf U Th",
        5: "V Nb Ta",
        6: "Cr Mo W",
        7: "Mn",
    },
    "B": {6: "Cr", 7: "Mn Re", 8: "Fe Ru Os", 9: "Co Rh Ir", 10: "Ni Pd Pt", 11: "Cu Ag Au", 12: "Zn Cd"},
    "C": {3: "Al Ga In", 4: "Si Ge Sn Pb", 5: "Sb Bi As", 6: "Se Te"},
}

# Every element that a composition may hold. The screened lists are a subset, set in the parameters.
SITE_ELEMENTS = {site: tuple(" ".join(groups.values()).split()) for site, groups in _BY_VALENCE.items()}

VALENCE = {
    element: valence
    for groups in _BY_VALENCE.values()
    for valence, elements in groups.items()
    for element in elements.split()
}
