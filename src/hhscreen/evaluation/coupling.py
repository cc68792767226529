"""The coupling study of Tang et al.: is the target nonlinear, and do its features interact?"""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from hhscreen.chemistry.composition import parse_all
from hhscreen.chemistry.features import ALWAYS_IN, Floats
from hhscreen.evaluation.settings import Coupling
from hhscreen.measurements.sheets import plain, read_sheets
from hhscreen.runtime.errors import InputError
from hhscreen.runtime.jobs import Compute, run_jobs
from hhscreen.techniques.gprnn import GPRNNRegressor
from hhscreen.validation.metrics import rmse

FEWEST_GROUPS = 5
TEST_SHARE = 0.2


class Table(NamedTuple):
    X: Floats
    y: Floats
    subsets: np.ndarray
    groups: np.ndarray


def of_measurements(features: pd.DataFrame) -> Table:
    """The physics features, one row in every 100 K, in subsets by the doped site."""
    rows = features[~features.assign(bin=features["temperature_K"] // 100).duplicated(["formula", "bin"])]
    doped = [sorted({site for site, _, _ in c.dopants()}) for c in parse_all(rows["formula"])]
    subsets = ["several sites" if len(sites) > 1 else f"{sites[0]} only" if sites else "" for sites in doped]
    return Table(
        rows[ALWAYS_IN["physics"]].to_numpy(), rows["zT"].to_numpy(), np.array(subsets), rows["family"].to_numpy()
    )


def of_file(path: Path, settings: Coupling) -> Table:
    """Every column but the target, the subset and the group is a feature."""
    named = [plain(name) for name in (settings.target, settings.subset, settings.group) if name]
    sheets = read_sheets(path, lambda header: set(named) <= set(map(plain, header)))
    if not sheets or not sheets[0].rows:
        raise InputError(f"{path} has no rows under a header with {', '.join(named)}. Check evaluation.coupling.")
    sheet, header = sheets[0], [plain(name) for name in sheets[0].header]
    numeric = [header.index(named[0]), *(i for i, name in enumerate(header) if name and name not in named)]
    number, values = sheet.number_reader(numeric), []
    for line, cells in sheet.rows:
        try:
            sheet.check_width(cells)
            values.append([number(cells[i]) for i in numeric])
        except ValueError as error:
            raise InputError(f"{sheet.name}, line {line}: a cell {error}. Features must be numbers.") from error

    def labels(name: str) -> np.ndarray:
        return np.array([cells[header.index(plain(name))] for _, cells in sheet.rows])

    subsets = labels(settings.subset) if settings.subset else np.full(len(values), "")
    groups = labels(settings.group) if settings.group else np.arange(len(values))
    return Table(np.array(values)[:, 1:], np.array(values)[:, 0], subsets, groups)


def study(table: Table, terms: list[int], repeats: int, seed: int, compute: Compute) -> pd.DataFrame:
    """The mean and spread of the test RMSE over repeated grouped splits, for each subset and for all."""
    masks = {name: table.subsets == name for name in np.unique(table.subsets) if name} | {
        "all": np.ones(len(table.y), bool)
    }
    parts = {name: Table(*(column[mask] for column in table)) for name, mask in masks.items()}
    small = [name for name, part in parts.items() if len(set(part.groups)) < FEWEST_GROUPS]
    if "all" in small or not table.X.size:
        raise InputError(f"The coupling study needs a feature, and {FEWEST_GROUPS} groups of rows or more.")
    jobs = [(str(name), part, seed + i) for name, part in parts.items() if name not in small for i in range(repeats)]
    scores = pd.concat(run_jobs(partial(_one_split, terms), jobs, compute, "Coupling study"))
    summary = scores.groupby(["subset", "model", "coupling_terms"], sort=False, dropna=False).agg(
        rmse=("rmse", "mean"), spread=("rmse", "std"), train_rmse=("train_rmse", "mean"), splits=("rmse", "size")
    )
    skipped = pd.DataFrame({"subset": small, "model": f"skipped: fewer than {FEWEST_GROUPS} groups"})
    return pd.concat([summary.reset_index(), skipped])


def _one_split(terms: list[int], job: tuple[str, Table, int]) -> pd.DataFrame:
    """Each model takes the best of its few settings on a split of the training rows alone."""
    subset, (X, y, _, groups), seed = job
    splitter = GroupShuffleSplit(1, test_size=TEST_SHARE, random_state=seed)
    train, test = next(splitter.split(X, groups=groups))
    fit, check = (train[rows] for rows in next(splitter.split(X[train], groups=groups[train])))
    spread = y[train].std() or 1.0
    scaled = (y - y[train].mean()) / spread

    def error(model: Any, rows: np.ndarray) -> float:
        return spread * rmse(scaled[rows], model.predict(X[rows]))

    results = []
    for name, count, options in _models(terms, seed):
        best = min(options, key=lambda model: error(model.fit(X[fit], scaled[fit]), check))
        best.fit(X[train], scaled[train])
        results.append((subset, name, count, error(best, test), error(best, train)))
    return pd.DataFrame(results, columns=["subset", "model", "coupling_terms", "rmse", "train_rmse"])


def _models(terms: list[int], seed: int) -> list[tuple[str, float, list]]:
    def gprnn(count: int) -> list[GPRNNRegressor]:
        grid = [*product((0.2, 0.5), (0.03, 0.3)), (0.5, 1e-3), (0.5, 1e-6)]
        return [
            GPRNNRegressor(count, length_scale=s, noise=n, directions="centred", random_state=seed) for s, n in grid
        ]

    return [
        ("linear", np.nan, [make_pipeline(MinMaxScaler(), Ridge(alpha)) for alpha in (1e-6, 0.1, 10)]),
        *(("gprnn", count, gprnn(count)) for count in sorted({0, *terms})),
        ("svr", np.nan, [make_pipeline(MinMaxScaler(), SVR(C=c, epsilon=0.05)) for c in (0.3, 3, 30)]),
        ("random_forest", np.nan, [RandomForestRegressor(50, max_features=f, random_state=seed) for f in (0.3, 1.0)]),
    ]
