"""Folds that each sample the whole chemical space, from its centre to its rim."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_array, check_consistent_length

from hhscreen.runtime.errors import InputError


class PCAGroupKFold(BaseCrossValidator):
    """Group folds dealt by distance from the centroid in principal-component space.

    Each group is one vector, the mean of its distinct rows. Groups are ranked by distance, farthest
    first, and a group's fold is its rank modulo `n_splits`. Targets and row order play no part.

    Parameters
    ----------
    n_splits : number of folds.
    variance : the share of the variance that the kept components must explain.
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 5, *, variance: float = 0.95) -> None:
        if n_splits < 2 or not 0 < variance <= 1:
            raise InputError(f"n_splits must be 2 or more and variance in (0, 1]; got {n_splits} and {variance}.")
        self.n_splits, self.variance = n_splits, variance

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def project(self, X: ArrayLike, groups: ArrayLike) -> tuple[pd.DataFrame, np.ndarray]:
        """Each group's kept components, and every component's share of the variance."""
        if groups is None:
            raise InputError("PCAGroupKFold needs `groups`, such as each row's material.")
        check_consistent_length(X, groups)
        rows = pd.DataFrame(check_array(X)).assign(group=np.asarray(groups))
        vectors = rows.drop_duplicates().groupby("group").mean()
        if len(vectors) < self.n_splits:
            raise InputError(
                f"{self.n_splits} folds need at least {self.n_splits} materials, and there are {len(vectors)}. "
                "Add measurements, or lower splitting.outer_folds and splitting.inner_folds."
            )
        with np.errstate(invalid="ignore"):  # identical groups have no variance to share
            pca = PCA(svd_solver="full").fit(vectors.to_numpy())
        shares = np.nan_to_num(pca.explained_variance_ratio_)
        kept = np.searchsorted(shares.cumsum(), self.variance - 1e-12) + 1
        return pd.DataFrame(pca.transform(vectors.to_numpy())[:, :kept], vectors.index), shares

    def rank(self, X: ArrayLike, groups: ArrayLike) -> pd.DataFrame:
        """Each group's `distance` and `fold`, farthest first. Equal distances go by name."""
        components, _ = self.project(X, groups)
        distance = (components**2).sum(axis=1).pow(0.5).round(10).sort_values(ascending=False, kind="stable")
        return distance.to_frame("distance").assign(fold=np.arange(len(distance)) % self.n_splits)

    def assign(self, X: ArrayLike, groups: ArrayLike) -> np.ndarray:
        """Each row's fold."""
        return self.rank(X, groups)["fold"].loc[np.asarray(groups)].to_numpy()

    def _iter_test_masks(self, X: ArrayLike, y: object, groups: ArrayLike) -> Iterator[np.ndarray]:
        folds = self.assign(X, groups)
        return (folds == fold for fold in range(self.n_splits))
