"""From digitised points and lab rows to one measurement per composition and temperature."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from hhscreen.chemistry.composition import Composition
from hhscreen.chemistry.formula import FormulaError

POINT_COLUMNS = ["label", "temperature_K", "zT", "sample", "doi", "year", "source"]
COLDEST, HOTTEST, HIGHEST_ZT = 275, 2000, 5
GRID_STEP = 50
GRID_REACH = 5  # kelvin by which a curve may fall short of a grid point and still count there
# 1:1:1 phases that Lee et al. do not list: tetragonal MgAgSb and hexagonal LaPdSb.
OTHER_STRUCTURES = {"MgAgSb", "LaPdSb"}
MISLABELLED = {
    f"Starrydata {sample}": reason
    for reason, samples in {
        "one curve is filed under five compositions": range(12054, 12059),
        "four differently treated samples share two labels": range(10870, 10874),
        "labelled undoped ZrNiSn, but its zT passes 1": (10268, 12072),
    }.items()
    for sample in samples
}


def curate(
    points: pd.DataFrame, other_structures: Collection[str], paper_form: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The accepted points with their `formula`, and the rejected ones with their `reason`.

    Points that are not `digitised` from the literature are the lab's own. The lab's word on
    structure stands, and its replicates are never taken for copies.
    """
    verdicts = {label: _judge(label, paper_form) for label in points["label"].unique()}
    formula, host, reason = (points["label"].map({k: v[i] for k, v in verdicts.items()}) for i in range(3))
    sample = points["sample"].mask(points["sample"] == "", points["source"])
    points = points.assign(formula=formula, doi=_plain_doi(points["doi"]), sample=sample)
    foreign = host.isin([*other_structures, *OTHER_STRUCTURES]) & points["digitised"]
    for fault, cause in [
        (foreign, "its host is known in another structure"),
        (
            points["sample"].isin(MISLABELLED),
            "mislabelled: " + points["sample"].map(lambda sample: MISLABELLED.get(sample, "")),
        ),
        (~points["zT"].between(0, HIGHEST_ZT), f"zT is missing or outside 0 to {HIGHEST_ZT}"),
        (~points["temperature_K"].between(COLDEST, HOTTEST), f"outside {COLDEST} to {HOTTEST} K"),
    ]:
        reason = reason.mask(fault & (reason == ""), cause)
    repeats = _repeated_curves(points[(reason == "") & points["digitised"]])
    reason = reason.mask(reason == "", points["sample"].map(lambda sample: repeats.get(sample, "")))
    return points[reason == ""], points.reindex(columns=[*POINT_COLUMNS, "line"]).assign(reason=reason)[reason != ""]


def merge_by_paper(accepted: pd.DataFrame) -> pd.DataFrame:
    """Each paper's median for a composition and temperature. A sample without a DOI is its own paper.

    Digitised curves move to a 50 K grid first. The lab's rows stay at their temperatures.
    """
    digitised = accepted[accepted["digitised"]].groupby(["sample", "formula"])
    points = pd.concat([accepted[~accepted["digitised"]], *(_on_grid(curve) for _, curve in digitised)])
    points = points.assign(
        paper=points["doi"].mask(points["doi"] == "", points["sample"]), temperature_K=points["temperature_K"].round(2)
    )
    return points.groupby(["formula", "temperature_K", "paper"], as_index=False).agg(
        zT=("zT", "median"), doi=("doi", "first"), sample=("sample", _listed), year=("year", "min")
    )


def merge_papers(replicates: pd.DataFrame) -> pd.DataFrame:
    """The median over papers, with every DOI and the first year."""
    merged = replicates.groupby(["formula", "temperature_K"], as_index=False).agg(
        zT=("zT", "median"),
        papers=("paper", "size"),
        doi=("doi", _listed),
        sample=("sample", _listed),
        year=("year", "min"),
    )
    return _validated(merged)


def _validated(measurements: pd.DataFrame) -> pd.DataFrame:
    import pandera.pandas as pa

    columns = {
        "formula": pa.Column(str),
        "temperature_K": pa.Column(float, pa.Check.in_range(COLDEST, HOTTEST)),
        "zT": pa.Column(float, pa.Check.in_range(0, HIGHEST_ZT)),
    }
    return pa.DataFrameSchema(columns, unique=["formula", "temperature_K"], coerce=True).validate(measurements)


def _judge(label: str, paper_form: bool) -> tuple[str, str, str]:
    """The formula, the host, and the reason to reject, if any."""
    try:
        composition = Composition.parse(label)
    except FormulaError as error:
        return "", "", f"the label {error.cause}"
    unfit = "the paper's form allows one dopant on each full site" * (paper_form and not composition.fits_paper)
    return composition.formula, composition.host, unfit


def _plain_doi(doi: pd.Series) -> pd.Series:
    return doi.astype(str).str.strip().str.lower().str.replace(r"^(https?://.*?doi\.org/|doi:\s*)", "", regex=True)


def _repeated_curves(points: pd.DataFrame) -> dict[str, str]:
    """Curves that repeat an earlier one of their composition: its paper's in another source, or its values."""
    repeats = {}
    for _, curves in points.groupby("formula"):
        kept: list[pd.DataFrame] = []
        for sample, rows in curves.groupby("sample", sort=False):
            curve = _on_grid(rows).set_index("temperature_K")
            if twin := next((k["sample"].iloc[0] for k in kept if _is_repeat(curve, k)), None):
                repeats[str(sample)] = f"repeats the curve of {twin}"
            else:
                kept.append(curve)
    return repeats


def _is_repeat(curve: pd.DataFrame, earlier: pd.DataFrame) -> bool:
    this, that = curve.iloc[0], earlier.iloc[0]
    if this["doi"] and this["doi"] == that["doi"] and this["source"] != that["source"]:
        return True
    # One paper's samples may truly agree; two papers' agree to 2 % only when one reprints the other.
    tolerance = 1e-6 if this["doi"] == that["doi"] else 0.02
    ratio = (curve["zT"] / earlier["zT"]).dropna()
    return len(ratio) >= 4 and bool((ratio - 1).abs().max() < tolerance)


def _on_grid(curve: pd.DataFrame) -> pd.DataFrame:
    """The curve at each multiple of 50 K that it spans, or as it is if it spans none."""
    zT = curve.groupby("temperature_K")["zT"].median()
    first = np.ceil((zT.index[0] - GRID_REACH) / GRID_STEP) * GRID_STEP
    kelvin = np.arange(first, zT.index[-1] + GRID_REACH + 1e-9, GRID_STEP)
    kelvin = kelvin if len(kelvin) else zT.index.to_numpy()
    return curve.iloc[[0] * len(kelvin)].assign(temperature_K=kelvin, zT=np.interp(kelvin, zT.index, zT))


def _listed(names: pd.Series) -> str:
    return "; ".join(sorted(set(names) - {""}))
