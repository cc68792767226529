import json
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from support import ROOT, demo_parameters

from hhscreen import SISSORegressor
from hhscreen.chemistry.features import FEATURES
from hhscreen.forms import operators
from hhscreen.runtime.errors import InputError
from hhscreen.techniques.sisso.technique import unit_of

UNARY = {
    "exp": (np.exp, 0),
    "exp-": (lambda a: np.exp(-a), 0),
    "log": (np.log, 0),
    "scd": (lambda a: 1 / (np.pi * (1 + a**2)), 0),
    "sqrt": (lambda a: np.sqrt(np.where(a > 0, a, np.nan)), 1 / 2),
    "cbrt": (lambda a: np.cbrt(np.where(a >= 0, a, np.nan)), 1 / 3),
    "^-1": (lambda a: 1 / a if a.min() * a.max() > 0 else a * np.nan, -1),
    "^2": (np.square, 2),
    "^3": (lambda a: a * a * a, 3),
}
SUMS = {"+": np.add, "-": np.subtract, "|-|": lambda a, b: np.abs(a - b)}


def enumerate_plainly(X, units, names, complexity):
    """Every feature's values, built one by one."""
    space = [(column, 0, unit) for column, unit in zip(X.T, units, strict=True)]
    for _ in range(complexity.bit_length()):
        made = [
            (UNARY[op][0](a), c + 1, u * UNARY[op][1])
            for a, c, u in space
            for op in names
            if op in UNARY and c < complexity
        ]
        for (i, (a, c, u)), (j, (b, d, v)) in product(enumerate(space), repeat=2):
            if i != j and c + d < complexity:
                made += [(SUMS[op](a, b), c + d + 1, u) for op in names if op in SUMS and abs(u - v) < 1e-9]
                made += [(a * b, c + d + 1, u + v)] * ("*" in names)
                made += [(a / b, c + d + 1, u - v)] if "/" in names and b.min() * b.max() > 0 else []
        distinct = {}
        for a, c, u in sorted(space + made, key=lambda feature: feature[1]):
            if np.isfinite(a).all() and np.ptp(a) > 1e-9 * np.abs(a).max():
                distinct.setdefault(
                    (a.astype(np.float32).tobytes() if 1e-30 < np.abs(a).max() < 1e30 else a.tobytes(), round(u, 6)),
                    (a, c, u),
                )
        space = list(distinct.values())
    return np.array([a for a, _, _ in space if 1e-3 <= np.abs(a).max() <= 1e5])


def fit_plainly(features, y, weights, size, dimensions):
    """The scores of the screened features, and the least RMSE over all their tuples."""
    root = np.sqrt(weights / weights.sum())

    def unit(values):
        centred = (values - (values @ root**2)[..., None]) * root
        return centred / np.linalg.norm(centred, axis=-1, keepdims=True)

    units, chosen, scores, residual = unit(features), [], [], y
    for dimension in range(1, dimensions + 1):
        correlations = np.abs(units @ unit(residual))
        for index in np.argsort(-correlations):
            if len(chosen) < dimension * size and all(
                min(np.abs(units[index] - s * units[k]).max() for s in (1, -1)) > 3e-9 for k in chosen
            ):
                chosen.append(index)
                scores.append(correlations[index])
        designs = (np.column_stack([units[list(t)].T, root]) for t in combinations(chosen, dimension))
        residual = (
            min((y * root - d @ np.linalg.lstsq(d, y * root, rcond=1e-5)[0] for d in designs), key=np.linalg.norm)
            / root
        )
    return scores, np.linalg.norm(residual * root)


@pytest.mark.parametrize("seed", range(24))
def test_the_fast_path_selects_what_plain_enumeration_does(seed):
    random = np.random.default_rng(seed)
    kinds = [
        random.uniform(0.5, 3, 40),
        random.normal(size=40),  # negatives
        random.integers(0, 4, 40).astype(float),  # zeros and ties
        10 ** random.uniform(-4, 4, 40),  # a wide range
        random.uniform(300, 301, 40),  # nearly constant
    ]
    X, units = np.array(kinds)[random.permutation(5)[:3]].T, random.integers(0, 2, 3)
    y = random.normal(size=40) + np.tanh(X[:, 0]) * np.sqrt(np.abs(X[:, 1]) / np.abs(X[:, 1]).max())
    complexity, dimension = (2, 3, 3, 4, 5, 1)[seed % 6], 1 + seed % 3
    names = [
        *random.permutation(list(UNARY))[: 1 if complexity > 3 else 5],
        *random.permutation([*SUMS, "*", "/"])[: 2 if complexity > 3 else 4],
    ]
    weights = random.uniform(0.2, 2, 40) if seed % 2 else np.ones(40)
    with np.errstate(all="ignore"):
        scores, least = fit_plainly(enumerate_plainly(X, units, names, complexity), y, weights, 6, dimension)
    named = {f"x{i}": "length" for i in np.flatnonzero(units)}
    model = SISSORegressor(names, units=named, complexity=complexity, sis_size=6, dimension=dimension).fit(
        X, y, weights
    )
    assert model.selected_scores_ == pytest.approx(scores, abs=1e-6)
    assert model.model_.rmse == pytest.approx(least, abs=1e-6)


@pytest.mark.parametrize("case", ["edge_c3_s100", "p6_c3_s100", "p8_c3_s1000", "p6_c4_s1000", "p6_c5_s1000"])
def test_no_worse_than_the_fortran_reference(case):
    folder = ROOT / "benchmarks/sisso_cases" / case
    settings, table = json.loads((folder / "settings.json").read_text()), pd.read_csv(folder / "train.csv")
    model = SISSORegressor(
        **{key: settings[key] for key in ("operators", "units", "complexity", "sis_size", "dimension")}
    )
    errors = model.fit(table[settings["features"]], table["y"]).predict(table[settings["features"]]) - table["y"]
    assert np.sqrt(np.mean(errors**2)) <= json.loads((folder / "fortran.json").read_text())["rmse"] + 1e-6


scd = UNARY["scd"][0]
# The ten descriptors of the paper's Table 3, each with its variables and the operators that it needs.
TABLE_3 = [
    ("T AR_A' HV_A HF_C mp_A'", "* / exp", lambda t, a, h, f, m: t * a * h * np.exp(f / m)),
    ("T ea_A HF_C HV_A ea_C'", "* / - scd", lambda t, e, f, h, c: t / (e * (f / h - scd(c)))),
    ("T AR_C ea_C' HF_A HF_C", "* |-| cbrt", lambda t, a, e, f, g: t * a * e * np.cbrt(abs(f - g))),
    ("mp_C x_A' ea_A' HF_A IE_B", "* / - scd", lambda m, x, e, f, i: m * scd(x / e) / (f - i)),
    ("T n_B' x_A' ea_A'", "* / ^3 cbrt", lambda t, n, x, e: (t / n) ** 3 * np.cbrt(x / e)),
    ("bp_B T HF_C ea_A", "/ |-| exp- cbrt", lambda b, t, f, e: 1 / (np.exp(b / t) * np.cbrt(abs(f - e)))),
    ("T HV_A Z_C' Z_A Z_A' bp_C", "* / + |-|", lambda t, h, c, a, d, b: t * h * (c + abs(a - d)) / b),
    ("T Z_C n_B Z_C'", "* / |-| log", lambda t, z, n, c: t * abs(z - n) / (z / np.log(c))),
    ("T HV_A HF_A HV_C mp_A", "* / |-| sqrt", lambda t, h, f, c, m: t * h * np.sqrt(abs(f - c)) / m),
    ("HF_C IE_B' HV_A x_A' k_A'", "/ - |-| exp", lambda f, i, h, x, k: abs(f - (i - h)) / np.exp(x / k)),
]


@pytest.mark.parametrize(("variables", "needed", "descriptor"), TABLE_3)
def test_the_grammar_expresses_the_papers_table_3(variables, needed, descriptor):
    names = variables.split()
    X = pd.DataFrame(np.random.default_rng(0).uniform(1.2, 2, (30, len(names))), columns=names)
    X = X.assign(**{name: X[name] + 1 for name in ("HF_A", "HF_C") if name in names})  # no pole in a difference
    y = descriptor(*X.to_numpy().T)
    model = SISSORegressor(
        needed.split(), units={name: unit_of(name) for name in names}, complexity=5, sis_size=5, dimension=1
    )
    assert model.fit(X, y).model_.rmse < 1e-9 * y.std()


@pytest.fixture(scope="module")
def planted():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (60, 3)), columns=["a", "b", "c"])
    return X, 1 + 2 * X["a"] * np.sqrt(X["b"]) - 3 * np.exp(-X["c"]) / X["a"]


def test_models_are_data_that_print_three_ways(planted):
    X, y = planted
    fitted = SISSORegressor(complexity=2, sis_size=500, n_models=4).fit(X, y)
    assert fitted.model_.rmse < 1e-10
    assert len(fitted.models_) == 4
    assert [model.rmse for model in fitted.models_] == sorted(model.rmse for model in fitted.models_)
    for model in fitted.models_:
        assert sympy.lambdify(list(X), model.sympy())(*X.to_numpy().T) == pytest.approx(model.predict(X.to_numpy()))
    assert "sqrt(b)" in str(fitted.model_)
    assert r"\sqrt{b}" in fitted.model_.latex()
    assert cross_val_score(clone(fitted), X, y, cv=2).min() > 0.99


def test_weights_act_as_repeated_rows(planted):
    (X, y), counts = planted, np.arange(60) % 3
    model = SISSORegressor(complexity=1, sis_size=10)
    repeated = clone(model).fit(X.loc[X.index.repeat(counts)], y.repeat(counts))
    assert model.fit(X, y, counts).predict(X) == pytest.approx(repeated.predict(X))


def test_a_pole_in_the_domain_is_rejected(planted):
    X = planted[0]
    y, grid = (1 / X["a"], pd.DataFrame(list(product(np.linspace(-0.5, 2, 101), [1, 2], [1, 2])), columns=list(X)))
    assert SISSORegressor(complexity=2, dimension=1).fit(X, y).model_.rmse < 1e-10
    bounded = SISSORegressor(complexity=2, dimension=1, domain={"a": (-0.5, 2)}).fit(X, y)
    assert np.ptp(bounded.predict(grid)) <= 5 * np.ptp(bounded.predict(X))
    assert bounded.model_.outside_domain(np.array([[-1, 1.5, 1.5], [0, 1.5, 1.5]])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("options", "change", "cause"),
    [
        ({"operators": ["sin"]}, {}, "Unknown operator 'sin'"),
        ({"units": {"aa": "length"}}, {}, "Did you mean 'a'"),
        ({}, {"b": np.nan}, "'b' has missing values"),
        ({}, {"c": 1.0}, "'c' is constant"),
        ({"complexity": 7}, {f"v{i}": np.arange(60) ** (1 + i / 10) + 1 for i in range(60)}, "limit"),
        ({"sis_size": 10**6, "dimension": 3, "complexity": 4}, {}, "limit"),
    ],
)
def test_clear_refusals(planted, options, change, cause):
    with pytest.raises(InputError, match=cause):
        SISSORegressor(**options).fit(planted[0].assign(**change), planted[1])


@given(st.integers(0, len(operators.NAMES) - 1), st.lists(st.floats(-5, 5), min_size=4, max_size=4))
def test_interval_rules_hold_every_value(op, ends):
    (a_low, a_high), (b_low, b_high) = sorted(ends[:2]), sorted(ends[2:])
    low, high = operators.bound(op, a_low, a_high, b_low, b_high)
    with np.errstate(all="ignore"):
        values = operators.apply(op, *np.meshgrid(np.linspace(a_low, a_high, 41), np.linspace(b_low, b_high, 41)))
    slack = 1e-12 * max(abs(low), abs(high), 1)
    assert (low, high) == (-np.inf, np.inf) or np.all((low - slack <= values) & (values <= high + slack))


def test_variable_selection_follows_its_rules(fold):
    [choice], history = demo_parameters().select("sisso", [fold])
    offers = history["offered"].str.split().map(set)
    assert len(offers[0]) == 10
    assert all("T" in offer for offer in offers)
    assert set().union(*offers) == {
        name for name in fold.rows if name in FEATURES and fold.rows[name].nunique() > 1
    } - {"electron_excess_step", "electron_distance_step"}
    assert all(set(kept.split()) <= offer for kept, offer in zip(history["kept"], offers[1:], strict=False))
    assert set(choice.features) == offers[history["rmse"].round(9).idxmin()]

    rules = {"always_offer": [], "see_every_variable": False}
    _, short = demo_parameters(variable_selection=rules).select("sisso", [fold])
    assert len(short) - 1 - short["best_rmse"].idxmin() == 2  # the quick budget's patience
