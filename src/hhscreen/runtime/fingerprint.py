"""Short hashes that tell whether two steps saw the same rows or parameters."""

import hashlib

import pandas as pd


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def rows_fingerprint(measurements: pd.DataFrame) -> str:
    """Of the formulas, temperatures and zT values, in any order. Any empty table gives the same."""
    rows = measurements.reindex(columns=["formula", "temperature_K", "zT"]).itertuples(index=False)
    return fingerprint("\n".join(sorted(f"{formula} {kelvin:.3f} {zT:.6f}" for formula, kelvin, zT in rows)))
