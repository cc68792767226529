from pathlib import Path

import numpy as np
import pytest
from scipy.stats.qmc import Sobol
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator
from support import PUBLIC

from hhscreen import GPRNNRegressor
from hhscreen.runtime.errors import InputError
from hhscreen.validation.metrics import rmse

X, NEW = np.random.default_rng(0).uniform(-1, 1, (2, 200, 3))
Y = X[:, 0] * X[:, 1]


def test_against_a_plain_gaussian_process():
    weights = np.vstack([np.eye(3), Sobol(3, scramble=False).random(8)[1:6]])
    first = MinMaxScaler().fit(X)
    second = MinMaxScaler().fit(first.transform(X) @ weights.T)
    train, new = (second.transform(first.transform(rows) @ weights.T) for rows in (X, 1.2 * NEW))

    def kernel(a, b):
        return np.exp(-((a[:, None] - b) ** 2) / (2 * 0.4**2)).mean(axis=2)

    inverse, cross = np.linalg.inv(kernel(train, train) + 1e-3 * np.eye(200)), kernel(new, train)
    variance = (Y - Y.mean()) @ inverse @ (Y - Y.mean()) / 200 * (1 - np.sum(cross @ inverse * cross, axis=1))
    mean, std = GPRNNRegressor(5, length_scale=0.4, noise=1e-3).fit(X, Y).predict(1.2 * NEW, return_std=True)
    assert mean == pytest.approx(Y.mean() + cross @ inverse @ (Y - Y.mean()), abs=1e-7)
    assert std == pytest.approx(np.sqrt(variance), abs=1e-6)


def test_a_product_needs_coupling():
    additive, coupled = (
        rmse(NEW[:, 0] * NEW[:, 1], GPRNNRegressor(n, noise=1e-6).fit(X, Y).predict(NEW)) for n in (0, 12)
    )
    assert additive > 0.9 * Y.std()
    assert coupled < 0.02 * Y.std()


def test_components_sum_to_the_prediction_and_give_the_importances():
    model = GPRNNRegressor(6, directions="centred").fit(X, Y)
    assert model.intercept_ + model.components(NEW).sum(axis=1) == pytest.approx(model.predict(NEW))
    assert model.importances_ == pytest.approx(model.components(X).std(axis=0))


def test_tables_stay_within_their_stated_error_anywhere():
    model = GPRNNRegressor(10, length_scale=0.2).fit(X, Y)
    curves, rows = model.tabulate(1e-3), np.vstack([NEW, 3 * NEW, 100 * NEW])
    assert np.abs(curves.predict(rows) - model.predict(rows)).max() <= curves.error <= 1e-3


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="at most 15,000 rows and got 15,001"):
        GPRNNRegressor().fit(np.zeros((15_001, 1)), np.zeros(15_001))


def test_scikit_learn_conventions():
    assert "failed" not in {check["status"] for check in check_estimator(GPRNNRegressor(2), on_skip=None)}


WATER = Path(PUBLIC or ".").parent / "benchmark/h2o.dat"


@pytest.mark.skipif(not WATER.exists(), reason="the water surface is not beside the public files")
def test_the_authors_water_surface():
    rows = np.random.default_rng(0).permutation(np.loadtxt(WATER))
    models = (
        GPRNNRegressor(n, length_scale=0.45, noise=1e-10).fit(rows[:1000, :3], rows[:1000, 3]) for n in (0, 37, 77)
    )
    additive, forty, eighty = (rmse(rows[1000:, 3], model.predict(rows[1000:, :3])) for model in models)
    assert additive > 300
    assert forty < 5
    assert eighty <= 1.5 * forty
