"""The scikit-learn estimator."""

import warnings
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dsyrk
from scipy.stats.qmc import Sobol
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from hhscreen.chemistry.features import Floats
from hhscreen.forms.curves import Curves
from hhscreen.runtime.errors import InputError
from hhscreen.techniques.gprnn._kernel import UnitKernel

MAX_ROWS = 15_000  # the kernel matrix then takes 1.8 GB
NEURON_BLOCK = 16
ROW_BLOCK = 1024
REACH = 7  # length scales beyond the training range at which a curve has died away


class GPRNNRegressor(RegressorMixin, BaseEstimator):
    """y = mean + Σₙ fₙ(wₙ · x), with fixed weights wₙ and curves fₙ from additive Gaussian process regression.

    The method of Manzhos and Ihara (arXiv 2301.05567). The first neurons are the features themselves,
    and the rest couple them. The kernel is the mean of the neurons' one-dimensional RBF kernels.

    Parameters
    ----------
    n_coupling : neurons beyond one per feature. Zero gives the additive model.
    length_scale : of every kernel; each neuron's input is scaled to [0, 1] on the training rows.
    noise : added to the kernel's diagonal, which is 1.
    directions : "sobol" takes points of the plain Sobol sequence as weights. In many dimensions those
        point the same way, so "centred" scrambles them and centres them on zero.
    feature_weights : how strongly each feature enters the coupling neurons; 1 by default.
    group_noise : variance of an error that rows of one group share; see `fit`.
    random_state : seed of the scrambling.

    Attributes
    ----------
    importances_ : standard deviation of each neuron's component over the training rows.
    """

    _parameter_constraints: ClassVar[dict[str, list]] = {
        "n_coupling": [Interval(Integral, 0, None, closed="left")],
        "length_scale": [Interval(Real, 0.01, None, closed="left")],
        "noise": [Interval(Real, 0, None, closed="neither")],
        "directions": [StrOptions({"sobol", "centred"})],
        "feature_weights": ["array-like", None],
        "group_noise": [Interval(Real, 0, None, closed="left")],
        "random_state": [Integral],
    }

    def __init__(
        self,
        n_coupling: int = 0,
        *,
        length_scale: float = 0.45,
        noise: float = 1e-3,
        directions: str = "sobol",
        feature_weights: ArrayLike | None = None,
        group_noise: float = 0.0,
        random_state: int = 0,
    ) -> None:
        self.n_coupling = n_coupling
        self.length_scale = length_scale
        self.noise = noise
        self.directions = directions
        self.feature_weights = feature_weights
        self.group_noise = group_noise
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, variances: ArrayLike = 1) -> Self:
        """Solve (K + noise·I)c = y − mean.

        Rows with equal `groups`, such as one sample's, share an error. `variances` scale each row's noise.
        """
        self._validate_params()
        rows, target = validate_data(self, X, y, y_numeric=True, dtype=float)
        if len(rows) > MAX_ROWS:
            raise InputError(
                f"GPR-NN takes at most {MAX_ROWS:,} rows and got {len(rows):,}: its memory grows with their "
                "square and its time with their cube. Train on a subset."
            )
        self._kernel = UnitKernel(self.length_scale)
        self._place_neurons(rows)
        self._rows, self.intercept_ = rows.copy(), float(np.mean(target))
        self._cholesky = self._factorise(groups, variances)
        dual = cho_solve((self._cholesky, True), target - self.intercept_, check_finite=False)
        self._signal_variance = float(dual @ (target - self.intercept_)) / len(rows)
        amplitudes = [dual @ self._kernel.lagrange(inputs.T) for _, inputs in self._inputs(rows)]
        self._amplitudes = np.concatenate(amplitudes) / len(self.biases_)  # (neuron, node)
        self.importances_ = np.concatenate([block.std(axis=0) for block in self._components(rows)])
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The prediction; with `return_std`, also its standard deviation, without the noise."""
        rows = self._checked(X)
        batches = [rows[batch] for batch in gen_batches(len(rows), ROW_BLOCK)]
        sums = [sum(block.sum(axis=1) for block in self._components(batch)) for batch in batches]
        mean = self.intercept_ + np.concatenate(sums)
        return (mean, np.concatenate([self._std(batch) for batch in batches])) if return_std else mean

    def components(self, X: ArrayLike) -> Floats:
        """Each neuron's contribution, as (row, neuron). With `intercept_` they sum to the prediction."""
        return np.hstack(list(self._components(self._checked(X))))

    def tabulate(self, tolerance: float = 1e-3) -> Curves:
        """The model as tables, within `tolerance` of it for any input."""
        check_is_fitted(self)
        start, span = -REACH * self.length_scale, 1 + 2 * REACH * self.length_scale

        def tables(size: int) -> Floats:
            return self._amplitudes @ self._kernel.at_nodes(np.linspace(start, start + span, size)).T

        def error(values: Floats) -> float:
            """Linear interpolation errs by an eighth of the second difference; a tenth more is margin."""
            bending = 1.1 * np.abs(np.diff(values, 2)).max(axis=1) / 8
            rounding = np.abs(values).max(axis=1) * 2**-24
            return float(np.sum(bending + rounding + np.abs(values[:, [0, -1]]).max(axis=1)))

        coarse = round(20 * span / self.length_scale)
        size = int(np.ceil(coarse * max(1, 1.05 * np.sqrt(error(tables(coarse)) / tolerance))))
        values, steps = tables(size), (size - 1) / span
        weights, biases = self.weights_ * steps, (self.biases_ - start) * steps
        return Curves(weights, biases, values.astype(np.float32), self.intercept_, error(values))

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=float)

    def _place_neurons(self, rows: Floats) -> None:
        """Set `weights_` and `biases_`, so that every neuron's input spans [0, 1] on the training rows."""
        count, centred = rows.shape[1], self.directions == "centred"
        emphasis = np.broadcast_to(1.0 if self.feature_weights is None else self.feature_weights, count)
        points = np.zeros((self.n_coupling, count))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Sobol prefers powers of two
            sobol = Sobol(np.count_nonzero(emphasis), scramble=centred, rng=self.random_state)
            points[:, emphasis != 0] = sobol.random(self.n_coupling + 1)[1:] - 0.5 * centred
        mixes = np.vstack([np.eye(count), points * emphasis]).T
        weights = mixes * _inverse(np.ptp(rows, axis=0))[:, None]
        low, high = np.array([(y.min(), y.max()) for y in (rows @ weight for weight in weights.T)]).T
        self.weights_, self.biases_ = weights * _inverse(high - low), -low * _inverse(high - low)

    def _factorise(self, groups: ArrayLike | None, variances: ArrayLike) -> Floats:
        size = len(self._rows)
        matrix = np.zeros((size, size), order="F")
        for _, inputs in self._inputs(self._rows):
            factor = self._kernel.factor(inputs)
            dsyrk(1 / len(self.biases_), factor.T, beta=1, c=matrix, trans=1, lower=1, overwrite_c=1)
        matrix[np.diag_indices(size)] += self.noise * np.asarray(variances)
        if groups is not None:
            labels = np.unique(groups, return_inverse=True)[1]
            matrix[labels[:, None] == labels] += self.group_noise
        try:
            return cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)
        except np.linalg.LinAlgError as error:
            raise InputError(f"noise={self.noise:g} is too small for these rows. Raise it.") from error

    def _inputs(self, rows: Floats) -> Iterator[tuple[slice, Floats]]:
        """The neurons' inputs, a block at a time, so that memory does not grow with their number."""
        for block in gen_batches(len(self.biases_), NEURON_BLOCK):
            yield block, rows @ self.weights_[:, block] + self.biases_[block]

    def _components(self, rows: Floats) -> Iterator[Floats]:
        for block, inputs in self._inputs(rows):
            yield np.einsum("rnm,nm->rn", self._kernel.at_nodes(inputs), self._amplitudes[block])

    def _std(self, rows: Floats) -> Floats:
        """From the posterior variance, with the kernel's amplitude at its maximum likelihood."""
        covariance = sum(
            np.tensordot(self._kernel.lagrange(trained), self._kernel.at_nodes(inputs), ((1, 2), (1, 2)))
            for (_, trained), (_, inputs) in zip(self._inputs(self._rows), self._inputs(rows), strict=True)
        ) / len(self.biases_)
        explained = (solve_triangular(self._cholesky, covariance, lower=True) ** 2).sum(axis=0)
        return np.sqrt(self._signal_variance * np.maximum(1 - explained, 0))


def _inverse(spans: Floats) -> Floats:
    """1 / span, or 0 for what does not vary and so can teach nothing."""
    return np.divide(1, spans, out=np.zeros_like(spans), where=spans > 0)
