"""Sure independence screening: the features that correlate best with a residual, scored exactly."""

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats
from hhscreen.runtime.progress import track
from hhscreen.techniques.sisso._last_rung import LastRung
from hhscreen.techniques.sisso._space import CONSTANT, INPUT, Space, recipes_of

SELECTABLE = (1e-3, 1e5)  # a feature's largest magnitude; outside this it is only a building block
MAX_GROWTH = 5  # a feature's range over the domain, against its range on the rows
QUIET_BELOW = 3e10  # features × rows; smaller jobs end before a progress bar would be read

ENTRY = np.dtype([("recipe", int, 3), ("score", float), ("complexity", int), ("print", int)])


class Screening:
    """Each call of `extend` adds one dimension's features to `selected`. Affine copies count once."""

    def __init__(self, space: Space, weights: Floats, size: int, work: float) -> None:
        self.space, self.weights, self.size, self.work = space, weights, size, work
        self.last_rung = LastRung(space, weights, SELECTABLE)
        self.selected = np.empty(0, ENTRY)

    def extend(self, residual: Floats, label: str) -> None:
        """`residual` has mean 0 and variance 1 under the weights."""
        self._pull, self._best, self._waiting, self._least = (self.weights * residual, [np.empty(0, ENTRY)], 0, 0.0)
        everything = np.arange(len(self.space))
        for block in self.space.blocks(everything):
            self._score(recipes_of(INPUT, block, block))
        self._trim()
        tasks = self.last_rung.tasks(residual)
        for task in track(tasks, len(tasks), label) if self.work > QUIET_BELOW else tasks:
            recipes, bounds = task(self._least)
            for block in self.space.blocks(np.argsort(-bounds)):
                if bounds[block[0]] < self._least:
                    break
                self._score(recipes[block])
        self._trim()
        self.selected = np.concatenate([self.selected, *self._best])

    def _score(self, recipes: np.ndarray) -> None:
        if self.space.reach is not None:
            recipes = recipes[np.isfinite(self.space.reach_of(recipes)).all(axis=1)]
        values = self.space.evaluate(recipes)
        low, high = values.min(axis=1), values.max(axis=1)
        size = np.maximum(-low, high)
        scores, prints = _correlate(values, self.weights, self._pull, self.space.directions)
        with np.errstate(invalid="ignore", over="ignore"):
            kept = (size >= SELECTABLE[0]) & (size <= SELECTABLE[1]) & (high - low > CONSTANT * size)
            if self.space.reach is not None:
                kept &= np.ptp(self.space.reach_of(recipes), axis=1) <= MAX_GROWTH * (high - low)
        kept &= scores >= self._least
        entries = np.empty(kept.sum(), ENTRY)
        entries["recipe"], entries["score"], entries["print"] = recipes[kept], scores[kept], prints[kept]
        entries["complexity"] = self.space.complexity_of(recipes[kept])
        self._best.append(entries)
        self._waiting += len(entries)
        if self._waiting > self.size:
            self._trim()

    def _trim(self) -> None:
        """Keep the best `size`, each in its simplest spelling, and raise the score that others must reach."""
        entries = np.concatenate(self._best)
        entries = entries[np.argsort(entries["complexity"], kind="stable")]
        entries = entries[np.unique(entries["print"], return_index=True)[1]]
        entries = entries[~np.isin(entries["print"], self.selected["print"])]
        entries = entries[np.lexsort([entries["complexity"], -entries["score"].round(12)])[: self.size]]
        self._best, self._waiting = [entries], 0
        if len(entries) == self.size:
            self._least = max(0.0, entries["score"][-1] - 1e-9)


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _correlate(values: Floats, weights: Floats, pull: Floats, directions: Floats) -> tuple[Floats, np.ndarray]:
    """Each row's |r| with the residual, and a print that all its affine copies share."""
    scores, prints = np.empty(len(values)), np.zeros(len(values), np.int64)
    first, second = directions[0], directions[1]
    for i in range(len(values)):
        feature = values[i]
        mean = variance = along = one = two = 0.0
        for row in range(len(feature)):
            mean += weights[row] * feature[row]
        for row in range(len(feature)):
            centred = feature[row] - mean
            variance += weights[row] * centred * centred
            along += pull[row] * centred
            one += first[row] * centred
            two += second[row] * centred
        scores[i] = abs(along) / np.sqrt(variance)
        if np.isfinite(scores[i]):
            scale = 1e8 / np.sqrt(variance * len(feature))
            prints[i] = (int(abs(one) * scale) << 31) + int(abs(two) * scale)
    return scores, prints
