import numpy as np
import pandas as pd
import pytest
from support import demo_parameters

from hhscreen.evaluation import coupling, ladder, scores
from hhscreen.runtime.errors import InputError


def test_no_group_straddles_its_split_and_the_future_is_tested(table, measurements):
    splits = ladder.outer_folds(table, measurements["year"], demo_parameters())
    for split, column in {"composition": "formula", "material": "material", "family": "family", "host": "host"}.items():
        assert (pd.Series(splits[split]).groupby(table[column]).nunique() == 1).all()
    assert measurements["year"][splits["year"] == 0].min() > measurements["year"][splits["year"] == -1].max()


def test_intervals_widen_when_a_materials_rows_err_together():
    errors = np.random.default_rng(0).normal(0, 0.1, 40).repeat(10)
    rows = pd.DataFrame({"measured": 0.5, "zT": 0.5 + errors})
    grouped, single = (scores.rmse_interval(rows.assign(material=np.arange(400) // n), "zT", 2000, 0) for n in (10, 1))
    assert (grouped["rmse_high"] - grouped["rmse_low"]) / (single["rmse_high"] - single["rmse_low"]) == pytest.approx(
        10**0.5, rel=0.2
    )


def test_the_noise_floor_is_the_pooled_deviation():
    replicates = pd.DataFrame({"formula": list("aaabbc"), "temperature_K": 300, "zT": [0.1, 0.2, 0.3, 0.5, 0.7, 9]})
    assert scores.noise_floor(replicates) == pytest.approx({"rmse": np.sqrt(0.04 / 3), "rows": 2})


def test_the_coupling_study_tells_nonlinearity_from_interaction_in_a_users_table(tmp_path):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 240))
    kind = np.repeat(["curved", "coupled"], 120)
    pd.DataFrame({"a": a, "b": b, "Kind": kind, "E": np.where(kind == "curved", a**2 + b**2, a * b)}).to_csv(
        tmp_path / "own.csv", sep=";", decimal=",", index=False
    )
    parameters = demo_parameters(evaluation={"coupling": {"target": "E", "subset": "kind"}})
    table = coupling.of_file(tmp_path / "own.csv", parameters.evaluation.coupling)
    errors = (
        coupling.study(table, [8], 2, 0, parameters.compute)
        .fillna(-1)
        .set_index(["subset", "model", "coupling_terms"])["rmse"]
    )
    assert errors["curved", "gprnn", 0] < 0.05 * errors["curved", "linear", -1]
    assert errors["coupled", "gprnn", 8] < 0.05 * errors["coupled", "gprnn", 0]
    with pytest.raises(InputError, match="line 2: a cell 'curved' is not a number"):
        coupling.of_file(tmp_path / "own.csv", parameters.evaluation.coupling.model_copy(update={"subset": None}))
